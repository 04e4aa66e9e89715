"""Experiments that the study lacked, and that decide what its results mean."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd

from helpers.activations import paper
from helpers.activations.entrants import Entrant
from helpers.activations.expressions.expression import Expression, X
from helpers.activations.finals import final_runs
from helpers.activations.parameters import BREEDING, ActivationSearch
from helpers.activations.search.arms import EvolvedSearch, identity
from helpers.activations.search.evolution import SHARE_COLUMNS, Evolution
from helpers.activations.search.genome import Breeder
from helpers.activations.seeds import seed_of, seeded_random
from helpers.activations.study import Study
from helpers.activations.training.trials import Candidate, Trial

RELU = Candidate(Expression("relu", X))


def drift_shares(study: Study) -> pd.DataFrame:
    """Gene shares when fitness is random, and so says nothing about a function.

    Under "drift" it is drawn afresh in each generation. Under "noise" each candidate keeps its
    number, as in a real search, which rewards an operator that leaves a lucky tree unchanged.
    """
    breeding = ActivationSearch(**study.settings.model_dump(include=BREEDING))
    sizes = [stage.population for stage in study.schedule("original")]
    runs = [(arm, n + 1) for arm in ("drift", "noise") for n in range(study.settings.drift_runs)]
    jobs = [(breeding, sizes, arm, study.seed(arm, number)) for arm, number in runs]
    tables = study.workers.map(_drift, jobs, description="drift", cache=study.evaluator.cache)
    return pd.concat(
        table.assign(protocol="original", search=number, arm=arm)
        for table, (arm, number) in zip(tables, runs, strict=True)
    )


def _drift(_: None, job: tuple[ActivationSearch, list[int], str, int]) -> pd.DataFrame:
    settings, sizes, arm, seed = job
    evolution, rng = Evolution(Breeder(settings), seed), np.random.default_rng(seed)
    shares: list[tuple[int, str, str, float]] = []
    for size in sizes:
        members = evolution.advance(size)
        kept = [seed_of(seed, m.tree.activation.formula, m.initializer) for m in members]
        evolution.select_by(kept if arm == "noise" else rng.random(size).tolist())
        shares += evolution.shares()
    return pd.DataFrame(shares, columns=SHARE_COLUMNS)


def fidelity(study: Study, search: EvolvedSearch) -> pd.DataFrame:
    """Candidates' fitness as `search` measures it, and with one thing changed.

    The candidates are random ones, and distinct members of the search's last generation.
    """
    count = study.settings.fidelity_trees
    members = list({identity(m.candidate): m.candidate for m in search.evolution.members}.values())
    with seeded_random(study.seed("fidelity")):
        candidates = [search.evolution.breeder.random_genome().candidate for _ in range(count)]
        candidates += random.sample(members, min(count, len(members)))
    [(split, seed)] = search.splits
    usual = Trial(RELU, split, study.settings.epochs, seed)
    versions = {
        "table": usual,
        "short": usual._replace(epochs=study.short_epochs),
        "other_seed": usual._replace(seed=study.seed("other seed")),
        "exact": usual._replace(exact=True),
    }
    table = pd.DataFrame([{"formula": c.formula, "initializer": c.initializer} for c in candidates])
    table["kind"] = np.where(table.index < count, "random", "evolved")
    for name, version in versions.items():
        trials = [version._replace(candidate=candidate) for candidate in candidates]
        table[name] = study.evaluator.fitness(trials, study.metric("original"), "rank checks")
    return table


def transfer(study: Study, entrants: list[Entrant], dataset: str) -> pd.DataFrame:
    """Each search's winner, and ReLU, on another of the study's data sets and its network."""
    p = study.settings
    epochs = p.transfer_epochs if paper.SETTINGS[dataset]["checkpoint"] else 50
    there = ActivationSearch(
        dataset=dataset,
        seed=p.seed,
        workers=p.workers,
        scheduler=p.scheduler,
        out=None,
        final_runs=p.transfer_runs,
        final_epochs=epochs,
        final_rows=p.final_rows,
    )
    winners = [e for e in entrants if e.group == "evolved" and e.chosen]
    moved = [e._replace(protocol="original", search=1) for e in winners]
    moved.append(Entrant("original", 1, "paper", "ReLU", RELU))
    table = final_runs(Study(there, study.workers, stored=study.stored), moved, f"on {dataset}")
    origins = [(e.protocol, e.search) for e in winners] + [("original", 0)]
    table[["protocol", "search"]] = [origin for origin in origins for _ in range(p.transfer_runs)]
    return table.assign(dataset=dataset, epochs=epochs).astype({"search": int})


def calibration(study: Study) -> pd.DataFrame:
    """ReLU's development scores under each L2 strength, and their distance from the study's."""
    metrics = [m for m in paper.REPORTED_METRICS if m in study.evaluator.metrics]
    trials = [
        Trial(RELU, split, study.settings.epochs, seed, exact=True)
        for split, seed in study.development(1, range(study.settings.final_runs))
    ]
    rows = []
    for l2 in study.settings.calibration_l2:
        for weights in ("none", "balanced"):
            evaluator = study.evaluator_of(replace(study.network, l2=l2, class_weights=weights))
            means = dict(zip(evaluator.metrics, evaluator.scores(trials).mean(0), strict=True))
            rows.append({"l2": l2, "class_weights": weights} | {m: means[m] for m in metrics})
    table = pd.DataFrame(rows)
    if study.settings.dataset in paper.TABLES:
        relu = paper.TABLES[study.settings.dataset][-1].means
        table["distance"] = np.linalg.norm(table[metrics[: len(relu)]] - relu, axis=1)
    return table
