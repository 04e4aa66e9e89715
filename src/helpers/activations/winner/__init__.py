"""A recommendation as source files that need no evobook."""

import pprint
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from helpers.activations.expressions.source_code import definitions
from helpers.activations.study import Study
from helpers.activations.training.evaluator import Evaluator
from helpers.activations.training.trials import Candidate
from helpers.datasets.numbers import MISSING_AMONG_NUMBERS, PATTERNS
from helpers.runs.digests import value_digest
from helpers.runs.user_code import split_reference, with_local_imports

_FILES = {"winner.py": "keras", "winner_torch.py": "torch", "winner_jax.py": "jax"}
# Each initializer's distribution, and its variance in terms of a kernel's fans.
_VARIANCES = {"lecun": "1 / fan_in", "glorot": "2 / (fan_in + fan_out)", "he": "2 / fan_in"}
_DRAWS = {
    "random_normal": ("normal", "0.05**2"),
    "random_uniform": ("uniform", "0.05**2 / 3"),
    "truncated_normal": ("truncated", "(0.05 * 0.87962566) ** 2"),
    "variance_scaling": ("truncated", _VARIANCES["lecun"]),
    "orthogonal": ("orthogonal", ""),
    **{f"{name}_uniform": ("uniform", variance) for name, variance in _VARIANCES.items()},
    **{f"{name}_normal": ("truncated", variance) for name, variance in _VARIANCES.items()},
}


def files(study: Study, evaluator: Evaluator, candidate: Candidate, answer: str) -> dict[str, str]:
    """Each file's name and text, for a `candidate` in the network of that `evaluator`."""
    p, data, network, tuning = study.settings, study.dataset, evaluator.network, candidate.tuning
    own = bool(network.builder)
    settings = {
        "initializer": candidate.initializer,
        "learning_rate": tuning.learning_rate if tuning else evaluator.learning_rate,
        **({"optimizer": evaluator.setup.optimizer} if evaluator.setup.optimizer else {}),
        "decay": "cosine" if tuning else None,
        "l2": tuning.l2 if tuning else network.l2 * (not own),
        "epochs": study.final_epochs,
        "batch_size": network.batch_size,
        **({} if own else {"layers": list(network.layers), "dropout": network.dropout}),
        "scaling": "pixels" if data.has_images else p.scaling,
        "class_weights": network.class_weights if data.classes else "none",
    }
    facts = {
        "answer": answer,
        "settings": settings,
        "data": data,
        "gaps": MISSING_AMONG_NUMBERS,
        "patterns": PATTERNS,
        "candidate": candidate,
        "scaled": candidate.learns_scales,
        "network": network,
        "checkpoint": p.checkpoint and (p.development_fraction, p.patience or study.final_epochs),
        "sources": _sources(p.model) if own and p.model else None,
        "probabilities": evaluator.setup.gives_probabilities,
        # Keras finds a saved model's classes by name, so each winner needs names of its own.
        "token": value_digest(settings, candidate.formula, data.digest)[:12],
        "origin": _origin(data.features),
        "draw": _DRAWS[candidate.initializer],
    }
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["literal"] = lambda x: pprint.pformat(
        x, width=88, compact=True, sort_dicts=False
    )
    return {
        name: templates.get_template(f"{framework}.jinja").render(
            facts, function=definitions(candidate.activation, framework, "activation")
        )
        for name, framework in _FILES.items()
    }


def _sources(model: str) -> dict[str, Any]:
    """The builder's name, and the text of its file and of the modules beside it that it imports."""
    reference = split_reference(model)
    assert reference
    file, name = reference
    texts = {
        source.relative_to(file.parent).as_posix(): source.read_text("utf-8-sig")
        for source in with_local_imports(file)
    }
    return {"name": name, "files": texts}


def _origin(features: np.ndarray) -> list[float] | None:
    """What to take from columns that 32 bits would blur, such as times, before they are rounded."""
    if features.dtype != np.float64:
        return None
    return np.nanmedian(features.reshape(-1, features.shape[-1]), 0).tolist()
