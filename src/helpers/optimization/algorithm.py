"""What the driver needs from an algorithm."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from helpers.optimization.driver import Run
    from helpers.optimization.native.kernel import Kernel


class Algorithm(ABC):
    """A frozen dataclass of settings, which binds its compiled loop to a run."""

    label: ClassVar[str]  # in figures and tables

    @abstractmethod
    def kernel(self, run: "Run") -> "Kernel":
        """The whole search, written with the functions of `helpers.optimization.search`."""

    def evaluations_at_most(self, run: "Run") -> int:
        """Roughly. It decides whether a user's function is worth compiling."""
        each = getattr(self, "population", getattr(self, "samples", 1))
        return min(int(run.search["budget"]), (int(run.search["iterations"]) + 1) * each)

    def _check(self, name: str, check: Callable[..., Any], *limits: Any) -> None:
        """Pass a setting through one of `checks`. It may be None only if that is its default."""
        value = getattr(self, name)
        if value is not None or getattr(type(self), name) is not None:
            object.__setattr__(self, name, check(name, value, *limits))
