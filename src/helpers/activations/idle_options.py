"""Which parameters can have no effect, so that none is taken and then silently ignored."""

from dataclasses import fields

from helpers.activations.parameters import ActivationSearch
from helpers.activations.search.genome import Breeding
from helpers.activations.study import Study

_SIZES = ("searches", "population", "generations")
_FAIR = {
    "resamples",
    "short_share",
    "promoted_share",
    "rerank_runs",
    *(f"fair_{n}" for n in _SIZES),
}
OF_TRAINING = {
    *("layers", "l2", "dropout", "pooling", "class_weights", "scaling", "learning_rate"),
    *("batch_size", "epochs", "metric", "protocol", "search_rows", "resamples"),
    *("test_fraction", "development_fraction", "seed", "workers", "scheduler"),
}
OF_SEARCHING = {*_SIZES, *_FAIR, "schedule", "finalists", "retraining"}
OF_SEARCHING |= {field.name for field in fields(Breeding)}
OF_SEARCHING &= set(ActivationSearch.model_fields)


def idle_options(study: Study) -> dict[str, str]:
    """The parameters that this data, network and protocol leave unused, each with the reason."""
    p, data = study.settings, study.dataset
    images, only_fair = data.features.ndim > 2, study.protocols == ["fair"]
    weighted_numbers = data.task == "regression" and p.class_weights == "balanced"
    cases = [
        (not images, {"pooling"}, "only images are pooled"),
        (images, {"scaling"}, "images of bytes are divided by 255, and others are unchanged"),
        (study.network.builder, {"layers", "l2", "dropout", "pooling"}, "the builder sets that"),
        (weighted_numbers, {"class_weights"}, "a numeric target has no classes"),
        (data.test_rows is not None, {"test_fraction"}, "the data has an official test set"),
        ("fair" not in study.protocols, _FAIR, "it belongs to the fair protocol"),
        (only_fair and p.retraining == "redrawn", {"retraining"}, "a fair search keeps its scores"),
        (not p.checkpoint, {"patience"}, "no checkpoint is kept"),
        (only_fair and p.schedule == "shrinking", {"schedule"}, "a fair search never shrinks"),
        *((only_fair and getattr(p, f"fair_{n}"), {n}, f"fair_{n} replaces it") for n in _SIZES),
        ("leaky_relu" not in p.primitives, {"leaky_slope"}, "leaky_relu is not a primitive"),
        (p.scheduler, {"workers"}, "the scheduler's workers are used"),
    ]
    return {name: reason for applies, names, reason in cases if applies for name in names}
