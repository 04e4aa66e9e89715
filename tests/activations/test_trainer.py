"""The population trainer against Keras's own `fit`, initializers and layers."""

from dataclasses import replace

import jax
import keras
import numpy as np
import pytest
from scipy import special, stats

from helpers.activations import Activation
from helpers.activations.expressions.lookup import table_of
from helpers.activations.training.activation_layer import exact
from helpers.activations.training.batches import train
from helpers.activations.training.compiler import compiler_options
from helpers.activations.training.evaluator import Evaluator
from helpers.activations.training.fast_layers import HashedDropout
from helpers.activations.training.initializers import draw_kernel
from helpers.activations.training.metrics import Answers
from helpers.activations.training.trainer import Arrays, Population, Trainer
from helpers.activations.training.trials import (
    Batch,
    Builder,
    Candidate,
    Lane,
    Network,
    Split,
    Trial,
)
from helpers.activations.vocabulary import INITIALIZERS, UNARY
from helpers.runs import Workers

parse = Activation.parse
NETWORK = Network((7, 5), 0.01, 0.0, "none", 0.003, 32, "max")
STUDY_NETWORK = Network((30, 30), 1e-4, 0.5, "balanced", 0.001, 32, "max")
SPLIT = Split(0, 0, 1 / 3, 0.3, "minmax")
LOSSES = {
    "binary": lambda: keras.losses.BinaryCrossentropy(from_logits=True),
    "multiclass": lambda: keras.losses.SparseCategoricalCrossentropy(from_logits=True),
    "regression": keras.losses.MeanSquaredError,
}


@pytest.fixture(autouse=True)
def full_precision():
    with jax.default_matmul_precision("highest"):  # a GPU rounds to 10 bits otherwise
        yield


def stock_model(network, shape, outputs, activation):
    layers = [keras.Input(shape)]
    if len(shape) == 3:
        pooling = keras.layers.MaxPool2D if network.pooling == "max" else keras.layers.AvgPool2D
        for filters in (6, 16):
            layers += [keras.layers.Conv2D(filters, 5), activation(), pooling(2)]
        layers.append(keras.layers.Flatten())
    for width in network.layers:
        penalty = keras.regularizers.L2(network.l2)
        layers += [keras.layers.Dense(width, kernel_regularizer=penalty), activation()]
    return keras.Sequential([*layers, keras.layers.Dense(outputs)])


@pytest.mark.parametrize(
    ("task", "shape", "outputs", "formula", "pooling"),
    [
        ("binary", (9,), 1, "2x + cos(x)", "max"),
        ("multiclass", (9,), 4, "max(swish(x), erf(x))", "max"),
        ("regression", (9,), 1, "prelu", "max"),
        ("multiclass", (32, 32, 3), 10, "max(|x|, x^2)", "max"),
        ("binary", (19, 22, 1), 1, "tanh(x)", "average"),
    ],
)
def test_the_trainer_matches_keras_fit(task, shape, outputs, formula, pooling):
    rng, rows, epochs, seed = np.random.default_rng(0), 75, 3, 5  # the last batch is partial
    x = rng.random((rows, *shape), np.float32)
    y = rng.integers(max(outputs, 2), size=rows, dtype=np.int32)
    y = rng.normal(size=rows).astype(np.float32) if task == "regression" else y
    weights = rng.uniform(0.5, 2, rows).astype(np.float32)
    network, leaky = replace(NETWORK, pooling=pooling), formula == "prelu"
    function = parse("relu(x)" if leaky else formula)

    trainer = Trainer(network, shape, outputs, task, (leaky, False))
    lanes = [Lane(function, "glorot_uniform", seed, leaky)]
    population = Population(trainer, lanes, Arrays(x, y, weights), 32)
    start = list(map(np.reshape, trainer.starting_point(lanes[0])[0], trainer.shapes, strict=True))
    for _ in range(epochs):
        population.train_epoch(np.arange(rows))

    def activation():
        return keras.layers.PReLU(shared_axes=[1]) if leaky else keras.layers.Activation(function)

    model = stock_model(network, shape, outputs, activation)
    model.set_weights(start)
    model.compile(keras.optimizers.Adam(network.learning_rate), LOSSES[task]())
    shuffler = np.random.default_rng([seed, 1])
    for _ in range(epochs):
        order = shuffler.permutation(rows)
        model.fit(x[order], y[order], sample_weight=weights[order], shuffle=False, verbose=0)

    for ours, theirs, first in zip(
        population.variables[0], model.get_weights(), start, strict=True
    ):
        assert np.abs(theirs - first).max() > 1e-3
        np.testing.assert_allclose(ours[0], theirs.ravel(), atol=1e-4)
    np.testing.assert_allclose(next(population.outputs(np.arange(rows)))[0], model(x), atol=2e-4)


