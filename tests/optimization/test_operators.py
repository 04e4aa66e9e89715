"""Operators against plain Python versions, and against their stated distributions."""

from collections import Counter
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from helpers import optimization as o
from helpers.optimization.native.rng import RNG
from helpers.optimization.operators.selection import Selection, best_first, selection

DRAWS = 200_000
any_scores = st.lists(st.floats(allow_nan=False) | st.sampled_from([0.0, 1.0]), min_size=2)


def children(problem, name, mother, father, count):
    crossover, child = problem.crossovers()[name], problem.space.empty()
    parents = (problem.space.checked(parent) for parent in (mother, father))
    mate = o.Kernel(crossover.mate, child, *parents, np.array((1,), RNG), *crossover.data)
    return np.array([(mate(), child.copy())[1] for _ in range(count)])


def shares(name, scores, rng):
    parents = np.empty(DRAWS, np.int64)
    selection(name, np.array(scores, float), parents, rng, 3)()
    return np.bincount(parents, minlength=len(scores)) / DRAWS


@pytest.mark.parametrize(
    ("name", "scores", "weights"),
    [
        ("roulette", [1, 0, 3, 4, 0], [1, 0, 3, 4, 0]),
        ("roulette", [0, 1, 1, 1, 1, 100], [0, 1, 1, 1, 1, 100]),
        ("roulette", [-4, -1, -3, -2], [0, 3, 1, 2]),
        ("roulette", [-1, 0, 2], [0, 1, 3]),
        ("roulette", [0, 0, 0], [1, 1, 1]),
        ("roulette", [-7, -7, -np.inf], [1, 1, 0]),
        ("roulette", [1.5e308, -1.5e308, 0, 1.5e308], [2, 0, 1, 2]),
        ("roulette", [1e-320, 3e-320], [1, 3]),
        ("roulette", [np.inf, 5, np.inf], [1, 0, 1]),
        ("roulette", [-np.inf, 1, 3], [0, 1, 3]),
        ("roulette", [-np.inf, -np.inf], [1, 1]),
        ("rank", [-1e308, 1e308, 0, -5], [1, 7, 5, 3]),
        ("tournament", [2, -1, 7], [7, 1, 19]),
        ("tournament", [3, 3, 3], [1, 1, 1]),
        ("truncation", [1, -9, 5, 0], [1, 0, 1, 0]),
    ],
)
def test_selection_has_its_stated_probabilities(name, scores, weights, rng):
    found, expected = shares(name, scores, rng), np.divide(weights, sum(weights))
    np.testing.assert_allclose(found, expected, atol=0.004)
    assert not found[expected == 0].any()


@given(scores=any_scores, name=st.sampled_from(get_args(Selection)))
def test_selection_favours_the_better_whatever_the_scores(scores, name):
    found = shares(name, scores, np.array((7,), RNG))
    assert len(found) == len(scores)
    assert found[np.equal(scores, max(scores))].mean() >= 1 / len(scores) - 0.005


@given(scores=any_scores, data=st.data())
def test_best_first_agrees_with_sorting(scores, data):
    count, scores = data.draw(st.integers(1, len(scores))), np.array(scores)
    ranking = np.empty(len(scores), np.int64)
    o.Kernel(best_first, scores, ranking, count)()
    assert sorted(ranking) == list(range(len(scores)))
    assert sorted(scores[ranking[:count]]) == sorted(scores)[-count:]
    assert scores[ranking[count - 1]] == sorted(scores)[-count]


@pytest.mark.parametrize("size", [1, 5, 64, 70, 200])
@pytest.mark.parametrize("space", [o.Bits, lambda size: o.Integers(size, 5), o.Reals])
def test_crossovers_take_each_gene_from_a_parent(space, size):
    problem = o.Custom(sum, space(size))
    uniform, one, two = (
        children(problem, name, np.ones(size), np.zeros(size), 2000)
        for name in ("uniform", "one_point", "two_point")
    )
    assert np.isin([uniform, one, two], [0, 1]).all()
    np.testing.assert_allclose(uniform.mean(axis=0), 0.5, atol=0.05)
    assert np.abs(np.cov(uniform.T) - np.eye(size) / 4).max() < 0.03
    assert (np.diff(one) <= 0).all()
    assert set(one.sum(axis=1)) == set(range(1, max(size, 2)))
    assert ((np.diff(two) != 0).sum(axis=1) <= 2).all()


