"""Claims B6 to B8, on FlipFlop, the travelling salesman problem and FourPeaks."""

from collections.abc import Callable

import numpy as np

from helpers.report.claims import ClaimTest, Finding, Part, Verdict, all_of, exceeds, on_run
from helpers.report.shown import ShownRun
from helpers.statistics import bootstrap_interval, difference_interval, robust_mean
from helpers.text import listing, number

from .contest import Contest

ALGORITHMS = {"hill_climbing", "annealing", "genetic", "mimic"}
ORDER_RULE = (
    "Best and worst hold if Mann-Whitney tests with Holm's correction separate the algorithm from "
    "each of the other three at the 5% level, and fail if they put any on the wrong side."
)
FROZEN = 0.1
COOLING_RULE = (
    f"Of the factors that cool to {FROZEN} within the run, the slowest must end above the fastest "
    "by a 95% interval."
)
MATCH_RULE = (
    "must be no more than 1% of the optimum below each rival's final mean, by 95% intervals."
)


def _is_the_reported(problem: str, size: int, threshold: int | None = None) -> Callable:
    def obstacle(run: ShownRun) -> str | None:
        facts, given = run.info["problem"], run.parameters
        if (given["problem"], facts["size"], facts["threshold"]) != (problem, size, threshold):
            return "This run is of another problem than the report's."
        if not set(given["algorithms"]) >= ALGORITHMS:
            return "This run leaves out one of the report's algorithms."
        return None

    return obstacle


def _place(contest: Contest, method: str, best: bool) -> Part:
    rivals = contest.rivals(method)
    others = listing(f"{number(contest.typical(other))} for {other}" for other in rivals)
    figures = f"{robust_mean(contest.finals[method])} against {others}"
    verdict = contest.is_best(method) if best else contest.is_worst(method)
    return verdict, f"{method} is {'best' if best else 'worst'}: {figures}."


def _in_brief(contest: Contest, method: str) -> str:
    rival = contest.rivals(method)[0]
    ours, theirs = (robust_mean(contest.finals[name]) for name in (method, rival))
    return f"{method} {ours}; best rival {rival} {theirs}."


def _slower_cooling(contest: Contest) -> Part:
    ends = contest.cooled(FROZEN) if contest.run.has("cooling", contest.protocol) else {}
    if len(ends) < 2:
        return Verdict.INCONCLUSIVE, "Fewer than two cooling factors had time to cool."
    slow, fast = max(ends), min(ends)
    gain = difference_interval(ends[slow], ends[fast])
    text = f"Slower cooling ends higher: a factor of {slow:g} gains {gain:z.1f} over {fast:g}."
    return exceeds(gain), text


def _mimic_is_slow(contest: Contest) -> Part:
    runs = contest.runs
    seconds = runs["run_seconds"] / (runs["evaluations"] if contest.fair else 1)
    rival = seconds.groupby(runs["method"]).median()[contest.rivals("MIMIC")].idxmax()
    ratio = bootstrap_interval(
        *(seconds[runs["method"] == method] for method in ("MIMIC", rival)),
        statistic=lambda a, b, axis: np.median(a, axis) / np.median(b, axis),
    )
    unit = "an evaluation" if contest.fair else "a run"
    text = (
        f"MIMIC is far slower: {unit} takes {ratio} times as long as for {rival}, the next slowest."
    )
    return exceeds(ratio, 10), text


def _flipflop(run: ShownRun, protocol: str) -> Finding:
    contest = Contest(run, protocol)
    parts = [_place(contest, "SA", best=True), _place(contest, "GA", best=False)]
    parts += [_slower_cooling(contest), _mimic_is_slow(contest)]
    brief = f"{_in_brief(contest, 'SA')} Last: {contest.rivals('')[-1]}."
    if not contest.fair:
        brief += f" At the lengths of ABAGAIL's examples, {contest.example_leader} leads."
    return brief, parts


def _tsp(run: ShownRun, protocol: str) -> Finding:
    contest = Contest(run, protocol)
    parts = [_place(contest, "GA", best=True), _place(contest, "MIMIC", best=False)]
    return f"Length: {_in_brief(contest, 'GA')} Last: {contest.rivals('')[-1]}.", parts


def _four_peaks(run: ShownRun, protocol: str) -> Finding:
    contest = Contest(run, protocol)
    tenth, rivals = contest.limit // 10, contest.rivals("MIMIC")
    early = contest.curves("MIMIC", contest.column)[tenth]
    leads = {rival: difference_interval(early, contest.finals[rival]) for rival in rivals}
    closest = min(rivals, key=lambda rival: leads[rival].value)
    matches = (
        all_of(exceeds(lead, -0.01 * contest.facts["optimum"]) for lead in leads.values()),
        f"MIMIC needs a tenth: its mean after {tenth:,} {contest.cost}, less that of {closest} "
        f"after {contest.limit:,}, is {leads[closest]:z.1f}.",
    )
    brief = _in_brief(contest, "MIMIC")
    if not contest.fair:
        brief += f" At a tenth, MIMIC has {number(early.mean())}. {tenth_by_length(contest)}"
    return brief, [_place(contest, "MIMIC", best=True), matches]


def tenth_by_length(contest: Contest) -> str:
    """A sentence on the lengths of run at which MIMIC's mean needs a tenth of the iterations."""
    means = {method: contest.curves(method, contest.column).mean() for method in contest.methods}
    mimic = means.pop("MIMIC")
    lengths = [n for n in sorted({5000, 10_000, contest.limit}) if {n, n // 10} <= {*mimic.index}]
    enough = [n for n in lengths if all(mimic[n // 10] >= mean[n] for mean in means.values())]
    if len(enough) in (0, len(lengths)):
        return f"A tenth is {'enough' if enough else 'too few'} at each length tried."
    yes = listing((f"{n:,}" for n in enough), "or")
    no = listing((f"{n:,}" for n in lengths if n not in enough), "or")
    return f"A tenth is enough, on average, if runs end at {yes} iterations, but not at {no}."


def _needs(iterations: int) -> dict[str, dict[str, int]]:
    return {"original": {"iterations": iterations}, "fair": {"budget": 50_000}}


CLAIMS = [
    ClaimTest(
        "B6",
        "On FlipFlop, SA is best and GA worst, slower cooling ends higher, and MIMIC is far slower",
        "MIMIC takes about 20 s and the others about 0.5 s, at N = 200.",
        f"{ORDER_RULE} {COOLING_RULE} Time depends on the implementation, so MIMIC need only "
        "take 10 times as long as the next slowest: per run as it was run, and per evaluation "
        "in the fair protocol.",
        on_run("flipflop", _flipflop, _needs(2000), _is_the_reported("flipflop", 200)),
    ),
    ClaimTest(
        "B7",
        "On the travelling salesman problem, GA is best and MIMIC worst",
        "GA leads and MIMIC trails from 500 to 25,000 iterations.",
        ORDER_RULE,
        on_run("tsp", _tsp, _needs(25_000), _is_the_reported("tsp", 50)),
    ),
    ClaimTest(
        "B8",
        "On FourPeaks, MIMIC is best, and matches the others' best in a tenth of the iterations",
        "A tenth of the iterations, at N = 200 and T = 40.",
        {
            "original": f"{ORDER_RULE} MIMIC's mean at a tenth of the iterations {MATCH_RULE}",
            "fair": "The same, with evaluations in place of iterations.",
        },
        on_run("four_peaks", _four_peaks, _needs(2000), _is_the_reported("four_peaks", 200, 40)),
    ),
]
