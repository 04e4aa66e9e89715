import numpy as np
import pytest

from helpers.optimization import mlrose
from helpers.optimization.native.rng import RNG


@pytest.fixture(scope="session")
def mlrose_hiive():
    return mlrose.load()


@pytest.fixture
def rng():
    """The generator of compiled code, seeded."""
    return np.array((12345,), RNG)


class Recorder:
    """A fitness in Python that keeps its own record of every call."""

    def __init__(self, function):
        self.function, self.states, self.values = function, [], []

    def __call__(self, state):
        self.states.append(state.copy())
        self.values.append(self.function(state))
        return self.values[-1]


@pytest.fixture
def recorded():
    return Recorder
