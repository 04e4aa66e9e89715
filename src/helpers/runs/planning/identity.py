"""What makes two runs the same request: their parameters and the contents of their inputs."""

from helpers.runs.digests import file_digest, value_digest
from helpers.runs.storage.privacy import path_scrubber

from .parameters import Parameters


def input_digests(parameters: Parameters) -> dict[str, str]:
    """Return the SHA-256 of each of the user's files, under its name without private parts."""
    files = parameters.input_files()
    for file in files:
        if not file.expanduser().is_file():
            raise ValueError(f"There is no file {str(file)!r}.")
    scrub = path_scrubber(files)
    return {scrub(str(file)): file_digest(file.expanduser()) for file in files}


def identity(parameters: Parameters) -> str:
    """Hash all that the user chose and that can change a result."""
    settings = path_scrubber(parameters.input_files())(parameters.settings())
    return value_digest(type(parameters).__name__, settings, input_digests(parameters))