def order_child(mother, father, start, end):
    rest = [item for item in father[end:] + father[:end] if item not in mother[start:end]]
    return rest[len(mother) - end :] + mother[start:end] + rest[: len(mother) - end]


def pmx_child(mother, father, start, end):
    mapping = dict(zip(mother[start:end], father[start:end], strict=True))

    def outside(item):
        return outside(mapping[item]) if item in mapping else item

    return [mother[i] if start <= i < end else outside(father[i]) for i in range(len(mother))]


@given(st.integers(2, 6).flatmap(lambda n: st.tuples(*[st.permutations(range(n))] * 2)))
def test_permutation_crossovers_give_the_textbook_children(parents):
    (mother, father), size = parents, len(parents[0])
    segments = [(start, end) for end in range(size + 1) for start in range(end)]
    expected = {
        "order": [order_child(mother, father, *segment) for segment in segments],
        "pmx": [pmx_child(mother, father, *segment) for segment in segments],
        "prefix": [
            mother[:cut] + [item for item in father if item not in mother[:cut]]
            for cut in range(1, size)
        ],
    }
    for name, possible in expected.items():
        found = children(o.TSP.random(size), name, mother, father, 400)
        assert set(map(tuple, found.tolist())) == set(map(tuple, possible)), name


def test_the_greedy_crossover_follows_the_nearer_unvisited_successor():
    problem, rng = o.TSP.random(15), np.random.default_rng(0)
    parents = [rng.permutation(15) for _ in range(2)]
    successors = [dict(zip(tour, np.roll(tour, -1), strict=True)) for tour in parents]
    for child in children(problem, "greedy", *parents, 200):
        assert sorted(child) == list(range(15))
        for i, city in enumerate(child[:-1]):
            unvisited = {after[city] for after in successors} - set(child[: i + 1])
            if unvisited:
                assert child[i + 1] == min(unvisited, key=problem.distances[city].__getitem__)


@pytest.mark.parametrize(
    ("space", "states"), [(o.Bits(4), 16), (o.Integers(2, 5), 25), (o.Permutations(4), 24)]
)
def test_random_states_are_uniform(space, states, recorded):
    fitness = recorded(lambda state: 0)
    o.optimize(o.Custom(fitness, space), o.RandomSearch(), 10_000, seed=0)
    counts = Counter(map(tuple, fitness.states))
    assert len(counts) == states
    assert chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize(
    ("space", "move", "start", "expected"),
    [
        (o.Integers(2, 3), "flip", [0, 1], {"11": 1, "21": 1, "00": 1, "02": 1}),
        (o.Bits(2), "redraw", [0, 1], {"01": 2, "11": 1, "00": 1}),
        (o.Permutations(3), "swap", [0, 1, 2], {"102": 1, "210": 1, "021": 1}),
        (o.Permutations(2), "blind_swap", [0, 1], {"01": 1, "10": 1}),
        (
            o.Permutations(4),
            "reverse",
            [0, 1, 2, 3],
            dict.fromkeys(["1023", "2103", "3210", "0213", "0321", "0132"], 1),
        ),
        (o.Reals(1, 0, 5, step=2), "step", [4], {"2": 1, "5": 1}),
    ],
)
def test_moves_reach_their_neighbours_evenly(space, move, start, expected, recorded):
    fitness = recorded(lambda state: 0)
    o.optimize(o.Custom(fitness, space), o.HillClimbing(neighbour=move), 6001, start=start, seed=0)
    counts = Counter("".join(str(int(value)) for value in state) for state in fitness.states[1:])
    assert set(counts) == set(expected)
    for state, weight in expected.items():
        assert counts[state] / 6000 == pytest.approx(weight / sum(expected.values()), abs=0.025)


@pytest.mark.parametrize(
    ("move", "deviation"), [("uniform", 0.5 / 3**0.5), ("gaussian", 0.5), ("redraw", 10 / 3**0.5)]
)
def test_moves_on_reals_have_their_stated_spread(move, deviation, recorded):
    fitness = recorded(lambda state: 0)
    problem = o.Custom(fitness, o.Reals(1, -10, 10, step=0.5))
    o.optimize(problem, o.HillClimbing(neighbour=move), 10_000, start=[0], seed=0)
    assert np.std(fitness.states) == pytest.approx(deviation, rel=0.03)
    assert abs(np.mean(fitness.states)) < 0.04 * deviation
