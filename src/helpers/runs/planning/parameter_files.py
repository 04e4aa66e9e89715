"""Reading parameters from YAML and JSON files."""

from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

import yaml
from yaml.reader import ReaderError

_LARGEST_FILE = 10**6


class _TextLoader(yaml.SafeLoader):
    """Leaves `no`, `007` and `1.10` as text, for the parameter's own type to interpret."""

    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        first: [(tag, form) for tag, form in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        names = [str(key.value).lower() for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if names[index] in names[:index]:
                raise ValueError(
                    f"{key.value!r} is set twice, again on line {key.start_mark.line + 1}"
                )
        return node


@lru_cache(maxsize=4)  # a book asks for its catalogue hundreds of times
def _parsed(content: bytes) -> Any:
    # YAML forbids the tabs with which editors align values and indent JSON.
    return yaml.load(content.replace(b"\t", b" "), _TextLoader)


def read_yaml(path: Path) -> dict[str, Any]:
    """Read a file of `name: value` lines, with its names in lower case and its values as text."""
    if path.stat().st_size > _LARGEST_FILE:
        raise ValueError(f"{path} is larger than 1 MB, so it is no parameter file.")
    try:
        values = deepcopy(_parsed(path.read_bytes()))
    except ReaderError as error:
        raise ValueError(f"{path} is not UTF-8 text. Save it as that.") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ValueError(f"Cannot read {path} as YAML: {error}") from error
    if not isinstance(values, dict | None):
        raise ValueError(f"{path} must hold lines of the form 'name: value'.")
    return {str(name).lower(): value for name, value in (values or {}).items()}
