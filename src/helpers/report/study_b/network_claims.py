"""Claims B1 to B5, on training a network's weights."""

import numpy as np
from scipy import stats

from helpers.report.claims import ClaimTest, Finding, Part, Verdict, all_of, exceeds, on_run, within
from helpers.report.shown import ShownRun
from helpers.statistics import SIGNIFICANCE, Estimate, difference_interval, holm, mean_interval
from helpers.text import listing, short_number

from .trainings import GRADIENTS, REPORTED, SEARCHES, Trainings

POINT = 0.01
ANNEALING_CELL, GENETIC_CELL = (1e9, 0.92), (0.1, 0.04, 0.04)
GRID_RULE = (
    "The reported cell is best if, by 95% intervals, no other is more than 1 point above it; it is "
    "not if some cell is, by a Welch test with Holm's correction."
)


def _obstacle(run: ShownRun) -> str | None:
    same = (run.parameters["dataset"], run.parameters["hidden"]) == ("spambase", [8, 8])
    return None if same else "This run is of another network or data set than the report's."


def _backpropagation(run: ShownRun, protocol: str) -> Finding:
    results = Trainings(run, protocol)
    scores = {column: mean_interval(results.final(GRADIENTS, column)) for column in REPORTED}
    train, test, area = scores.values()
    figures = f"train {train:.1%}, test {test:.1%}, ROC area {area:.3f}"
    reaches = all_of(exceeds(scores[name], value - 2 * POINT) for name, value in REPORTED.items())
    leads = {method: results.lead(GRADIENTS, method) for method in SEARCHES}
    over = listing(f"{lead * 100:z.1f} points over {method}" for method, lead in leads.items())
    matches = all_of(exceeds(lead, -POINT) for lead in leads.values())
    parts = [
        (reaches, f"It reaches the reported scores: {figures}."),
        (matches, f"It matches or beats the rest: its lead is {over}."),
    ]
    rival = min(leads, key=lambda method: leads[method].value)
    return f"Test {test:.1%}; best rival {rival} {results.final(rival).mean():.1%}.", parts


def _hill_climbing(run: ShownRun, protocol: str) -> Finding:
    results = Trainings(run, protocol)
    early, late = (mean_interval(results.curves("RHC")[count]) for count in (500, 10_000))
    seconds = results.curves("RHC", "elapsed_seconds").loc[:, 500:10_000]
    slope = mean_interval(np.polyfit(np.log(seconds.columns), np.log(seconds.T), 1)[0])
    parts = [
        (within(early, 0.5, 0.7), f"About 60% after 500 iterations: {early:.1%}."),
        (exceeds(late, 0.9), f"Over 90% after 10,000: {late:.1%}."),
        (within(slope, 0.8, 1.2), f"Time is linear: it grows as iterations to the {slope:.2f}."),
    ]
    return f"From {early.value:.1%} to {late:.1%}.", parts


def _best_cell(results: Trainings, name: str, settings: list[str], reported: tuple) -> Part:
    cells = results.cells(name, settings) if results.run.has(name) else {}
    ours = cells.pop(reported, None)
    if ours is None or not cells or len(ours) < 3:
        return Verdict.INCONCLUSIVE, "The grid lacks the reported cell, or has under 3 seeds."
    leads = {cell: difference_interval(scores, ours) for cell, scores in cells.items()}
    tests = [
        stats.ttest_ind(scores - POINT, ours, equal_var=False, alternative="greater").pvalue
        for scores in cells.values()
    ]
    verdict = Verdict.FAILS if holm(tests).min() < SIGNIFICANCE else Verdict.INCONCLUSIVE
    if all(lead.high <= POINT for lead in leads.values()):
        verdict = Verdict.HOLDS
    rival = max(leads, key=lambda cell: leads[cell].value)
    place = 1 + sum(lead.value > 0 for lead in leads.values())
    return verdict, (
        f"{_cell_name(reported)} is best: it is number {place} of {len(cells) + 1}, and the best "
        f"other cell, {_cell_name(rival)}, differs from it by {leads[rival] * 100:+z.1f} points, "
        f"before the correction for {len(cells)} comparisons."
    )


def _cell_name(cell: tuple) -> str:
    return f"({', '.join(map(short_number, cell))})"


def _annealing(run: ShownRun, protocol: str) -> Finding:
    results = Trainings(run, protocol)
    gap = difference_interval(results.final("SA"), results.final("RHC")) * 100
    parts = [(within(gap, -2, 2), f"SA performs like RHC: they differ by {gap:+z.1f} points.")]
    if not results.fair:
        settings = ["temperature", "cooling"]
        parts.insert(0, _best_cell(results, "annealing_grid", settings, ANNEALING_CELL))
    return f"SA less RHC: {gap:+z.1f} points.", parts


