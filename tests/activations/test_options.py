"""Every option of `score` and `evolve` takes effect, or is refused by name."""

import zlib
from dataclasses import replace

import keras
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from helpers.activations import Activation, entrants, evolve, score
from helpers.activations.entrants import candidate_of
from helpers.activations.expressions.lookup import signature
from helpers.activations.idle_options import OF_SEARCHING, OF_TESTING, OF_TRAINING
from helpers.activations.parameters import ActivationSearch
from helpers.activations.study import Study
from helpers.activations.training import batches, worker_tasks
from helpers.activations.training.metric_names import METRICS
from helpers.activations.training.trials import Lane, Setup, Trial
from helpers.datasets import Dataset, fit_scaler
from helpers.runs import Workers

X = np.random.default_rng(0).normal(size=(120, 3))
TABLE = Dataset.from_arrays(X, X[:, 0] + X[:, 1] ** 2 > 1)
IMAGES = Dataset.from_arrays(np.zeros((20, 16, 16, 1), np.uint8), np.arange(20) % 2)
DECAY = keras.optimizers.schedules.CosineDecay(0.1, 10)
# Another value for each option that `evolve` takes, apart from those that say where it runs.
CHANGES = {
    **{"layers": [5], "l2": 0.1, "dropout": 0.3, "class_weights": "balanced", "scaling": "none"},
    **{"learning_rate": 0.1, "batch_size": 7, "epochs": 9, "metric": "f1", "protocol": "original"},
    **{"search_rows": 40, "resamples": 2, "test_fraction": 0.2, "development_fraction": 0.5},
    **{"seed": 1, "searches": 2, "population": 9, "generations": 2, "finalists": 1},
    **{"short_share": 0.5, "promoted_share": 1, "rerank_runs": 2, "fair_searches": 2},
    **{"fair_population": 9, "fair_generations": 2, "primitives": ["sin"], "crossover_rate": 0},
    **{"mutation_rate": 1, "elites": 0, "first_depths": [2, 3], "max_depth": 2, "leaky_slope": 0},
    **{"initializers": ["orthogonal"], "pooling": "average", "schedule": "shrinking"},
    **{"retraining": "redrawn", "steps": 50, "learned_scales": False, "seed_formulas": ["x^3"]},
    **{"candidates": ["x^3"], "final_runs": 1, "final_epochs": 1, "final_rows": 40},
}


@pytest.fixture
def trainings(monkeypatch):
    """Returns what a call trains and reports, with made-up scores in place of the training."""
    seen = []

    def made_up(lane, split):
        function = getattr(lane.function, "formula", None) or signature(lane.function)
        seed = zlib.crc32(repr((function, lane[1:])).encode())
        return np.random.default_rng(seed).random(len(METRICS["binary"]) * (1 + split.blocks))

    def train(data, job):
        seen.extend((b[1:], [lane[1:] for lane in b.lanes]) for b in job)
        return [np.array([made_up(lane, b.splits[0]) for lane in b.lanes]) for b in job]

    def floor(data, job):
        return made_up(Lane(Activation.parse("x"), "", job.split.draw), job.split)

    monkeypatch.setattr(worker_tasks, "train_batches", train)
    monkeypatch.setattr(
        worker_tasks, "describe_device", lambda *_: Setup("cpu", 1, 0.001, False, None)
    )
    monkeypatch.setattr(entrants, "floor_scores", floor)

    def of(function, *arguments, **options):
        seen.clear()
        return function(*arguments, **options).to_json(), list(seen)

    return of


def test_each_option_changes_the_trainings_or_is_refused(trainings):
    assert {*CHANGES, "workers", "scheduler"} == OF_TRAINING | OF_SEARCHING | OF_TESTING
    for name, value in CHANGES.items():
        data = IMAGES if name == "pooling" else TABLE
        usual = {"population": 12, "generations": 3, "protocol": "fair"}
        usual.pop(name.removeprefix("fair_"), None)
        usual |= (
            {"protocol": "original"} if name in ("schedule", "retraining", "leaky_slope") else {}
        )
        changed = usual | {name: value}
        assert trainings(evolve, data, **usual) != trainings(evolve, data, **changed), name
        if name == "protocol":
            assert trainings(score, "x", data)[0] != trainings(score, "x", data, protocol=value)[0]
        elif name in OF_TRAINING:
            assert trainings(score, "x", data) != trainings(score, "x", data, **{name: value}), name
        else:
            with pytest.raises(ValueError, match=f"no use for the option '{name}'"):
                score("x", data, **{name: value})
    for name in ActivationSearch.model_fields.keys() - OF_TRAINING - OF_SEARCHING - OF_TESTING:
        with pytest.raises(ValueError, match=f"no use for the option '{name}'"):
            evolve(TABLE, **{name: 1})


