"""The parameters of the optimization notebooks."""

from .discrete import DiscreteOptimization, TspCities
from .network import NnWeights

__all__ = ["DiscreteOptimization", "NnWeights", "TspCities"]
