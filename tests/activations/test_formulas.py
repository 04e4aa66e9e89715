"""Parsing, printing, simplifying and measuring expressions."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.activations import Activation, paper
from helpers.activations.expressions.algebra import latex
from helpers.activations.expressions.parser import MAX_DEPTH, MAX_LENGTH
from helpers.activations.expressions.shape import measure_shape

parse = Activation.parse
POINTS = np.linspace(-6, 6, 97)


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("2x + cos(x)", lambda x: 2 * x + math.cos(x)),
        ("atan(x+|x|+||x|+x|)", lambda x: math.atan(x + abs(x) + abs(abs(x) + x))),
        ("max(|x|, x^2)", lambda x: max(abs(x), x * x)),
        ("-x^2", lambda x: -(x**2)),
        ("2^-x", lambda x: 2**-x),
        ("2^3^2 x", lambda x: 512 * x),
        ("2|x| - |x + 2|", lambda x: 2 * abs(x) - abs(x + 2)),
        ("x - x - x", lambda x: -x),
        ("x/2/4", lambda x: x / 8),
        ("x sigmoid(x)", lambda x: x / (1 + math.exp(-x))),
        ("1e-1x + 2exp(x) + e^x", lambda x: 0.1 * x + 3 * math.exp(x)),
        ("Max(x, 0, \N{MINUS SIGN}x²)", lambda x: max(x, 0)),
        ("leaky_relu(x, 0.1)", lambda x: max(x, 0.1 * x)),
        (" ReLU ", lambda x: max(x, 0)),
        ("3", lambda x: 3),
    ],
)
def test_ordinary_notation_means_what_it_says(text, function):
    np.testing.assert_allclose(parse(text)(POINTS), [function(x) for x in POINTS], atol=1e-12)
    assert parse(parse(text).formula) == parse(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "ends too early"),
        ("2x +", "ends too early"),
        ("2y", "The variable is x"),
        ("rleu(x)", "'rleu' is not one of the functions .*relu"),
        ("sin(x, x)", "sin takes one argument"),
        ("max(x)", "two or more"),
        ("leaky_relu(x, x)", "numeric slope"),
        ("x + 1/0", "infinite or undefined"),
        ("x + 9^9^9^9", "infinite or undefined"),
        ("__import__('os').getcwd()", "is unexpected"),
        ("sin(" * (MAX_DEPTH + 1) + "x" + ")" * (MAX_DEPTH + 1), f"more than {MAX_DEPTH}"),
        ("x" + " " * MAX_LENGTH, "the limit is"),
        (None, "must be text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_formula_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse(text)


TOKENS = [*"x|()+-*/^,2.e ", "max(", "sin(", "leaky_relu(", "1e308", "0", "pi", "**", "'", "é"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(TOKENS), max_size=9).map("".join) | st.text(max_size=20))
def test_any_text_is_refused_or_survives_printing(text):
    try:
        activation = parse(text)
    except ValueError as error:
        assert str(error).startswith("Cannot read the formula")
    else:
        again = parse(activation.formula)
        assert again == activation
        np.testing.assert_array_equal(again(POINTS), activation(POINTS))


def test_evolved_trees_survive_printing_and_pickling(random_trees):
    for tree in random_trees:
        assert [node.op for node in parse(tree.formula).nodes()] == [n.op for n in tree.nodes()]
        assert pickle.loads(pickle.dumps(tree)) == tree


def test_a_simplified_formula_is_the_same_function(random_trees):
    typed = [
        "x/3 - 2x/(1 + x^2) - leaky_relu(x, 0.1)",
        "x/(x - x)",
        "sqrt(x^2) - x - x",
        "(x^2)^0.5",
    ]
    points = np.random.default_rng(0).normal(0, 2, 300)
    for tree in [*random_trees[:80], *map(parse, typed)]:
        values, short = tree(points), tree.simplify()
        tame = np.max(np.abs([node(points) for node in tree.nodes()]), axis=0) < 1e5
        np.testing.assert_allclose(parse(short.formula)(points)[tame], values[tame], atol=1e-7)
        assert len(short.formula) <= len(tree.formula)
        assert latex(short)


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("x + cos(x) + x", "2*x + cos(x)"),
        ("abs(relu(relu(x)))", "relu(x)"),
        ("-0.35*x + 0.44*sin(x)", "0.44*sin(x) - 0.35*x"),
        ("-0.35*x + -0.44*sin(x)", "-0.35*x - 0.44*sin(x)"),
        ("max(cosh(x), tanh(x)) + sin(x) - sin(x)", "cosh(x)"),
    ],
)
def test_simplifying_removes_what_does_nothing(text, short):
    assert parse(text).simplify().formula == short


@pytest.mark.parametrize(
    ("text", "properties"),
    [
        ("relu(x)", "monotonic hard_zero non_negative piecewise_linear"),
        ("tanh(x)", "monotonic bounded"),
        ("|x|", "non_negative piecewise_linear"),
        ("max(|x|, x^2)", "non_negative"),
        ("2x + cos(x)", "monotonic"),
        ("sin(x)", "bounded"),
        ("swish(x)", ""),
        ("sinh(x)", "monotonic"),
        ("atan(x+|x|+||x|+x|)", "monotonic hard_zero bounded non_negative"),
        ("sigmoid(sinh(sinh(x)))", "monotonic bounded non_negative"),
        ("gelu(x)", ""),
    ],
)
def test_shapes_of_known_functions(text, properties):
    assert {name for name, holds in measure_shape(parse(text)).items() if holds} == set(
        properties.split()
    )


def test_the_studys_nine_functions_parse():
    rows = [row for table in paper.TABLES.values() for row in table if row.method != "ReLU"]
    assert len({row.means for row in rows}) == 9
    assert len({parse(row.formula) for row in rows}) == 11  # two have two readings


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x sigmoid(beta x)", "the name 'beta' is unknown"),
        ("x + sin(alpha*x)^2/alpha", "the name 'alpha' is unknown"),
        ("sin x", r"in parentheses, as in sin\(x\)"),
    ],
)
def test_an_unknown_name_is_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        Activation.parse(text)
