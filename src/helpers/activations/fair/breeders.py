"""What each arm of a race tries next. All tune the rate, penalty and initializer in one way."""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from deap import gp

from helpers.activations.expressions.expression import Expression
from helpers.activations.fair.trees import Grower, Tree, expression_of, shrunk, tree_of
from helpers.activations.search.genome import primitive_of
from helpers.activations.study import Study
from helpers.activations.training.trials import Candidate, Tuning

MOST_NODES = 12


class Rungs(NamedTuple):
    """Round values at equal ratios. `floor` stands for all below `least`."""

    to_a_decade: int
    least: float
    most: float
    floor: float

    def climb(self, value: float, rungs: int) -> float:
        start = math.log10(value) if value else math.log10(self.least) - 1 / self.to_a_decade
        moved = 10 ** ((round(start * self.to_a_decade) + rungs) / self.to_a_decade)
        return self.floor if moved < 0.99 * self.least else float(f"{min(moved, self.most):.2g}")


LADDERS = {"learning_rate": Rungs(4, 1e-7, 100, 1e-7), "l2": Rungs(2, 1e-7, 1000, 0)}


class Tuner:
    """Tunes the functions of `starters`. A setting that the user has given stays as it is.

    With `initializers` empty, each starter keeps its own.
    """

    def __init__(
        self, study: Study, starters: Sequence[Candidate], initializers: Sequence[str] | None = None
    ) -> None:
        self.settings = p = study.settings
        self.starters, self.usual_rate = list(starters), study.evaluator.learning_rate
        self.initializers = p.initializers if initializers is None else initializers
        self.fixed = {name: value for name in LADDERS if (value := getattr(p, name)) is not None}
        self.survivors = len(self.starters)

    def first(self, number: int) -> Candidate:
        """A member of the first generation."""
        return self.with_random_settings(self.starters[number % len(self.starters)])

    def child(self, ranked: Sequence[Candidate]) -> Candidate:
        parent = _parent(ranked)
        if random.random() < 0.2:  # settings that suit one function are a good guess for another
            other = random.choice(self.starters)
            start = parent.initializer if self.initializers else other.initializer
            tuning = parent.tuning and parent.tuning._replace(learned_scales=other.learns_scales)
            return other._replace(initializer=start, tuning=tuning)
        return self.with_varied_settings(parent, 0.5)

    def size(self, candidate: Candidate) -> int:
        """What decides between two that score alike."""
        return 0

    def simpler(self, candidate: Candidate) -> list[Candidate]:
        return []

    def with_random_settings(self, candidate: Candidate) -> Candidate:
        drawn = {
            "learning_rate": LADDERS["learning_rate"].climb(self.usual_rate, random.randint(-1, 7)),
            "l2": LADDERS["l2"].climb(0, random.randint(0, 11)),
        }
        initializer = random.choice(self.initializers or [candidate.initializer])
        tuning = Tuning(**drawn | self.fixed, learned_scales=candidate.learns_scales)
        return candidate._replace(initializer=initializer, tuning=tuning)

    def with_varied_settings(self, candidate: Candidate, chance: float) -> Candidate:
        for name in LADDERS:
            if random.random() < chance:
                candidate = self.climbed(candidate, name, random.choice((-2, -1, -1, 1, 1, 2)))
        if self.initializers and random.random() < 0.6 * chance:
            candidate = candidate._replace(initializer=random.choice(self.initializers))
        return candidate

    def climbed(self, candidate: Candidate, setting: str, rungs: int) -> Candidate:
        assert candidate.tuning
        value = LADDERS[setting].climb(getattr(candidate.tuning, setting), rungs)
        changed = {setting: self.fixed.get(setting, value)}
        return candidate._replace(tuning=candidate.tuning._replace(**changed))  # type: ignore[arg-type]


def _parent(ranked: Sequence[Candidate]) -> Candidate:
    """The winner of a tournament of two."""
    return ranked[min(random.choices(range(len(ranked)), k=2))]


class Evolving(Tuner):
    """Evolves the function too, from the `starters` and from small random trees.

    Attributes:
        newcomer_share: Of the children, those with a new function and only a parent's settings.
            In the first generation a good function is easily lost to bad settings.
        bent_share: Of the new functions, those that are bent lines.
    """

    newcomer_share, bent_share = 0.3, 0.6

    def __init__(self, study: Study, starters: Sequence[Candidate]) -> None:
        super().__init__(study, starters)
        p = self.settings
        assert p.primitives and p.first_depths and p.elites is not None
        primitives = [primitive_of(name, p.leaky_slope) for name in dict.fromkeys(p.primitives)]
        self.grower = grower = Grower(primitives, p.first_depths)
        self.survivors = max(1, p.elites)
        self.mutations = {
            grower.nudge: 5,
            grower.replace_node: 2,
            grower.insert: 1,
            grower.shrink: 1,
        }
        if "add" in primitives:
            self.mutations[grower.add_term] = 3
        given = [c.activation for c in starters] + [f for f in primitives if not isinstance(f, str)]
        self.most_nodes = max(MOST_NODES, *(len(tree_of(f)) + 4 for f in given), 0)

    def first(self, number: int) -> Candidate:
        # Every starter gets two tries, and shares the first places with random trees.
        turn, is_random = divmod(number, 2)
        if not is_random and turn < 2 * len(self.starters):
            return super().first(turn)
        return self.random_candidate()

    def random_candidate(self) -> Candidate:
        function = self._new_function()
        learns = self.settings.learned_scales and random.random() < 0.25
        return self.with_random_settings(Candidate(function, tuning=Tuning(0, 0, learns)))

    def _new_function(self) -> Expression:
        while True:
            is_bent = random.random() < self.bent_share
            tree = self.grower.bent_line() if is_bent else self.grower.random_tree()
            if self._is_allowed(tree, math.inf):
                return expression_of(tree)

    def child(self, ranked: Sequence[Candidate]) -> Candidate:
        p, child = self.settings, _parent(ranked)
        assert p.crossover_rate is not None and p.mutation_rate is not None and child.tuning
        if random.random() < self.newcomer_share:
            return self.with_varied_settings(child._replace(activation=self._new_function()), 0.5)
        tree = tree_of(child.activation)
        if random.random() < p.crossover_rate:
            tree = self.grower.cross(tree, tree_of(_parent(ranked).activation))
        if random.random() < p.mutation_rate:
            [mutation] = random.choices([*self.mutations], [*self.mutations.values()])
            tree = mutation(tree)
        if p.learned_scales and random.random() < 0.1:
            tuning = child.tuning._replace(learned_scales=not child.tuning.learned_scales)
            child = child._replace(tuning=tuning)
        if self._is_allowed(tree, self.most_nodes):
            child = child._replace(activation=expression_of(tree))
        return self.with_varied_settings(child, 0.3)

    def _is_allowed(self, tree: Tree, nodes: float) -> bool:
        return len(tree) <= nodes and gp.PrimitiveTree(tree).height <= self.settings.max_depth

    def size(self, candidate: Candidate) -> int:
        return len(tree_of(candidate.activation)) + 2 * candidate.learns_scales

    def simpler(self, candidate: Candidate) -> list[Candidate]:
        trees = shrunk(tree_of(candidate.activation))
        return [candidate._replace(activation=expression_of(tree)) for tree in trees]


class Drawing(Evolving):
    """Random search: a child owes nothing to the survivors."""

    def child(self, ranked: Sequence[Candidate]) -> Candidate:
        return self.random_candidate()
