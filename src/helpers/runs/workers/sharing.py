"""Data that many jobs need, which each worker receives once and then holds."""

import functools
import pickle
import uuid
from collections.abc import Callable
from typing import Any

import cloudpickle

Function = Callable[[Any, Any], Any]

# In a worker: the objects that it has received, by token.
held: dict[str, Any] = {}


class Shared:
    """An object, with the token under which workers hold it."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self.token = uuid.uuid4().hex

    @functools.cached_property
    def payload(self) -> bytes:
        return cloudpickle.dumps(self.value)

    def __getstate__(self) -> dict[str, Any]:
        return {"token": self.token, "payload": self.payload}  # only a worker needs the object


def receive(token: str, payload: bytes) -> None:
    """In a worker: hold the object in `payload`."""
    held[token] = pickle.loads(payload)


def forget(token: str) -> None:
    """In a worker: drop an object that no job will need again."""
    held.pop(token, None)
