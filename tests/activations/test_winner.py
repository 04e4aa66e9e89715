"""`winner.py` in plain Keras, against the trainer whose score it must repeat."""

import runpy
import subprocess
import sys
import warnings

import jax
import keras
import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from helpers.activations import vocabulary, winner
from helpers.activations.entrants import candidate_of
from helpers.activations.parameters import ActivationSearch
from helpers.activations.study import Study
from helpers.activations.training import batches
from helpers.activations.training.initializers import draw_kernel
from helpers.activations.training.trainer import Population
from helpers.activations.training.trials import Tuning, learned_parts
from helpers.datasets import Dataset, load_dataset
from helpers.runs import Workers

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame({"time": 1.7e9 + RNG.random(60), "size": RNG.normal(size=60), "a=b": 1.0})
TABLE = TABLE.assign(
    colour=RNG.choice(["red", "=x'\"\n#"], 60), size=TABLE["size"].mask(TABLE.index < 4)
)
OWN = """
import keras
from sizes import WIDTH

def build(shape, outputs, activation):
    layers = [keras.layers.Conv1D(WIDTH, 3, kernel_regularizer="l1"), activation()]
    layers += [keras.layers.Flatten(), keras.layers.Dense(outputs, "softmax")]
    model = keras.Sequential([keras.Input(shape), *layers])
    model.compile(keras.optimizers.Adagrad(weight_decay=0.1), "categorical_crossentropy")
    return model
"""
CASES = {
    "table": (TABLE, 5e8 + RNG.normal(size=60), "mish(2x)", True, {}),
    "labels": (
        RNG.normal(size=(60, 3)),
        RNG.choice(["no", "yes", "yes"], 60),
        "prelu(x)",
        False,
        {"class_weights": "balanced", "scaling": "minmax"},
    ),
    "images": (
        RNG.integers(256, size=(60, 16, 16, 1), dtype="u1"),
        np.arange(60) % 3,
        "tanh",
        False,
        {},
    ),
    "own": (
        RNG.normal(9, 3, (60, 8, 2)),
        np.eye(3)[np.arange(60) % 3],
        "sin(x)",
        True,
        {"model": "net.py:build"},
    ),
}


def exported(folder, data, candidate, **options):
    p = ActivationSearch(dataset="spambase", epochs=6, batch_size=64, **options)
    study = Study(p, Workers(1), data, p.load_builder(), stored=False)
    for name, text in winner.files(study, study.evaluator, candidate, "An answer.").items():
        assert "helpers" not in text
        (folder / name).write_text(text)
    return study


@pytest.mark.parametrize("case", CASES)
def test_from_the_same_weights_it_learns_what_the_trainer_does(case, tmp_path, monkeypatch):
    """One batch holds all the rows, so that their order does not matter."""
    x, y, formula, scaled, options = CASES[case]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.py").write_text(OWN)
    (tmp_path / "sizes.py").write_text("WIDTH = 4")
    data = Dataset.from_arrays(x, y)
    candidate = candidate_of(formula, "he_normal")._replace(tuning=Tuning(0.02, 0.01, scaled))
    study = exported(tmp_path, data, candidate, **options)
    (tmp_path / "net.py").unlink()
    (tmp_path / "sizes.py").unlink()

    trial = study.final_trial(candidate, 1, 1)
    rows, arrays, offset, spread = batches._prepare(data, trial.split, study.network.class_weights)
    trainer = batches._trainer(data, study.network, learned_parts(candidate))
    population = Population(trainer, [trial.lane()], arrays, 64, steps=6)
    start = zip(trainer.starting_point(trial.lane())[0], trainer.is_kernel, strict=True)
    kernels = iter([weights for weights, is_kernel in start if is_kernel])
    for _ in range(6):
        population.train_epoch(rows.train)
    [outputs] = next(population.outputs(rows.test)).astype(float)
    ends = {"binary": special.expit, "multiclass": lambda z: special.softmax(z, 1)}
    expected = ends.get(data.task, lambda z: z * spread + offset)(outputs)

    train = runpy.run_path("winner.py")["train"]
    with monkeypatch.context() as patch:
        usual = keras.initializers.get
        same = lambda shape: next(kernels).reshape(shape)  # noqa: E731
        patch.setattr(keras.initializers, "get", lambda n: same if n == "he_normal" else usual(n))
        pick = x.iloc if case == "table" else x
        model = train(pick[rows.train], y[rows.train])
    answers = model.predict(pick[rows.test], verbose=0)
    assert answers.std(0).max() > 2e-3
    np.testing.assert_allclose(answers, expected, rtol=0, atol=5e-4)


