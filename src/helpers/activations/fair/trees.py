"""Trees in which every node has a weight, so that constants evolve without making a tree larger.

`0.21*cos(7*x)` has two nodes. All randomness comes from Python's global generator, as DEAP's does.
"""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from deap import gp

from helpers.activations.expressions.expression import Expression, X, number
from helpers.activations.expressions.primitives import ARITIES

_NUDGE = 0.5  # the deviation of a weight's logarithm
_STEEPEST = 16


class Node(NamedTuple):
    """`op` is "x", "number", a primitive of two arguments, or a function of one."""

    op: str | Expression
    arity: int
    weight: float = 1.0
    ret: type = object  # DEAP's operators ask for a node's type


Tree = list[Node]  # each node before its arguments
_X, _ADD = Node("x", 0), Node("add", 2)


def tree_of(activation: Expression) -> Tree:
    op, args = activation.op, activation.args
    if not args:
        return [Node(op, 0, activation.constant if op == "number" else 1)]
    if op == "mul" and args[0].op == "number":
        return _times(args[0].constant, tree_of(args[1]))
    if op == "neg":
        return _times(-1, tree_of(args[0]))
    if op == "sub":
        return [_ADD, *tree_of(args[0]), *_times(-1, tree_of(args[1]))]
    if len(args) == 1 or (op == "pow" and args[1].op == "number"):
        function = Expression(op, X, *args[1:], constant=activation.constant)
        return [Node(function, 1), *tree_of(args[0])]
    return [Node(op, 2), *tree_of(args[0]), *tree_of(args[1])]


def _times(factor: float, tree: Tree) -> Tree:
    return [tree[0]._replace(weight=factor * tree[0].weight), *tree[1:]]


def expression_of(tree: Tree) -> Expression:
    stack: list[Expression] = []
    for op, arity, weight, _ in reversed(tree):
        args = [stack.pop() for _ in range(arity)]
        plain = op.of(*args) if isinstance(op, Expression) else Expression(op, *args, constant=0)
        if op == "number":
            stack.append(number(_rounded(weight, 12)))
        elif args and all(arg.op == "number" for arg in args):
            stack.append(number(_rounded(weight * float(plain(0.0)), 3)))
        else:
            stack.append(plain if weight == 1 else Expression("mul", number(weight), plain))
    return stack[0]


def _rounded(value: float, digits: int = 2) -> float:
    return float(f"{value:.{digits}g}") if math.isfinite(value) else 0


def _drawn_weight(least: float, most: float) -> float:
    return _rounded(math.exp(random.uniform(math.log(least), math.log(most))))


class Grower:
    """Draws and varies trees of some primitives. Each variation returns a new tree."""

    def __init__(self, primitives: Sequence[str | Expression], depths: Sequence[int]) -> None:
        self.nodes = [Node(op, ARITIES[op] if isinstance(op, str) else 1) for op in primitives]
        self.depths = depths
        self.shapes = gp.PrimitiveSet("activation", 1)
        for place, node in enumerate(self.nodes):
            self.shapes.addPrimitive(node.op, node.arity, str(place))

    def random_tree(self, *depths: int) -> Tree:
        shape = gp.genGrow(self.shapes, *(depths or self.depths))
        tree = [self.nodes[int(node.name)] if node.arity else self._input() for node in shape]
        return _times(_drawn_weight(0.1, 2) if random.random() < 0.5 else 1, tree)

    def bent_line(self) -> Tree:
        """x + a f(bx + c), with a bend about as steep as the line, so that it may flatten it.

        Mutations seldom get there, since the line and the bend are no good until they fit.
        """
        bends = [node for node in self.nodes if node.arity == 1]
        if not bends or _ADD not in self.nodes:
            return self.random_tree()
        bend = random.choice(bends)
        steepness, shift = _drawn_weight(0.5, 3), _rounded(random.uniform(-1.5, 1.5))
        weight = _rounded(random.choice((-1, 1)) * _drawn_weight(0.6, 1.6) / steepness)
        inner = [_ADD, _X._replace(weight=steepness), Node("number", 0, shift)]
        return [_ADD, _X, bend._replace(weight=weight), *inner]

    def _input(self) -> Node:
        steep = random.random() < 0.6
        return _X._replace(weight=_drawn_weight(0.5, _STEEPEST)) if steep else _X

    def nudge(self, tree: Tree) -> Tree:
        """Scale one weight, and perhaps others."""
        first = random.randrange(len(tree))
        return [
            node._replace(weight=_rounded(node.weight * random.lognormvariate(0, _NUDGE)))
            if place == first or random.random() < 1 / (1 + len(tree))
            else node
            for place, node in enumerate(tree)
        ]

    def replace_node(self, tree: Tree) -> Tree:
        place = random.randrange(len(tree))
        old = tree[place]
        others = [node for node in self.nodes if node.arity == old.arity]
        new = random.choice(others)._replace(weight=old.weight) if others else self._input()
        return [*tree[:place], new, *tree[place + 1 :]] if new.arity == old.arity else tree

    def insert(self, tree: Tree) -> Tree:
        """Pass a subtree through one more primitive, beside a small tree if that takes two."""
        part, node = _some_subtree(tree), random.choice(self.nodes)
        second = self.random_tree(0, 1) if node.arity == 2 else []
        return [*tree[: part.start], node, *tree[part], *second, *tree[part.stop :]]

    def add_term(self, tree: Tree) -> Tree:
        """Add a small part of another shape to the whole, or a constant to a subtree."""
        sign = random.choice((-1, 1))
        if random.random() < 0.8:
            return [_ADD, *tree, *_times(sign * _drawn_weight(0.05, 1), self._term())]
        part, shift = _some_subtree(tree), Node("number", 0, sign * _drawn_weight(0.1, 2))
        return [*tree[: part.start], _ADD, *tree[part], shift, *tree[part.stop :]]

    def _term(self) -> Tree:
        root, *rest = self.random_tree(0, 1) if random.random() < 0.3 else self.random_tree(1, 1)
        return [root._replace(weight=1), *rest]

    def shrink(self, tree: Tree) -> Tree:
        return random.choice(shrunk(tree) or [tree])

    def cross(self, tree: Tree, other: Tree) -> Tree:
        return list(gp.cxOnePoint(gp.PrimitiveTree(tree), gp.PrimitiveTree(other))[0])


def _some_subtree(tree: Tree) -> slice:
    return gp.PrimitiveTree(tree).searchSubtree(random.randrange(len(tree)))


def shrunk(tree: Tree) -> list[Tree]:
    """The tree with each node in turn replaced by each of its arguments."""
    subtree, trees = gp.PrimitiveTree(tree).searchSubtree, []
    for place, node in enumerate(tree):
        start, end = place + 1, subtree(place).stop
        for _ in range(node.arity):
            argument = subtree(start)
            root, *rest = _times(node.weight, tree[argument])
            root = root._replace(weight=_rounded(root.weight))
            trees.append([*tree[:place], root, *rest, *tree[end:]])
            start = argument.stop
    return trees
