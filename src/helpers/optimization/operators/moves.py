"""Moves: the steps of hill climbing and annealing, and the mutations of the genetic algorithm.

The caller picks a position, `move.first`, and one of the neighbourhood's choices, `move.choice`.
A neighbourhood's function then completes the move, without making it.
"""

from typing import Any, NamedTuple

import numpy as np

from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.native.rng import Rng, normal, uniform

SET, SWAP, REVERSE = range(3)

MOVE = np.dtype(
    [
        ("kind", np.int64),
        ("first", np.int64),
        ("choice", np.int64),
        ("second", np.int64),  # SWAP and REVERSE: the other position, with first <= second
        ("old", np.float64),  # SET: the variable's value before and after
        ("new", np.float64),
        ("fitness", np.float64),  # of the state before the move
    ],
    align=True,
)
Move = Any  # a record of that type


class Neighbourhood(NamedTuple):
    propose: Any  # compiled: (state, move, rng, *data)
    kind: int
    choices: int  # at each position
    data: tuple[Any, ...] = ()
    finite: bool = True  # position and choice determine the move


@compiled
def toggle(state: np.ndarray, move: Move) -> None:
    """Make the move, or undo it."""
    i, j = move.first, move.second
    if move.kind == SET:
        state[i] = move.old if state[i] == move.new else move.new
        return
    while i < j:
        state[i], state[j] = state[j], state[i]
        if move.kind == SWAP:
            break
        i, j = i + 1, j - 1


@compiled
def flip(state: np.ndarray, move: Move, rng: Rng) -> None:
    """Give one variable another value."""
    move.old = state[move.first]
    move.new = move.choice + (move.choice >= state[move.first])


@compiled
def redraw(state: np.ndarray, move: Move, rng: Rng) -> None:
    """Give one variable any value, perhaps the one that it has."""
    move.old, move.new = state[move.first], move.choice


@compiled
def pair(state: np.ndarray, move: Move, rng: Rng, distinct: int) -> None:
    """Pick a second position."""
    first = move.first
    other = min(move.choice + (distinct and move.choice >= first), len(state) - 1)
    move.first, move.second = min(first, other), max(first, other)


UNIFORM, GAUSSIAN, STEP, REDRAW = range(4)


@compiled
def shift(state: np.ndarray, move: Move, rng: Rng, how: int, box: Any, bounded: int) -> None:
    """Move one real variable by up to a step, by about a step, by a step, or to anywhere."""
    low, high, step = box[move.first, 0], box[move.first, 1], box[move.first, 2]
    old = state[move.first]
    if how == UNIFORM:
        new = old + step * (2 * uniform(rng) - 1)
    elif how == GAUSSIAN:
        new = old + step * normal(rng)
    elif how == STEP:
        new = old + step * (2 * move.choice - 1)
    else:
        new = low + (high - low) * uniform(rng)
    move.old, move.new = old, min(max(new, low), high) if bounded else new


@compiled
def shift_or_idle(state: np.ndarray, move: Move, rng: Rng, box: Any, idle_share: float) -> None:
    """Move one unbounded variable by up to a step, except in a share of the tries."""
    shift(state, move, rng, UNIFORM, box, 0)
    if uniform(rng) < idle_share:
        move.new = move.old
