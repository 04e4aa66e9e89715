"""The five-gene chromosome and its variation, on DEAP's operators.

All randomness comes from Python's global generator, as DEAP's does; see `seeded_random`.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cache, lru_cache, partial
from operator import attrgetter
from typing import Any, NamedTuple

from deap import gp, tools

from helpers.activations.expressions.expression import Expression, X
from helpers.activations.expressions.parser import parse
from helpers.activations.expressions.primitives import ARITIES, PRIMITIVES
from helpers.activations.training.trials import Candidate

CHROMOSOME_CROSSOVERS: dict[str, Callable[..., Any]] = {
    "one_point": tools.cxOnePoint,
    "two_point": tools.cxTwoPoint,
    "uniform": partial(tools.cxUniform, indpb=0.5),
}


@dataclass(frozen=True)
class Breeding:
    """The rules of an evolution. The last four hold the values that each gene can take."""

    primitives: Sequence[str]
    crossover_rate: float
    mutation_rate: float
    elites: int
    first_depths: Sequence[int]
    max_depth: int
    leaky_slope: float
    initializers: Sequence[str]
    tree_crossovers: Sequence[str] = ("subtree", "leaf_biased")
    tree_mutations: Sequence[str] = ("shrink", "insert", "node_replacement")
    chromosome_crossovers: Sequence[str] = ("one_point", "two_point", "uniform")

    @classmethod
    def of(cls, parameters: object) -> Breeding:
        """The rules that a run's parameters set, with all of the operators."""
        names = [field.name for field in fields(cls) if hasattr(parameters, field.name)]
        return cls(**{name: getattr(parameters, name) for name in names})

    def alleles(self, gene: str) -> Sequence[str]:
        return getattr(self, f"{gene}s")


class TreeGene(NamedTuple):
    """The first gene, with the operator and the tree that it came from. Never changed in place."""

    nodes: gp.PrimitiveTree
    activation: Expression
    generation: int
    operator: str
    parent: TreeGene | None


class Genome(NamedTuple):
    tree: TreeGene
    tree_crossover: str
    tree_mutation: str
    chromosome_crossover: str
    initializer: str

    @property
    def candidate(self) -> Candidate:
        return Candidate(self.tree.activation, self.initializer)


GENES = Genome._fields[1:]  # those after the tree


class Variation(NamedTuple):
    """One use of an operator: what it started from, and what it gave."""

    operator: str
    before: tuple[Candidate, ...]
    after: Candidate


@cache
def primitive_of(text: str, slope: float) -> str | Expression:
    """The name of an operation on two arguments, or else a function of one."""
    if ARITIES.get(text) == 2:
        return text
    if text in ARITIES:
        return Expression(text, X, constant=slope if text == "leaky_relu" else 0.0)
    return parse(text)


@lru_cache(maxsize=65_536)
def _shared_node(text: str, slope: float, *args: Expression) -> Expression:
    op = primitive_of(text, slope)
    return Expression(op, *args) if isinstance(op, str) else op.of(*args)


class Breeder:
    """Makes and varies genomes."""

    def __init__(self, settings: Breeding) -> None:
        self.settings = settings
        self.primitives = gp.PrimitiveSet("activation", 1)
        for name in dict.fromkeys(settings.primitives):
            function = PRIMITIVES[name].numpy if name in PRIMITIVES else primitive_of(name, 0)
            self.primitives.addPrimitive(function, ARITIES.get(name, 1), name)
        limited = gp.staticLimit(attrgetter("height"), settings.max_depth)
        self.tree_operators = {
            "subtree": limited(gp.cxOnePoint),
            "leaf_biased": limited(partial(gp.cxOnePointLeafBiased, termpb=0.9)),
            "shrink": limited(gp.mutShrink),
            "insert": limited(partial(gp.mutInsert, pset=self.primitives)),
            "node_replacement": limited(partial(gp.mutNodeReplacement, pset=self.primitives)),
        }

    def random_genome(self, generation: int = 1) -> Genome:
        nodes = gp.PrimitiveTree(gp.genHalfAndHalf(self.primitives, *self.settings.first_depths))
        tree = TreeGene(nodes, self._express(nodes), generation, "random", None)
        return Genome(tree, *(random.choice(self.settings.alleles(gene)) for gene in GENES))

    def mate(
        self, parents: Sequence[Genome], generation: int, log: list[Variation]
    ) -> list[Genome]:
        """Two children of two parents, by section 2 of the study."""
        children = list(parents)
        if random.random() < self.settings.crossover_rate:
            operator = random.choice(parents).chromosome_crossover
            crossed = CHROMOSOME_CROSSOVERS[operator](*map(list, parents))
            children = [Genome(*genes) for genes in crossed]
            before = tuple(parent.candidate for parent in parents)
            log += [Variation(operator, before, child.candidate) for child in children]
            children = self.vary(random.choice(parents).tree_crossover, children, generation, log)
        return [
            self.vary(child.tree_mutation, [child], generation, log)[0]
            if random.random() < self.settings.mutation_rate
            else child
            for child in children
        ]

    def vary(
        self, operator: str, genomes: list[Genome], generation: int, log: list[Variation]
    ) -> list[Genome]:
        """Apply a tree crossover to two genomes, or a tree mutation to one."""
        old = [genome.tree for genome in genomes]
        results = self.tree_operators[operator](*(gp.PrimitiveTree(tree.nodes) for tree in old))
        varied = []
        for genome, nodes in zip(genomes, results, strict=True):
            # The depth limit replaces a child that is too deep with either parent.
            tree = next((tree for tree in (genome.tree, *old) if tree.nodes == nodes), None)
            tree = tree or TreeGene(nodes, self._express(nodes), generation, operator, genome.tree)
            child = Genome(tree, *genome[1:])
            before = tuple(Candidate(tree.activation, genome.initializer) for tree in old)
            log.append(Variation(operator, before, child.candidate))
            varied.append(child)
        return varied

    def _express(self, nodes: gp.PrimitiveTree) -> Expression:
        slope, stack = self.settings.leaky_slope, []
        for node in reversed(nodes):
            if node.arity == 0:
                stack.append(X)
            elif node.arity == 1:
                stack[-1] = _shared_node(node.name, slope, stack[-1])
            else:
                stack.append(_shared_node(node.name, slope, stack.pop(), stack.pop()))
        return stack[0]
