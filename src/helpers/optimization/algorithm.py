"""What the driver needs from an algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

from helpers.optimization.driver import SearchRun
from helpers.optimization.engines.compiled.kernel import Kernel


class Algorithm(ABC):
    """A frozen dataclass of settings, which binds its compiled loop to a run."""

    label: ClassVar[str]  # in figures and tables

    @abstractmethod
    def kernel(self, run: SearchRun) -> Kernel:
        """The whole search, written with the functions of `helpers.optimization.search`."""

    def evaluations_per_iteration(self, size: int) -> int:
        """Roughly. It helps to decide whether a user's function is worth compiling."""
        return 1

    def _check(self, name: str, check: Callable[..., Any], *limits: Any) -> None:
        """Pass a setting through one of `checks`. It may be None only if that is its default."""
        value = getattr(self, name)
        if value is not None or getattr(type(self), name) is not None:
            object.__setattr__(self, name, check(name, value, *limits))