def _genetic(run: ShownRun, protocol: str) -> Finding:
    results = Trainings(run, protocol)

    def after_1000(methods: list[str], column: str) -> np.ndarray:
        return np.concatenate([results.curves(method, column)[1000] for method in methods])

    lead = 100 * difference_interval(
        after_1000(["GA"], "test_accuracy"), after_1000(["RHC", "SA"], "test_accuracy")
    )
    text = f"It leads RHC and SA by about 7 points at 1,000 {results.cost}: by {lead:+z.1f}."
    parts = [(within(lead, 3.5, 14), text)]
    if results.fair:
        return f"Lead at equal cost: {lead:+z.1f} points.", parts
    logs = difference_interval(
        *(np.log(after_1000(methods, "elapsed_seconds")) for methods in (["GA"], ["RHC", "SA"]))
    )
    cost = Estimate(*np.exp([logs.value, logs.low, logs.high]))
    grid: Part = Verdict.INCONCLUSIVE, "The grid's runs are shorter than 1,000 iterations."
    if run.parameters["genetic_grid_iterations"] >= 1000:
        grid = _best_cell(results, "genetic_grid", ["population", "mate", "mutate"], GENETIC_CELL)
    parts = [grid, *parts, (exceeds(cost, 25), f"It costs far more: {cost} times the time.")]
    return f"Lead {lead:+z.1f} points, at {cost.value:,.0f} times the time.", parts


def fall_from_peak(curves: np.ndarray) -> Estimate:
    """How far runs end below the peak, which for each run is located from the other runs.

    A noisy curve always ends below its own highest point, so that point cannot be the peak.
    """
    peaks = (curves.sum(axis=0) - curves).argmax(axis=1)
    return mean_interval(curves[np.arange(len(curves)), peaks] - curves[:, -1])


def _overfitting(run: ShownRun, protocol: str) -> Finding:
    fall = fall_from_peak(Trainings(run, protocol).curves("GA").to_numpy()) * 100
    text = f"Fall from the peak: {fall:z.1f} points."
    if fall.low == fall.high == 0:
        text = "No fall: the mean test accuracy is highest at the end."
    return text, [(exceeds(fall, 1), text)]


_LIKE_RULE = "SA is like RHC if the 95% interval of their difference lies within 2 points of zero."
_LEAD_RULE = (
    "The 95% interval of the lead must lie from 3.5 to 14 points, a factor of two around 7."
)

CLAIMS = [
    ClaimTest(
        "B1",
        "Backpropagation reaches 90% on Spambase, and matches or beats every search",
        "94.0% train, 90.2% test, ROC area 0.915.",
        "Each score's 95% interval must lie above the reported score less 2 points, which is "
        "the sampling error of 920 test rows. The interval of each lead, over seeds and test "
        "rows, must lie above -1 point.",
        on_run(
            "nn_weights",
            _backpropagation,
            {
                "original": {
                    "original_epochs": 100,
                    "iterations": 10_000,
                    "genetic_iterations": 1000,
                },
                "fair": {"budget": 10_000, "epochs": 30},
            },
            _obstacle,
        ),
    ),
    ClaimTest(
        "B2",
        "RHC rises from about 60% to over 90%, in time linear in iterations",
        "About 60% at 500 iterations, and over 90% at 10,000.",
        "The 95% interval of mean test accuracy must lie from 50% to 70% at 500 iterations, "
        "and above 90% at 10,000. That of the slope of log time on log iterations must lie "
        "from 0.8 to 1.2.",
        on_run(
            "nn_weights",
            _hill_climbing,
            {"original": {"iterations": 10_000}, "fair": {"budget": 10_000}},
            _obstacle,
        ),
    ),
    ClaimTest(
        "B3",
        "SA is best at temperature 1e9 and cooling 0.92, and performs like RHC",
        "The best cell of a grid at 6,000 iterations.",
        {
            "original": f"{GRID_RULE} {_LIKE_RULE}",
            "fair": "The likeness alone, between the tuned algorithms.",
        },
        on_run(
            "nn_weights",
            _annealing,
            {
                "original": {"iterations": 10_000, "annealing_grid_iterations": 6000},
                "fair": {"budget": 10_000},
            },
            _obstacle,
        ),
    ),
    ClaimTest(
        "B4",
        "GA is best at ratios (0.1, 0.04, 0.04), leads early, and costs far more",
        "About 7 points ahead at 1,000 iterations, in 100 times the time.",
        {
            "original": f"{GRID_RULE} {_LEAD_RULE} Time depends on the implementation, so its "
            "ratio need only exceed 25.",
            "fair": "The lead alone, at 1,000 evaluations each.",
        },
        on_run(
            "nn_weights",
            _genetic,
            {
                "original": {"iterations": 1000, "genetic_iterations": 1000, "genetic_seeds": 5},
                "fair": {"budget": 10_000},
            },
            _obstacle,
        ),
    ),
    ClaimTest(
        "B5",
        "GA overfits: its test accuracy peaks, then falls",
        "A peak and a decline within 10,000 iterations.",
        "The 95% interval of the fall from the peak to the last checkpoint must lie above 1 "
        "point. Each run's peak is the checkpoint at which the other runs' mean is highest.",
        on_run(
            "nn_weights",
            _overfitting,
            {
                "original": {"genetic_iterations": 10_000, "genetic_seeds": 5},
                "fair": {"budget": 50_000},
            },
            _obstacle,
        ),
    ),
]
