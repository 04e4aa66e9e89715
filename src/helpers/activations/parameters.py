"""The parameters of the `activation_search` notebook."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from helpers.activations import paper, vocabulary
from helpers.activations.training.metric_names import METRICS
from helpers.datasets import TableParameters
from helpers.runs.names import unknown_name
from helpers.runs.user_code import split_reference, take_from_file, with_local_imports
from helpers.text import listing

if TYPE_CHECKING:
    Initializer = str
else:
    Initializer = Literal[vocabulary.INITIALIZERS]

SIZES = ("searches", "population", "generations")
FAIR_STEPS, FAIR_EPOCHS = 4000, 4  # the least of each in a training, unless `epochs` is given
_FAIR_DEFAULTS = {
    **{"searches": 1, "population": 48, "generations": 20, "epochs": None},
    "primitives": list(vocabulary.FAIR_PRIMITIVES),
    **{"crossover_rate": 0.15, "mutation_rate": 0.75, "elites": 8, "first_depths": [1, 2]},
    **{"l2": None, "class_weights": "none", "schedule": "constant", "checkpoint": False},
}
_FAIR_NETWORK = {"layers": [32, 32], "dropout": 0.0}  # for data that the study did not use
RANKING_METRICS = {"binary": "roc_auc", "multiclass": "mcc", "regression": "r2"}
OWN_METRICS = {name for names in METRICS.values() for name in names}
_PRIMITIVE_NAMES = vocabulary.UNARY + vocabulary.BINARY + vocabulary.FURTHER_PRIMITIVES
_TASKS = dict.fromkeys(["german_credit", "spambase", "nsl_kdd"], "binary") | {
    "cifar10": "multiclass"
}
Width = Annotated[int, Field(ge=1, le=4096)]
Strength = Annotated[float, Field(ge=0)]


def _field(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


def _by_data(description: str, **limits: Any) -> Any:
    return _field(None, f"{description} The default depends on the data set.", **limits)


def _by_protocol(description: str, name: str, **limits: Any) -> Any:
    original, fair = paper.OTHER_DATA[name], _FAIR_DEFAULTS[name]
    return _field(None, f"{description} By default {fair}; under `original`, {original}.", **limits)


class ActivationSearch(TableParameters):
    """Evolve activation functions for a data set, or score typed ones, and test the result."""

    task: Literal["auto", "classification", "regression"] = _field(
        "auto", "How to read a numeric target."
    )
    protocol: Literal["original", "fair", "both"] | None = _field(
        None, "By default `original` on the study's three data sets, and `fair` on any other."
    )
    candidates: list[str] = _field(
        [], "Formulas to score against the baselines, in place of a search.", max_length=200
    )

    seed_formulas: list[str] = _field(
        [], "Fair: formulas that the search starts from, beside the standard ones.", max_length=50
    )
    model: str | None = _field(None, "Your own Keras network, as `my_file.py:builder`.")

    searches: int | None = _by_protocol(
        "Independent repeats, each with its own split.", "searches", ge=1, le=100
    )
    population: int | None = _by_protocol("Members of a generation.", "population", ge=2, le=20_000)
    generations: int | None = _by_protocol(
        "Generations, the first included.", "generations", ge=1, le=10_000
    )
    epochs: int | None = _field(
        None,
        "Epochs of a full training during the search. By default enough for `steps`, and at least "
        f"{FAIR_EPOCHS}; under `original`, 50.",
        ge=1,
        le=10_000,
    )
    schedule: Literal["constant", "shrinking"] | None = _by_data(
        "Original: `shrinking` starts with a fifth of the epochs, and trades members for more."
    )
    search_rows: int | None = _field(
        None, "Search on a stratified sample of this many rows; by default, on all.", ge=10
    )
    metric: str | None = _field(
        None,
        "The fitness: `log_loss`, `mcc`, `balanced_f1`, `accuracy_plus_f1`, `negative_rmse` or the "
        "name of any scorer of scikit-learn. By default log loss for classes and `r2` for a "
        "number; under `original`, the study's.",
    )
    primitives: list[str] | None = _field(
        None,
        "What trees are made of: functions by name, `add`, `sub`, `mul`, `div`, `pow`, `neg`, and "
        f"formulas in x. By default {', '.join(vocabulary.FAIR_PRIMITIVES)}; under `original`, the "
        "study's 19.",
        min_length=1,
    )
    initializers: list[Initializer] = _field(
        list(vocabulary.INITIALIZERS), "The weight initializers to choose from.", min_length=1
    )
    steps: int = _field(
        FAIR_STEPS,
        "Fair: the least number of batches in a training, unless `epochs` is given.",
        ge=1,
        le=10**7,
    )
    learned_scales: bool = _field(
        True, "Fair: let an evolved function learn a and b in `a*f(b*x)`, in each layer."
    )
    crossover_rate: float | None = _by_protocol(
        "Chance that two parents cross.", "crossover_rate", ge=0, le=1
    )
    mutation_rate: float | None = _by_protocol(
        "Chance that a child's tree mutates.", "mutation_rate", ge=0, le=1
    )
    elites: int | None = _by_protocol("Best members that pass on unchanged.", "elites", ge=0)
    retraining: Literal["kept", "redrawn"] = _field(
        "kept",
        "Original: `redrawn` trains every child of a crossover or mutation from a new seed, even "
        "one whose function is unchanged. With `kept`, a function keeps its first score.",
    )
    first_depths: list[Annotated[int, Field(ge=1, le=8)]] | None = _by_protocol(
        "Least and greatest depth of a random tree.", "first_depths", min_length=2, max_length=2
    )
    max_depth: int = _field(10, "Greatest depth of any tree.", ge=1, le=12)
    leaky_slope: float = _field(0.2, "The slope of `leaky_relu` below zero.", ge=0, le=1)

    layers: list[Width] | None = _by_data("Hidden layers' widths.", min_length=1, max_length=32)
    l2: Strength | None = _field(
        None,
        "L2 penalty on every kernel; tuned unless you give it. Under `original` it acts on the "
        "hidden dense layers, and its default depends on the data set.",
    )
    dropout: float | None = _by_data("Dropout after each hidden dense layer.", ge=0, lt=1)
    class_weights: Literal["none", "balanced"] | None = _by_data("Weighting of the loss.")
    scaling: Literal["minmax", "standard", "none"] | None = _by_data("Scaling of the features.")
    learning_rate: float | None = _field(
        None,
        "The first learning rate; tuned unless you give it. Under `original` it stays constant, at "
        "0.001 or at that of your `model`'s optimizer.",
        gt=0,
    )
    batch_size: int = _field(32, "Rows in each step.", ge=1, le=65_536)
    pooling: Literal["max", "average"] = _field("max", "LeNet-5's pooling.")

    test_fraction: float = _field(
        1 / 3, "Share of rows kept for the test, if there is no official set.", gt=0, lt=1
    )
    development_fraction: float | None = _by_data(
        "Share of the other rows on which fitness is measured.", gt=0, lt=1
    )
    finalists: int = _field(3, "Winners that each search puts forward.", ge=1, le=50)
    final_runs: int = _field(10, "Seeds of each method on each test set.", ge=1, le=1000)
    final_epochs: int | None = _field(
        None, "Epochs of a final run: `epochs`, or twice that with `checkpoint`.", ge=1, le=20_000
    )
    final_rows: int | None = _field(
        None, "Make the final runs on a sample of this many rows; by default, on all.", ge=10
    )
    checkpoint: bool | None = _by_data(
        "Original: test a final run's best epoch on development rows."
    )
    patience: int | None = _field(
        None, "With `checkpoint`, end a run after this many epochs without a better one.", ge=1
    )

    resamples: int = _field(
        1, "Fair: development splits that a generation's fitness is averaged over.", ge=1, le=100
    )
    short_share: float = _field(0.2, "A short training's share of `epochs`.", gt=0, le=1)
    promoted_share: float = _field(
        0.25, "Fair: the share of a generation that goes on to full training.", gt=0, le=1
    )
    rerank_runs: int = _field(
        6, "Fair: fresh splits and seeds on which the finalists are ranked again.", ge=1, le=1000
    )
    fair_searches: int | None = _field(None, "Fair: replaces `searches`.", ge=1, le=100)
    fair_population: int | None = _field(None, "Fair: replaces `population`.", ge=2, le=20_000)
    fair_generations: int | None = _field(None, "Fair: replaces `generations`.", ge=1, le=10_000)

    controls: bool = _field(
        True, "Original: also run random search, fixed operators, drift and the rank checks."
    )
    control_generations: int | None = _field(
        None, "End the control searches here, and compare them with evolution as it then was.", ge=1
    )
    drift_runs: int = _field(
        10, "Original: searches under each kind of random fitness.", ge=1, le=1000
    )
    fidelity_trees: int = _field(
        12, "Original: random and evolved candidates in the rank checks.", ge=2, le=1000
    )
    calibration_l2: list[Strength] = _field(
        [], "L2 strengths under which to measure ReLU, with and without class weights."
    )
    transfer_to: list[Literal["german_credit", "nsl_kdd", "cifar10"]] = _field(
        [], "Original: the study's data sets on which to test the winners as well."
    )
    transfer_runs: int = _field(3, "Seeds of each winner on those.", ge=1, le=1000)
    transfer_epochs: int = _field(
        10, "Epochs on the two large ones; German Credit always gets 50.", ge=1, le=10_000
    )

    @field_validator("candidates", "seed_formulas", "primitives")
    @classmethod
    def _readable(cls, texts: list[str] | None, info: ValidationInfo) -> list[str] | None:
        names = _PRIMITIVE_NAMES if info.field_name == "primitives" else ()
        for text in (text for text in texts or () if text not in names):
            from helpers.activations.expressions.parser import parse  # slow, and rarely needed

            if parse(text).op == "number" and names:
                raise ValueError(f"a primitive must depend on x, and {text!r} does not")
        return texts

    @field_validator("metric")
    @classmethod
    def _known(cls, metric: str | None) -> str | None:
        if metric is None or metric.strip().lower() in ("", "none"):
            return None
        metric = {"log_loss": "neg_log_loss"}.get(metric, metric)
        if metric not in OWN_METRICS:
            from sklearn.metrics import get_scorer_names

            if metric not in get_scorer_names():
                raise unknown_name("metric", metric, sorted({*OWN_METRICS, *get_scorer_names()}))
        return metric

    @field_validator("model")
    @classmethod
    def _is_a_function_in_a_file(cls, model: str | None) -> str | None:
        if model is None or model.strip().lower() in ("", "none"):
            return None
        if not split_reference(model):
            raise ValueError("give a file and the function in it, as in mynet.py:build")
        return model

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for protocol in self.protocols:
            least, greatest = depths = self.under(protocol).first_depths or []
            if not least <= greatest <= self.max_depth:
                raise ValueError(
                    f"first_depths must rise and stay within max_depth ({self.max_depth}), "
                    f"but are {depths}"
                )
        return self

    @property
    def protocols(self) -> list[str]:
        protocol = self.protocol or paper.SETTINGS.get(self.dataset, paper.OTHER_DATA)["protocol"]
        return ["original", "fair"] if protocol == "both" else [str(protocol)]

    def under(self, protocol: str) -> Self:
        """These parameters for one protocol, with its defaults for this data set filled in."""
        defaults, own = paper.SETTINGS.get(self.dataset, paper.OTHER_DATA), {}
        if protocol == "fair":
            network = {} if self.dataset in paper.SETTINGS else _FAIR_NETWORK
            defaults = defaults | _FAIR_DEFAULTS | network
            own = {name: size for name in SIZES if (size := getattr(self, f"fair_{name}"))}
            own |= {"checkpoint": False}
        unset = {name: value for name, value in defaults.items() if getattr(self, name) is None}
        return self.model_copy(update=unset | own | {"protocol": protocol})

    def metric_for(self, task: str) -> str:
        """The fitness, once these parameters are `under` a protocol."""
        weighted = self.class_weights == "balanced"
        if self.protocol == "fair":
            # Class weights bend a network's probabilities on purpose, which log loss would punish.
            usual = RANKING_METRICS[task] if weighted or task == "regression" else "neg_log_loss"
        else:
            usual = paper.FITNESS.get(self.dataset, "r2" if task == "regression" else "accuracy")
            # Under a balanced loss, plain F1 rewards a network that learns nothing and says "yes".
            usual = "balanced_f1" if usual == "f1" and weighted else usual
        return self.metric or usual

    def input_files(self) -> list[Path]:
        reference = split_reference(self.model or "")
        return (with_local_imports(reference[0]) if reference else []) + super().input_files()

    def load_builder(self) -> Any:
        """The function that `model` names, if it names one."""
        reference = split_reference(self.model or "")
        return take_from_file(*reference) if reference else None

    def in_effect(self) -> dict[str, Any]:
        # A file's task is unknown until it is read, so each metric that it may have is named.
        tasks = [_TASKS[self.dataset]] if self.dataset in _TASKS else list(METRICS)
        each = [self.under(protocol) for protocol in self.protocols]
        metrics = [listing(dict.fromkeys(map(own.metric_for, tasks)), "or") for own in each]
        first, fair = each[0], self.under("fair")
        tuned = "tuned" if first.protocol == "fair" else None
        length = first.epochs and first.epochs * (2 if first.checkpoint else 1)
        unset = {
            **dict.fromkeys(["search_rows", "final_rows"], "all"),
            **dict.fromkeys(["patience", "control_generations"], "no limit"),
            **{f"fair_{name}": getattr(fair, name) for name in SIZES},
            "learning_rate": tuned or ("the model's" if self.model else 0.001),
            "l2": tuned,
            "epochs": f"enough for {self.steps:,} steps",
            "final_epochs": length or "as epochs",
            "model": "evobook's",
        }
        values = {name: unset.get(name) if x is None else x for name, x in first.settings().items()}
        named = {"protocol": self.protocol or first.protocol}
        return values | named | {"metric": "; ".join(dict.fromkeys(metrics))}
