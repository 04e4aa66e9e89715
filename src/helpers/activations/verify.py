"""Train a sample of a stored run's networks again, and compare."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from helpers.activations.expression import Activation
from helpers.activations.parameters import ActivationSearch
from helpers.activations.study import Study
from helpers.activations.trials import Candidate, Trial
from helpers.runs import RunFolder, Workers
from helpers.runs.provenance import provenance

_LARGE = 20_000  # rows, from which one training takes minutes
_LEAST_TOLERANCE = 1e-6


def verify(folder: RunFolder) -> pd.DataFrame:
    """Fitness values and test scores, stored and recomputed without the cache.

    On the same processor and libraries they must be equal. Elsewhere rounding differs, and over
    many steps that can grow as large as a change of seed; the tolerance is then three standard
    deviations of the difference between two seeds.
    """
    with Workers() as workers:
        study = Study(ActivationSearch.checked(folder.parameters), workers, stored=False)
        if folder.info["data"] != {study.dataset.name: study.dataset.digest}:
            raise ValueError(f"The data in {study.settings.dataset} is not what this run used.")
        protocol = study.protocols[0]
        metric = study.metric(protocol)
        finals = folder.table("finals").query("protocol == @protocol and group != 'floor'")
        checks = list(_checks(study, finals[(finals.search == 1) & ~finals.diverged], metric))
        trials = [trial for _, _, own in checks for trial in own]
        values = iter(study.evaluator.fitness(trials, metric, "training again"))
    table = pd.DataFrame(
        [(name, stored, np.mean([next(values) for _ in own])) for name, stored, own in checks],
        columns=["check", "stored", "recomputed"],
    )
    deviation = np.sqrt(finals.groupby(["search", "method"])[metric].var().mean())
    alike = study.evaluator.device == "cpu" and _same_machine(folder, study)
    table["tolerance"] = np.fmax(0 if alike else 3 * np.sqrt(2) * deviation, _LEAST_TOLERANCE)
    return table.assign(agrees=(table.stored - table.recomputed).abs() <= table.tolerance)


def _same_machine(folder: RunFolder, study: Study) -> bool:
    here = provenance() | study.facts()
    facts = ("device", "hardware", "vector_instructions", "versions")
    return all(folder.info[fact] == here[fact] for fact in facts)


def _checks(
    study: Study, finals: pd.DataFrame, metric: str
) -> Iterator[tuple[str, float, list[Trial]]]:
    sample = finals[finals.group.isin(["evolved", "typed"]) | (finals.method == "ReLU (tuned)")]
    for row in (
        sample.drop_duplicates("method")
        .tail(2 if len(study.dataset) > _LARGE else 4)
        .to_dict("records")
    ):
        candidate = Candidate(Activation.parse(row["formula"]), row["initializer"])
        fair = row["protocol"] == "fair"
        draws = study.rerank_draws() if fair else study.search_draws("original")
        exact = fair or row["group"] != "evolved"
        epochs = study.settings.epochs
        trials = [
            Trial(candidate, split, epochs, seed, exact)
            for split, seed in study.development(1, draws)
        ]
        yield f"{row['method']}: fitness", row["fitness"], trials
        final = study.final_trial(candidate, row["protocol"], 1, row["run"])
        yield f"{row['method']}: test {metric}, run {row['run']}", row[metric], [final]
