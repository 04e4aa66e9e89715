"""The summary of an activation search: each method's test scores against the best standard."""

from collections.abc import Mapping

import pandas as pd

from helpers.statistics import holm, nadeau_bengio

BEST_STANDARD = "best standard"


def summarize(
    finals: pd.DataFrame, metrics: list[str], decisive: Mapping[str, str], test_to_train: float
) -> pd.DataFrame:
    """Mean scores of the runs that did not diverge, and each method's gain with its interval.

    The gain is in the protocol's `decisive` metric, over the standard activation that each
    repeat chose on development rows. Repeats are the samples. With an official test set, which
    `test_to_train` = 0 stands for, seeds are. The p-values are Holm's, within a protocol.
    """
    best = finals[(finals.group == "standard") & finals.chosen].assign(method=BEST_STANDARD)
    units = ["search"] if test_to_train else ["search", "run"]
    tables = []
    for protocol, runs in pd.concat([finals, best]).groupby("protocol", sort=False):
        by_method = runs.groupby("method", sort=False)
        table = by_method[metrics].mean().assign(diverged=by_method.diverged.sum())
        scores = runs.pivot_table(decisive[str(protocol)], units, "method", dropna=False)
        scores = scores.reindex(columns=[*table.index])
        rivals = table.index[~by_method.group.first().isin(["standard", "floor"])]
        table[["gain", "gain_low", "gain_high", "p_value"]] = float("nan")
        for method in rivals:
            gains = (scores[method] - scores[BEST_STANDARD]).dropna()
            if len(gains):
                gain, p_value = nadeau_bengio(gains, test_to_train)
                table.loc[method, "gain":] = gain.value, gain.low, gain.high, p_value
        table.loc[rivals, "p_value"] = holm(table.p_value[rivals])
        table.insert(0, "protocol", protocol)
        tables.append(table.reset_index())
    return pd.concat(tables, ignore_index=True)
