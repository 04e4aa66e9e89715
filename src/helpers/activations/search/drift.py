"""Evolution under a fitness that is random, and so says nothing about a function."""

import numpy as np
import pandas as pd

from helpers.activations.search.evolution import SHARE_COLUMNS, Evolution
from helpers.activations.search.genome import Breeding
from helpers.activations.seeds import seed_of


def drift(_: None, job: tuple[Breeding, list[int], str, int]) -> pd.DataFrame:
    """A worker's job: gene shares, given the rules, each generation's size, an arm and a seed.

    In the arm "drift", fitness is drawn afresh in each generation. In "noise" each candidate keeps
    its number, as in a real search, which rewards an operator that leaves a lucky tree unchanged.
    """
    breeding, sizes, arm, seed = job
    evolution, rng = Evolution(breeding, seed), np.random.default_rng(seed)
    shares: list[tuple[int, str, str, float]] = []
    for size in sizes:
        members = evolution.advance(size)
        kept = [seed_of(seed, m.tree.activation.formula, m.initializer) for m in members]
        evolution.select_by(kept if arm == "noise" else rng.random(size).tolist())
        shares += evolution.shares()
    return pd.DataFrame(shares, columns=SHARE_COLUMNS)
