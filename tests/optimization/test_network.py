"""The compiled loss against Keras and scikit-learn, and backpropagation against Keras `fit`."""

import os
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import log_loss

from helpers import optimization as o
from helpers.datasets import fit_scaler, load_dataset, split_rows
from helpers.optimization.engines.compiled import lanes
from helpers.optimization.network.backpropagation import keras, keras_model

TASKS = [("log_loss", 2), ("log_loss", 5), ("half_sse", 2), ("half_sse", 3), ("mse", 1), ("mse", 2)]
ACTIVATIONS = ["tanh", "relu", "sigmoid", "identity"]


def network(rows, columns, hidden, task, **settings):
    rng, (loss, count) = np.random.default_rng(rows), task
    y = rng.normal(size=(rows, count)) if loss == "mse" else (np.arange(rows)[::-1] - 1) % count
    problem = o.NetworkWeights(rng.normal(size=(rows, columns)), y, hidden, loss=loss, **settings)
    return problem, y, rng.uniform(-1, 1, problem.size)


networks = st.builds(
    network,
    st.sampled_from([1, 10, 63, 64, 65, 300, 4200]),
    st.sampled_from([1, 3, 16, 17, 57]),
    st.lists(st.sampled_from([1, 3, 4, 8, 21]), max_size=3),
    st.sampled_from(TASKS),
    activation=st.sampled_from(ACTIVATIONS),
    l2=st.sampled_from([0, 0.01]),
)


@given(networks)
def test_the_compiled_loss_agrees_with_float64(case):
    problem, y, weights = case
    outputs = problem.predict(weights, problem.x).reshape(problem.targets.shape)
    if problem.loss == "log_loss":
        binary = outputs.shape[1] == 1
        right = np.abs(1 - y - outputs[:, 0]) if binary else outputs[np.arange(len(y)), y]
        if right.min() < 1e-9:
            return  # probabilities are too coarse for the oracle
        expected = -np.log(right).mean()
    else:
        squares = (outputs - problem.targets) ** 2
        expected = squares.mean() if problem.loss == "mse" else squares.sum() / 2
    expected += problem.l2 * sum((kernel**2).sum() for kernel, _ in problem.layers(weights))
    assert problem.fitness(weights) == pytest.approx(expected, rel=2e-5, abs=1e-6)


@given(networks)
def test_a_scored_move_equals_a_full_evaluation_exactly(case):
    problem = case[0]
    for algorithm in [o.Annealing(0.05, cooling=1), o.SteepestAscent()]:
        result = o.optimize(problem, algorithm, 300, checkpoints=range(0, 300, 50), seed=0)
        for row in result.checkpoints.itertuples():
            assert row.fitness == problem.fitness(row.state)
        assert result.best_fitness == problem.fitness(result.best_state)


def test_it_still_does_after_a_million_moves():
    problem = network(20, 20, (5, 3), TASKS[2])[0]
    result = o.optimize(problem, o.Annealing(1.0, cooling=1), 1_000_000, seed=0)
    assert result.fitness == problem.fitness(result.state)


