"""One file over HTTP: retried after a failure, and resumed where it stopped."""

from http import HTTPStatus
from pathlib import Path

import requests
import tenacity
from tqdm import tqdm

from helpers.runs.digests import file_digest

TIMEOUT_SECONDS = 30
ATTEMPTS = 5  # in a row that bring no more of the file
FIRST_PAUSE_SECONDS = 1.0  # doubles with each of those


def download(url: str, partial: Path, sha256: str) -> str | None:
    """Complete the file `partial` from `url`, or return the reason why that failed."""
    is_resumed = _size(partial) > 0
    try:
        _retry(url, partial)
    except requests.HTTPError as error:
        return f"status {_status(error)}"
    except requests.exceptions.ChunkedEncodingError:
        return "the download was cut short"
    except requests.RequestException:
        return "no connection"
    if file_digest(partial) == sha256:
        return None
    partial.unlink()
    # The fault may lie in the part that was there before.
    return download(url, partial, sha256) if is_resumed else "wrong checksum"


def _retry(url: str, partial: Path) -> None:
    sizes = [_size(partial)]

    def attempts_in_vain(state: tenacity.RetryCallState) -> int:
        return len(sizes) - 1 - sizes.index(max(sizes))

    tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        after=lambda state: sizes.append(_size(partial)),
        stop=lambda state: attempts_in_vain(state) >= ATTEMPTS,
        wait=lambda state: FIRST_PAUSE_SECONDS * 2 ** (attempts_in_vain(state) - 1),
        reraise=True,
    )(_append, url, partial)


def _append(url: str, partial: Path) -> None:
    # A range counts the bytes as they are sent, so they must not be compressed on the way.
    headers = {"Range": f"bytes={_size(partial)}-", "Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return partial.touch()  # nothing is left to fetch
        response.raise_for_status()
        resumes = response.status_code == HTTPStatus.PARTIAL_CONTENT
        start = _size(partial) if resumes else 0
        rest = int(response.headers.get("Content-Length", 0))
        with (
            partial.open("ab" if resumes else "wb") as file,
            tqdm(
                desc=partial.stem, initial=start, total=start + rest, unit="B", unit_scale=True
            ) as bar,
        ):
            for chunk in response.iter_content(1 << 14):
                bar.update(file.write(chunk))


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError):
        return _status(error) >= 500 or _status(error) in (408, 429)
    return isinstance(error, requests.RequestException)


def _status(error: requests.HTTPError) -> int:
    return getattr(error.response, "status_code", 0)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
