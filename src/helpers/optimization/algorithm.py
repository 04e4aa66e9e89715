"""What the driver needs from an algorithm."""

from abc import ABC, abstractmethod
from typing import ClassVar

from helpers.optimization.driver import SearchRun
from helpers.optimization.engines.compiled.kernel import Kernel


class Algorithm(ABC):
    """A frozen dataclass of settings, which binds its compiled loop to a run."""

    label: ClassVar[str]  # in figures and tables

    @abstractmethod
    def kernel(self, run: SearchRun) -> Kernel:
        """The whole search, written with the functions of `helpers.optimization.search`."""
