"""The base of every notebook's parameter model."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
)

from helpers.runs.digests import file_digest, value_digest
from helpers.runs.names import unknown_name
from helpers.runs.storage.privacy import path_scrubber

# These say where a run happens, and change none of its results.
PLACEMENT = frozenset({"workers", "scheduler", "out"})

_LIST_ERRORS = {"list_type", "tuple_type", "set_type", "frozen_set_type"}
_QUOTED = re.compile(r""" *(?:"([^"]*)"|'([^']*)') *(?:,|\Z)""")


class Parameters(BaseModel):
    """Typed, frozen parameters that also accept the text of a command line.

    Text stays as it is wherever the field takes text. Elsewhere `false`, `1e3`, `none`,
    `[1, 2]` and `a,b` are read as what the field needs. Nothing is evaluated.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )

    seed: int = Field(
        default=0, ge=0, lt=2**31, description="Seed from which all randomness derives."
    )
    workers: int | None = Field(
        default=None, ge=1, le=1024, description="Worker processes; by default, one for each core."
    )
    scheduler: str | None = Field(
        default=None,
        description="Address of a Dask scheduler to run on, such as `tcp://host:8786`.",
    )
    out: str | None = Field(
        default=None, description="Run folder to write; by default, one under `results/`."
    )

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`, or raise a ValueError that names each fault in plain words."""
        for name in values:
            if name not in cls.model_fields:
                raise unknown_name("parameter", str(name), cls.model_fields)
        try:
            return cls(**values)
        except ValidationError as error:
            raise ValueError("\n".join(_faults(error, values))) from None

    def input_files(self) -> list[Path]:
        """Return the user's files that the run reads; their contents identify the run."""
        return []

    def read_input(self) -> Any:
        """Return the data that the run reads, or raise a ValueError that says what is wrong."""

    def settings(self) -> dict[str, Any]:
        """Return, as JSON values, every parameter that can affect a result."""
        return self.model_dump(mode="json", exclude=set(PLACEMENT))

    def in_effect(self) -> dict[str, Any]:
        """Return `settings`, with each None that stands for a value replaced by that value."""
        return self.settings()

    def input_digests(self) -> dict[str, str]:
        """Return the SHA-256 of each input file, under its name without private parts."""
        files = self.input_files()
        for file in files:
            if not file.expanduser().is_file():
                raise ValueError(f"There is no file {str(file)!r}.")
        scrub = path_scrubber(files)
        return {scrub(str(file)): file_digest(file.expanduser()) for file in files}

    def identity(self) -> str:
        """Hash all that the user chose and that can change a result."""
        settings = path_scrubber(self.input_files())(self.settings())
        return value_digest(type(self).__name__, settings, self.input_digests())

    @field_validator("*", mode="wrap")
    @classmethod
    def _read_as_needed(cls, value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            accepted = validate(value)
        except ValidationError as error:
            refusal = error
        else:
            if isinstance(value, bool) and type(accepted) in (int, float):
                raise ValueError("Input should be a number")
            return accepted
        kinds = {fault["type"] for fault in refusal.errors()}
        if isinstance(value, str) and value.strip().lower() in ("", "none", "null"):
            with contextlib.suppress(ValidationError):
                return validate(None)
        for reading in _readings(value, kinds):
            try:
                return validate(reading)
            except ValidationError as error:
                refusal = error
        raise refusal


def _readings(value: Any, error_kinds: set[str]) -> Iterator[Any]:
    """Yield what a refused `value` may stand for, given why it was refused."""
    if error_kinds & _LIST_ERRORS and value is not None:
        value = split_list(str(value)) if isinstance(value, str | bool) else [value]
        yield value
    if isinstance(value, bool) and error_kinds & {"string_type", "literal_error"}:
        yield str(value)
    elif isinstance(value, str | list) and error_kinds & {"int_parsing", *_LIST_ERRORS}:
        yield _with_numbers(value)


def _with_numbers(value: Any) -> Any:
    """Read `1e6` as a number, which pydantic does for a float but not for an integer."""
    if isinstance(value, list):
        return [_with_numbers(item) for item in value]
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value


def split_list(text: str) -> list[str]:
    """Split `a, max(b, c)` or `["a", "b"]` at the commas outside brackets and quotes."""
    text = text.strip()
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    items, start = [], 0
    while start < len(text):
        if quoted := _QUOTED.match(text, start):
            items.append(quoted[1] or quoted[2])
            start = quoted.end()
        else:
            end = _next_comma(text, start)
            items.append(text[start:end].strip())
            start = end + 1
    return [item for item in items if item]


def _next_comma(text: str, start: int) -> int:
    """Find the comma that ends an item; a bracket that never closes is ordinary text."""
    depth, first = 0, len(text)
    for position in range(start, len(text)):
        character = text[position]
        if character == "," and depth == 0:
            return position
        if character == ",":
            first = min(first, position)
        depth = max(0, depth + (character in "([") - (character in ")]"))
    return first if depth else len(text)


def _faults(error: ValidationError, values: Mapping[str, Any]) -> Iterator[str]:
    reasons: dict[str, list[str]] = {}
    for fault in error.errors():
        name = str(fault["loc"][0]) if fault["loc"] else ""
        reasons.setdefault(name, []).append(fault["msg"].removeprefix("Value error, "))
    for name, texts in reasons.items():
        reason = "; ".join(dict.fromkeys(texts)).removesuffix(".")
        given = f"{values.get(name)!r:.80}"
        yield f"Bad value {given} for parameter {name!r}: {reason}." if name else f"{reason}."