@pytest.mark.parametrize(
    ("task", "outputs", "ending", "loss", "rows"),
    [
        ("regression", 1, "linear", "mean_squared_error", 68),
        ("binary", 1, "sigmoid", "binary_crossentropy", 20),  # less than one batch
        ("multiclass", 3, keras.ops.softmax, "sparse_categorical_crossentropy", 68),
    ],
)
def test_a_builders_model_trains_as_in_keras_fit(task, outputs, ending, loss, rows):
    """With BatchNormalization, a short last batch, and an ending that gives probabilities."""

    def builder(shape, outputs, activation):
        hidden = [
            keras.layers.Dense(6, use_bias=False),
            keras.layers.BatchNormalization(momentum=0.5),
        ]
        last = [activation(), keras.layers.Dense(outputs), keras.layers.Activation(ending)]
        return keras.Sequential([keras.Input(shape), *hidden, *last])

    rng, function = np.random.default_rng(0), parse("swish(x)")
    x = rng.normal(size=(rows, 4)).astype(np.float32)
    y = x[:, 0] if task == "regression" else rng.integers(max(outputs, 2), size=rows, dtype="i4")
    trainer = Trainer(replace(NETWORK, builder=Builder(builder)), (4,), outputs, task)
    lane = Lane(function, "glorot_uniform", 5)
    population = Population(trainer, [lane], Arrays(x, y, np.ones(rows, np.float32)), 32)
    model = builder((4,), outputs, lambda: keras.layers.Activation(function))
    for variable, start in zip(
        model.trainable_variables, trainer.starting_point(lane)[0], strict=True
    ):
        variable.assign(start.reshape(variable.shape))
    model.compile(keras.optimizers.Adam(NETWORK.learning_rate), loss)
    shuffler = np.random.default_rng([5, 1])
    for _ in range(4):
        population.train_epoch(np.arange(rows))
        order = shuffler.permutation(rows)
        model.fit(x[order], y[order], shuffle=False, verbose=0)

    theirs = [*model.trainable_variables, *model.non_trainable_variables]
    for ours, variable in zip(jax.tree.leaves(population.variables), theirs, strict=True):
        np.testing.assert_allclose(
            ours[0], variable.numpy().ravel(), atol=1e-4, err_msg=variable.path
        )
    [outputs] = next(population.outputs(np.arange(rows)))
    ends = {"regression": np.asarray, "binary": special.expit, "multiclass": keras.ops.softmax}
    np.testing.assert_allclose(ends[task](outputs), model(x), atol=2e-4)


