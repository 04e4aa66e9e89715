"""A population under rank selection with elites."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from helpers.activations.search.genome import GENES, Breeder, Breeding, Genome, Variation
from helpers.activations.seeds import seed_of, seeded_random

SHARE_COLUMNS = ["generation", "gene", "allele", "share"]


class Evolution:
    """Call `advance` for the next generation, then `select_by` with its members' fitness."""

    def __init__(self, breeding: Breeding, seed: int) -> None:
        self.breeder, self.seed = Breeder(breeding), seed
        self.generation = 0
        self.members: list[Genome] = []
        self.variations: list[Variation] = []
        self._ranks: list[float] = []

    def advance(self, size: int) -> list[Genome]:
        self.generation += 1
        self.variations = []
        with seeded_random(seed_of(self.seed, self.generation)):
            if self.members:
                self.members = self._offspring(size)
            else:
                self.members = [self.breeder.random_genome() for _ in range(size)]
        return self.members

    def select_by(self, fitness: Sequence[Any]) -> None:
        """Rank the members, worst first from 1. Ties, which are common, share their mean rank."""
        self._ranks = pd.Series(fitness).rank().tolist()

    def _offspring(self, size: int) -> list[Genome]:
        best_first = sorted(range(len(self.members)), key=lambda member: -self._ranks[member])
        elites = best_first[: min(self.breeder.settings.elites, size // 2)]
        offspring = [self.members[member] for member in elites]
        pairs = (size - len(offspring) + 1) // 2
        parents = random.choices(self.members, self._ranks, k=2 * pairs)
        for pair in zip(parents[::2], parents[1::2], strict=True):
            offspring += self.breeder.mate(pair, self.generation, self.variations)
        return offspring[:size]

    def shares(self) -> Iterator[tuple[int, str, str, float]]:
        """The generation, and the share of the members that holds each value of each gene."""
        for position, gene in enumerate(GENES, 1):
            counts = Counter(member[position] for member in self.members)
            for allele in self.breeder.settings.alleles(gene):
                yield self.generation, gene, allele, counts[allele] / len(self.members)