def model_of(outputs=1, ending=None, optimizer=None, loss="binary_crossentropy"):
    def builder(input_shape, _, activation):
        layers = [keras.layers.Dense(4), activation(), keras.layers.Dense(outputs, ending)]
        model = keras.Sequential([keras.Input(input_shape), *layers])
        if optimizer:
            model.compile(optimizer, loss)
        return model

    return builder


def test_resamples_gives_the_mean_of_as_many_keras_fits():
    builder, options = model_of(ending="sigmoid"), {"epochs": 3, "learning_rate": 0.01}
    table = score("tanh", TABLE, exact=True, builder=builder, resamples=2, **options)

    study = Study(
        ActivationSearch(dataset="spambase", protocol="original", **options),
        Workers(1),
        TABLE,
        builder,
    )
    trainer, areas = batches._trainer(TABLE, study.network, (False, False)), []
    for split, seed in study.development(1, range(2)):
        train, held, _ = split.rows(TABLE)
        x, y = fit_scaler(TABLE, train, split.scaling)(TABLE.features), TABLE.target
        model = builder((3,), 1, lambda: keras.layers.Activation("tanh"))
        lane = Trial(candidate_of("tanh", "glorot_uniform"), split, 3, seed).lane()
        model.set_weights(
            list(map(np.reshape, trainer.starting_point(lane)[0], trainer.shapes, strict=True))
        )
        model.compile(keras.optimizers.Adam(0.01), "binary_crossentropy")
        shuffler = np.random.default_rng([seed, 1])
        for order in (shuffler.permutation(train) for _ in range(3)):
            model.fit(x[order], y[order], shuffle=False, verbose=0)
        areas.append(roc_auc_score(y[held], model(x[held])))
    assert areas[0] != areas[1] and table.fitness[0] == pytest.approx(np.mean(areas))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metric": "r2"}, "does not suit binary data; choose from accuracy"),
        ({"initializer": "he"}, "he_normal"),
        ({"initializers": ["he_normal"]}, "takes one `initializer`"),
        ({"candidates": ["x"]}, "first argument"),
        ({"layer": [3]}, "layers"),
        ({"epochs": 0}, "epochs"),
        ({"protocol": "both"}, "one protocol"),
        ({"layers": [4096] * 30}, "weights"),
        ({"pooling": "average"}, "'pooling' would have no effect"),
        ({"data": IMAGES, "scaling": "standard"}, "'scaling' would have no effect"),
        ({"data": (X, X[:, 0]), "class_weights": "balanced"}, "has no classes"),
        ({"data": replace(TABLE, test_rows=np.arange(9)), "test_fraction": 0.1}, "official test"),
        ({"builder": model_of(), "dropout": 0.1}, "'dropout' would have no effect: the builder"),
        ({"builder": model_of(), "l2": 0}, "'l2' would have no effect"),
        ({"builder": model_of(), "layers": [3]}, "'layers' would have no effect"),
        ({"builder": model_of(optimizer="sgd", loss="hinge")}, "a loss that would not be used"),
        ({"builder": model_of(optimizer=keras.optimizers.SGD(DECAY))}, "has a schedule"),
        ({"builder": lambda: None}, "The builder failed when called with the input shape"),
        ({"metric": "f2"}, "metric 'f2'"),
        ({"data": (X, X[:, 0]), "metric": "f1_macro"}, "'f1_macro' does not suit"),
        ({"builder": model_of(3)}, "end in one unit"),
        ({"builder": model_of(ending="relu")}, "must end in logits"),
        ({"builder": model_of(ending=lambda x: x * 0 + 1)}, "must end in logits"),
        ({"data": (X, X[:, 0]), "builder": model_of(ending="sigmoid")}, "end in a linear layer"),
        ({"builder": lambda *_: None}, "must return a Keras model"),
        ({"builder": lambda *_: keras.Sequential([keras.layers.Dense(1)])}, "no activation"),
    ],
)
def test_score_refuses(options, cause):
    with pytest.raises(ValueError, match=cause):
        score(["x"], **{"data": TABLE} | options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"first_depths": [6, 4]}, "first_depths must rise"),
        ({"protocol": "original", "resamples": 3}, "belongs to the fair protocol"),
        ({"schedule": "shrinking"}, "belongs to the original protocol"),
        ({"epochs": 5, "steps": 9}, "epochs replaces it"),
        ({"primitives": ["2"]}, "must depend on x"),
        ({"primitives": ["x + beta"]}, "'beta' is unknown"),
        ({"model": "mynet.py:build"}, "as `builder`"),
        ({"population": 8, "fair_population": 9}, "fair_population replaces it"),
        ({"primitives": ["sin"], "leaky_slope": 0.1}, "not a primitive"),
    ],
)
def test_evolve_refuses(options, cause):
    with pytest.raises(ValueError, match=cause):
        evolve(TABLE, **options)