def test_every_primitive_compiles_to_its_value_and_slope():
    formulas = [f"{name}(x)" for name in (*UNARY, "selu", "gelu", "exp")]
    formulas += ["max(x, 1) - min(x, x^3)", "log(sqrt(2 + x^2)) / 2^x"]
    functions = tuple(map(parse, formulas))
    x = np.random.default_rng(0).normal(size=(len(functions), 32, 30)).astype(np.float32)

    def values_and_slopes(x):
        values, backward = jax.vjp(exact(functions), x)
        return values, backward(jax.numpy.ones_like(x))[0]

    found = jax.jit(jax.vmap(values_and_slopes), compiler_options=compiler_options(False))(x)
    for function, own, values, slopes in zip(functions, x.astype(float), *found, strict=True):
        wanted = (function(own + 1e-8) - function(own - 1e-8)) / 2e-8
        np.testing.assert_allclose(
            values, function(own), rtol=1e-5, atol=1e-5, err_msg=str(function)
        )
        np.testing.assert_allclose(slopes, wanted, rtol=1e-4, atol=1e-4, err_msg=str(function))


def test_that_holds_under_a_setting_with_which_xla_miscompiles_the_arctangent(
    terminal_in, tmp_path
):
    test = f"{__file__}::test_every_primitive_compiles_to_its_value_and_slope"
    terminal = terminal_in(tmp_path, XLA_FLAGS="--xla_cpu_prefer_vector_width=512")
    assert "1 passed" in terminal.run("python", "-m", "pytest", "-q", test)


def lanes_of(functions):
    return [Lane(table_of(function), "he_normal", 0) for function in functions]


def test_a_diverging_candidate_harms_no_other_and_its_place_does_not_matter(german, random_trees):
    calm, wild = random_trees[:8], parse("sinh(sinh(sinh(cosh(x) + cosh(x))))")
    alone = train(german, Batch(lanes_of(calm), STUDY_NETWORK, [SPLIT], 20))
    mixed = train(german, Batch(lanes_of([wild, *calm[:0:-1]]), STUDY_NETWORK, [SPLIT], 20))
    assert np.isnan(mixed[0]).all()
    assert np.isfinite(alone[1:]).any()
    np.testing.assert_array_equal(mixed[:0:-1], alone[1:])


def test_tables_give_the_fitness_of_exact_expressions(german, random_trees):
    known = ["relu", "swish", "2x + cos(x)", "6x + sinh(2x) + sinh(x)", "max(|x|, x^2)", "tanh"]
    functions = [*map(parse, known), *random_trees[:10]]

    def roc_auc(functions):
        lanes = [Lane(function, "random_uniform", 0) for function in functions]
        return train(german, Batch(lanes, STUDY_NETWORK, [SPLIT], 50))[:, -1]

    tabulated, expressed = roc_auc(map(table_of, functions)), roc_auc(functions)
    errors = np.abs(tabulated - expressed)
    assert (expressed[:6] > 0.65).all() and errors[:6].max() < 0.005
    # Some random trees train chaotically, so that any rounding changes their score.
    assert np.median(np.nan_to_num(errors[6:], nan=1)) < 0.005


def test_a_score_does_not_depend_on_the_menu_that_was_compiled(german):
    own, *others = map(parse, ["2x + cos(x)", "sinh(sinh(x))", "1"])
    lanes = [Lane(own, "he_normal", 1)]
    alone, *listed = (
        train(german, Batch(lanes, STUDY_NETWORK, [SPLIT], 20, menu=menu))
        for menu in [(), (own,), (others[0], own, others[1])]
    )
    np.testing.assert_array_equal(listed, [alone, alone])


def test_exact_lanes_keep_their_own_function_seed_and_leak(german):
    relu = parse("relu(x)")
    lanes = [
        Lane(relu, "he_normal", 1),
        Lane(relu, "he_normal", 1, True),
        Lane(parse("x"), "orthogonal", 2),
    ]
    together = train(german, Batch(lanes, STUDY_NETWORK, [SPLIT], 5))[:, -1]
    apart = [train(german, Batch([lane], STUDY_NETWORK, [SPLIT], 5))[0, -1] for lane in lanes]
    np.testing.assert_allclose(together, apart, atol=3e-4)
    assert len(set(apart)) == 3