@o.compiled
def _apply(values, tanh, exp):
    for i in range(len(values) // lanes.LANES):
        lanes.store(tanh, i, lanes.tanh(lanes.load(values, i)))
        lanes.store(exp, i, lanes.exp(lanes.load(values, i)))


def test_the_fast_tanh_and_exp_are_as_accurate_as_stated():
    magnitudes = np.append(np.geomspace(1e-30, 1e30, 2**15), np.linspace(0, 40, 2**17))
    values = np.float32(np.append(magnitudes, -magnitudes))
    tanh, exp = np.empty((2, len(values)), np.float32)
    o.Kernel(_apply, values, tanh, exp)()
    np.testing.assert_allclose(tanh, np.tanh(np.float64(values)), rtol=0, atol=4e-7)
    inside = np.abs(values) <= 40
    np.testing.assert_allclose(exp[inside], np.exp(np.float64(values[inside])), rtol=3e-6)


def test_a_wide_network_predicts_many_rows_in_little_memory():
    problem, _, weights = network(10_000, 1, (10_000,), TASKS[4], activation="identity")
    (first, biases), (second, bias) = problem.layers(weights)
    tracemalloc.start()
    predicted = problem.predict(weights, problem.x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 400e6  # all hidden outputs at once would be 800 MB
    expected = problem.x @ (first @ second) + biases @ second + bias
    np.testing.assert_allclose(predicted, expected[:, 0], atol=1e-9)


def test_extreme_weights_give_a_large_loss_and_no_nan():
    problem, _, weights = network(50, 3, (4,), TASKS[0], activation="relu")
    assert 1e6 < problem.fitness(weights * 1e5) < np.inf
    assert problem.fitness(weights * 1e30) == np.inf


def test_results_do_not_depend_on_the_width_of_the_registers():
    code = (
        "import numpy as np; from helpers import optimization as o;"
        "x = np.random.default_rng(0).normal(size=(4500, 20));"
        "print(repr(o.NetworkWeights(x, x[:, 0] > 0).fitness(np.linspace(-1, 1, 249))))"
    )
    if lanes.LANES < lanes.MOST_LANES:
        pytest.skip("needs AVX-512, to compare it with AVX2")
    avx2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
    wide, narrow = (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | extra)
        for extra in ({}, avx2)
    )
    assert wide == narrow


@pytest.mark.parametrize(
    ("task", "activation", "optimizer"),
    [
        (TASKS[0], "tanh", "sgd"),
        (TASKS[1], "relu", "adam"),
        (TASKS[2], "sigmoid", "sgd"),
        (TASKS[5], "tanh", "adam"),
    ],
)
def test_backpropagation_matches_keras_fit(task, activation, optimizer):
    problem, _, weights = network(70, 6, (5, 4), task, activation=activation)
    ours = o.backpropagate(
        problem, 3, 0.05, 0.2, 16, optimizer, start=weights, shuffle=False, seed=0
    )

    logits = keras_model(problem.widths, activation)
    logits.set_weights([part for layer in problem.layers(weights) for part in layer])
    last, loss = {
        TASKS[0]: ("sigmoid", "binary_crossentropy"),
        TASKS[1]: ("softmax", "categorical_crossentropy"),
        TASKS[2]: ("sigmoid", lambda y, out: keras.losses.mean_squared_error(y, out) / 2),
        TASKS[5]: ("linear", "mse"),
    }[task]
    model = keras.Sequential([logits, keras.layers.Activation(last)])
    descent = keras.optimizers.SGD(0.05, 0.2) if optimizer == "sgd" else keras.optimizers.Adam(0.05)
    model.compile(descent, loss)
    model.fit(problem.x, problem.targets, batch_size=16, epochs=3, shuffle=False, verbose=0)

    theirs = np.concatenate([part.ravel() for part in model.get_weights()])
    np.testing.assert_allclose(ours.state, theirs, atol=2e-5)
    predicted = np.squeeze(model(problem.x))
    np.testing.assert_allclose(problem.predict(ours.state, problem.x), predicted, atol=2e-5)
    assert (ours.iterations, ours.fitness) == (3, problem.fitness(ours.state))


def test_all_methods_learn_spambase_from_the_same_first_weights():
    data = load_dataset("spambase")
    train, test = split_rows(data, None, 0.2, 0)
    x, y = fit_scaler(data, train, "standard")(data.features), data.target
    problem = pickle.loads(pickle.dumps(o.NetworkWeights(x[train], y[train])))
    results = [
        o.optimize(problem, a, 8000, seed=0)
        for a in (o.HillClimbing(), o.Annealing(), o.Genetic(50))
    ]
    results.append(o.backpropagate(problem, 10, 0.1, seed=0))
    assert len({result.best_at(1).item() for result in results}) == 1
    for result in results:
        assert problem.accuracy(result.best_state, x[test], y[test]) > 0.88
        expected = log_loss(y[test], problem.predict(result.best_state, x[test]))
        assert problem.loss_on(result.best_state, x[test], y[test]) == pytest.approx(expected, 1e-5)
