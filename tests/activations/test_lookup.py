"""Lookup tables against exact values and slopes."""

import jax
import numpy as np
import pytest

from helpers.activations import Activation
from helpers.activations.expressions.lookup import CELLS, cell_of, fingerprint, table_of
from helpers.activations.training.activation_layer import looked_up

parse = Activation.parse
RNG = np.random.default_rng(0)


def read(activation, x):
    intercept, slope = table_of(activation)[cell_of(x)].T
    return intercept + slope * x, slope


def both_signs(low, high, count=2000):
    return (np.geomspace(low, high, count) * RNG.choice([-1, 1], count)).astype(np.float32)


def exact_slope(activation, x):
    x = x.astype(np.float64)
    step = 1e-7 * np.maximum(np.abs(x), 0.1)
    return (activation(x + step) - activation(x - step)) / (2 * step)


def test_random_trees_match_where_networks_work(random_trees):
    x = both_signs(1e-6, 8)
    value_errors, slope_errors = [], []
    for tree in random_trees:
        # A sine of a huge number has no meaningful value, even in exact float32.
        tame = np.max(np.abs([node(x) for node in tree.nodes()]), axis=0) < 100
        values, slopes = read(tree, x[tame])
        wanted, wanted_slopes = tree(x[tame]), exact_slope(tree, x[tame])
        value_errors += list(np.abs(values - wanted) / (1 + np.abs(wanted)))
        slope_errors += list(np.abs(slopes - wanted_slopes) / (1 + np.abs(wanted_slopes)))
    assert len(value_errors) > 0.9 * len(random_trees) * len(x)
    assert np.quantile(value_errors, 0.99) < 1e-4
    assert np.quantile(slope_errors, 0.99) < 0.02
    assert np.quantile(value_errors, 0.999) < 2e-3


def test_random_trees_that_do_not_oscillate_match_over_the_whole_range(random_trees):
    x = both_signs(8, 4e9)
    steady = [
        t for t in random_trees if not {"sin", "cos", "sinh", "cosh"} & {n.op for n in t.nodes()}
    ]
    assert len(steady) > 20
    for tree in steady:
        values, slopes = read(tree, x)
        assert np.isfinite(values[np.abs(x) < 1e4]).all()
        # Past this, rounding swamps a small difference of large values in any arithmetic.
        known = np.max(np.abs([node(x) for node in tree.nodes()]), axis=0) < 1e10
        np.testing.assert_allclose(values[known], tree(x)[known], rtol=5e-3, atol=1e-3)
        np.testing.assert_allclose(slopes[known], exact_slope(tree, x)[known], rtol=0.1, atol=1e-2)


@pytest.mark.parametrize("text", ["relu(x)", "|x|", "leaky_relu(x) + x"])
def test_piecewise_linear_functions_are_exact_at_every_magnitude(text):
    x = both_signs(1e-30, 4e9)
    np.testing.assert_allclose(read(parse(text), x)[0], parse(text)(x), rtol=1e-6, atol=1e-12)


def test_inputs_out_of_range_give_nan_and_never_leave_the_table():
    x = np.array([5e9, -5e9, 3e38, np.inf, -np.inf, np.nan, -np.nan], np.float32)
    assert np.isnan(read(parse("tanh(x)"), x)[0]).all()
    any_bits = RNG.integers(0, 2**32, 100_000, np.uint32).view(np.float32)
    with np.errstate(invalid="ignore"):
        cells = cell_of(any_bits)
    assert cells.min() >= 0 and cells.max() < CELLS


def test_a_table_is_nan_where_the_exact_gradient_overflows():
    activation = parse("tanh(sinh(sinh(x)))")  # bounded, but its inner value overflows past 5.2
    x = np.array([1, 5, 5.3, -20], np.float32)
    exact = jax.vmap(jax.grad(activation))(jax.numpy.asarray(x))
    assert list(np.isnan(read(activation, x)[1])) == list(np.isnan(exact)) == [0, 0, 1, 1]


def test_the_trainers_lookup_reads_its_own_lane():
    activations = [parse("sin(x)"), parse("x^2")]
    tables = np.concatenate([table_of(each) for each in activations]).view(np.complex64)[:, 0]
    x = both_signs(1e-3, 50)
    for lane, activation in enumerate(activations):
        function = looked_up(jax.numpy.asarray(tables), lane)
        found = jax.jit(jax.vmap(jax.value_and_grad(function)))(x)
        np.testing.assert_allclose(found, read(activation, x), rtol=1e-5, atol=1e-5)


def test_only_equal_functions_share_a_fingerprint():
    assert fingerprint(parse("|x|")) == fingerprint(parse("max(x, -x)"))
    assert fingerprint(parse("x - x")) == fingerprint(parse("min(relu(x), 0)"))
    different = ["x", "1.00001x", "min(x, 1e6)", "relu(x)", "leaky_relu(x, 0.001)"]
    assert len({fingerprint(parse(text)) for text in different}) == len(different)