@pytest.mark.parametrize(("is_exact", "checkpoint"), [(False, None), (True, "roc_auc")])
def test_splits_and_seeds_that_share_a_gpu_score_as_they_do_apart(
    german, monkeypatch, is_exact, checkpoint
):
    first = replace(SPLIT, tested=bool(checkpoint), checkpoint_metric=checkpoint)
    splits = [first, replace(first, seed=1), replace(first, draw=1), replace(first, subsample=400)]
    trials = [
        Trial(Candidate(parse(formula)), split, 3, seed, is_exact)
        for split in splits
        for seed, formula in enumerate(["relu(x)", "2x + cos(x)", "tanh(x)"])
    ]
    apart, packed = (Evaluator(german, STUDY_NETWORK, Workers(1), stored=False) for _ in range(2))
    packed.device, packed.width, batches = "GPU", 16, []
    expected = apart.fitness(trials, "neg_log_loss")
    monkeypatch.setattr(
        "helpers.activations.training.batches.train",
        lambda data, batch: batches.append(batch) or train(data, batch),
    )
    np.testing.assert_allclose(packed.fitness(trials, "neg_log_loss"), expected, atol=1e-5)
    assert [len(batch.splits) for batch in batches] == [3, 1]
    assert np.diff(np.sort(expected)).min() > 2e-5


def test_checkpointing_tests_the_epoch_that_was_best_on_development_rows(german):
    network, lanes = replace(STUDY_NETWORK, learning_rate=0.02), lanes_of([parse("x")] * 8)
    lanes = [
        lane._replace(initializer=name) for lane, name in zip(lanes, INITIALIZERS, strict=False)
    ]
    tested, epochs = replace(SPLIT, tested=True), range(1, 9)
    development = np.array(
        [train(german, Batch(lanes, network, [SPLIT], n))[:, -1] for n in epochs]
    )
    test = np.array([train(german, Batch(lanes, network, [tested], n)) for n in epochs])
    best = development.argmax(0)
    assert (best < 7).any()
    checkpointed = train(
        german, Batch(lanes, network, [replace(tested, checkpoint_metric="roc_auc")], 8)
    )
    np.testing.assert_array_equal(checkpointed, test[best, range(8)])


def test_stopping_when_all_have_diverged_changes_no_score():
    x, y = np.full((64, 9), 50, np.float32), np.arange(64, dtype=np.int32) % 2
    trainer = Trainer(NETWORK, (9,), 1, "binary")
    population = Population(trainer, lanes_of([parse("sinh(sinh(x))")]), Arrays(x, y, x[:, 0]), 32)
    assert not population.all_diverged()
    for _ in range(3):
        population.train_epoch(np.arange(64))
        assert population.all_diverged()
        assert np.isnan(Answers.of(population.outputs(np.arange(64)), y, "binary").scores()).all()


@pytest.mark.parametrize("name", INITIALIZERS)
def test_initial_weights_are_distributed_as_keras_draws_them(name):
    shape = (5, 5, 12, 40)
    ours = draw_kernel(name, shape, np.random.default_rng(0))
    theirs = np.array(type(keras.initializers.get(name))(seed=0)(shape))
    assert stats.ks_2samp(ours.ravel(), theirs.ravel()).pvalue > 0.001
    assert ours.std() == pytest.approx(theirs.std(), rel=0.03)
    if name == "orthogonal":
        np.testing.assert_allclose(
            ours.reshape(-1, 40).T @ ours.reshape(-1, 40), np.eye(40), atol=1e-9
        )


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_dropout_masks_are_independent_and_keep_the_mean(rate):
    layer, ones = HashedDropout(rate, seed=0), np.ones((32, 30), np.float32)
    masks = np.array([layer(ones, training=True) for _ in range(200)])
    assert set(np.unique(masks)) == {0, np.float32(1 / (1 - rate))}
    assert masks.mean() == pytest.approx(1, abs=0.01)
    for axis in range(3):
        assert abs(np.corrcoef(masks.ravel(), np.roll(masks, 1, axis).ravel())[0, 1]) < 0.01
    np.testing.assert_array_equal(layer(ones), ones)