def test_it_needs_no_evobook_and_its_model_can_be_saved(tmp_path):
    x = np.random.default_rng(0).normal(size=(60, 2))
    candidate = candidate_of("sin(x)")._replace(tuning=Tuning(0.1, 1e-4, True))
    exported(tmp_path, Dataset.from_arrays(x, x[:, 0] > 0), candidate)
    script = """
import sys; sys.modules["helpers"] = None
import keras, numpy as np, winner
x = np.random.default_rng(0).normal(size=(60, 2))
model = winner.train(x, x[:, 0] > 0)
assert ((model.predict(x)[:, 0] > 0.5) == (x[:, 0] > 0)).mean() > 0.8
model.save("model.keras")
assert np.array_equal(keras.saving.load_model("model.keras").predict(x), model.predict(x))
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize("framework", ["jax", "torch"])
def test_the_other_frameworks_draw_each_initializer_and_have_the_settings(framework, tmp_path):
    torch = framework == "torch" and pytest.importorskip("torch", reason="PyTorch is not installed")
    x = np.random.default_rng(0).normal(size=(60, 2))
    for name in vocabulary.INITIALIZERS:
        candidate = candidate_of("mish(x)", name)._replace(tuning=Tuning(0.1, 1e-4, True))
        exported(tmp_path, Dataset.from_arrays(x, x[:, 0]), candidate)
        module = runpy.run_path(tmp_path / f"winner_{framework}.py")
        assert {"learning_rate": 0.1, "l2": 1e-4, "epochs": 6}.items() <= module["SETTINGS"].items()
        if torch:
            torch.manual_seed(0)
            module["initialize"](layer := torch.nn.Linear(200, 50))
            drawn = layer.weight.detach().numpy()
            values = module["Activation"]()(torch.tensor(x)).detach()
        else:
            drawn, values = module["draw_kernel"](jax.random.key(0), (200, 50)), module["layer"](x)
        ours = draw_kernel(name, (200, 50), np.random.default_rng(0))
        assert stats.ks_2samp(np.ravel(drawn), ours.ravel()).pvalue > 0.001, name
        np.testing.assert_allclose(values, candidate.activation(x), atol=1e-5)


def test_a_table_may_spell_its_numbers_and_gaps_as_the_search_read_them(tmp_path):
    table = pd.DataFrame({"price": [f"${n}.50" for n in range(59)] + ["?"], "share": "20%"})
    data = Dataset.from_arrays(table, np.arange(60) % 2)
    exported(tmp_path, data, candidate_of("relu")._replace(tuning=Tuning(0.1, 0)))
    features = runpy.run_path(tmp_path / "winner.py")["features"]
    np.testing.assert_allclose(features(table), data.features)
    with pytest.raises(ValueError, match="'price' holds '1,5'"):
        features(table.assign(price="1,5"))


@pytest.mark.parametrize(
    ("row", "separator"),
    [('"${},172.84",{}.5,{},"{},000"', ","), ("{}.172,84 €;{},5;{};{}.000", ";")],
)
def test_a_file_read_as_text_gives_what_the_search_saw(row, separator, tmp_path):
    regions = ["NA", "EU", "None", ""]
    rows = [row.format(1 + n % 7, n % 5, regions[n % 4], 1 + n % 29) for n in range(60)]
    path = tmp_path / "table.csv"
    path.write_text("\n".join([separator.join(["price", "size", "region", "load"]), *rows]))
    data = load_dataset(path, "load", categorical=["region"])
    exported(tmp_path, data, candidate_of("relu")._replace(tuning=Tuning(0.1, 0)))
    module = runpy.run_path(tmp_path / "winner.py")
    table = pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False)
    with warnings.catch_warnings(action="error"):
        np.testing.assert_allclose(module["features"](table), data.features)
    assert data.features[:2, 0] == pytest.approx([1172.84, 2172.84])
    mean, _ = module["train"](table, table["load"]).units
    assert mean == pytest.approx(1000 * np.mean(1 + np.arange(60) % 29))


def test_the_exports_name_a_builders_optimizer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.py").write_text(OWN)
    (tmp_path / "sizes.py").write_text("WIDTH = 4")
    x, y, *_, options = CASES["own"]
    candidate = candidate_of("relu")._replace(tuning=Tuning(0.1, 0.5))
    exported(tmp_path, Dataset.from_arrays(x, y), candidate, **options)
    optimizer = runpy.run_path("winner_jax.py")["SETTINGS"]["optimizer"]
    assert (optimizer["name"], optimizer["weight_decay"]) == ("Adagrad", 0.1)

    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    layer = torch.nn.Linear(2, 1)
    before = layer.weight.detach().clone()
    sgd, _ = runpy.run_path("winner_torch.py")["optimizer_and_schedule"](layer, 9, torch.optim.SGD)
    (0 * layer.weight.sum()).backward()
    sgd.step()
    torch.testing.assert_close(layer.weight.detach(), 0.9 * before)  # the penalty alone
