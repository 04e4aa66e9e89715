"""Several small runs at once. Much of each, such as starting up and drawing, uses one core."""

import warnings
from dataclasses import replace

from helpers.runs.planning.plan import Plan
from helpers.runs.planning.project import Experiment
from helpers.runs.storage.folder import RunFolder

from .runner import carry_out

_SMALL = ("smoke", "quick")


def carry_out_all(plans: list[Plan]) -> None:
    """Make every run that is not current: the small ones together, and the others in turn."""
    small = [plan for plan in plans if _is_small_and_due(plan)]
    together = sorted(small, key=lambda p: not _experiment(p).starts_first) if small[1:] else []
    for plan in plans:
        if plan not in together:
            carry_out(plan)
    if together:
        import loky

        from helpers.runs.workers.mapping import Workers

        lanes = min(loky.cpu_count(), len(together))
        shares = [_with_workers(plan, loky.cpu_count() // lanes) for plan in together]
        with Workers(lanes) as workers:
            workers.map(_carry_out_quietly, shares)


def _experiment(plan: Plan) -> Experiment:
    return plan.project.experiments[str(plan.experiment)]


def _is_small_and_due(plan: Plan) -> bool:
    experiment, p = _experiment(plan), plan.parameters
    is_small = plan.profile in _SMALL and not (experiment.download or p.workers or p.scheduler)
    return is_small and not plan.is_met_by(RunFolder.if_present(plan.destination))


def _with_workers(plan: Plan, count: int) -> Plan:
    return replace(plan, parameters=plan.parameters.model_copy(update={"workers": count}))


def _carry_out_quietly(_: None, plan: Plan) -> None:
    """Their progress bars would overwrite each other."""
    with warnings.catch_warnings(action="ignore"):
        carry_out(plan, shows_progress=False)
