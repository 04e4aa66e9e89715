"""The `evobook` command. Each subcommand imports what it needs, so that help is instant."""

import os
import shutil
import signal
import sys
import textwrap
import threading
import warnings
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from helpers.runs.planning.project import DEFAULT_PROFILE, PROFILES, Project

if TYPE_CHECKING:
    import pandas as pd

    from helpers.runs import RunFolder

_PROFILE = click.Choice(PROFILES)
_profile_option = click.option(
    "--profile",
    type=_PROFILE,
    default=DEFAULT_PROFILE,
    show_default=True,
    help="Scale of the runs.",
)


class _PlainErrors(click.Group):
    """Ends every failure with one message, and with a traceback only if that was asked for."""

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except click.ClickException, click.exceptions.Exit, BrokenPipeError:
            raise
        except KeyboardInterrupt:
            click.echo("\nInterrupted. The same command resumes where this one stopped.", err=True)
            sys.exit(130)
        except Exception as error:
            if context.params["traceback"]:
                raise
            if isinstance(error, ValueError | OSError):
                raise click.ClickException(str(error)) from None
            raise click.ClickException(f"{error!r}. `evobook --traceback` shows where.") from None


def _interrupt_again(unraisable: Any) -> None:
    """Python drops an interrupt that lands in a finalizer, and the run would go on."""
    if unraisable.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGTERM)).start()
    else:
        sys.__unraisablehook__(unraisable)


@click.group(cls=_PlainErrors, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="evobook")
@click.option("--traceback", is_flag=True, help="Show warnings, and a traceback on an error.")
def main(traceback: bool) -> None:
    """Run the book's experiments, with its parameters or yours, and render it."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.unraisablehook = _interrupt_again
    # nbformat would spend a second on this optional grammar of addresses, and never use it.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if not traceback:
        warnings.simplefilter("ignore")


@main.command("list")
@click.argument("target", required=False)
@_profile_option
def list_(target: str | None, profile: str) -> None:
    """Show the experiments and your runs, or the parameters of one TARGET."""
    from helpers.runs.planning.listing import parameter_lines, status_lines

    project = Project.find()
    lines = parameter_lines(project, target, profile) if target else status_lines(project, profile)
    click.echo("\n".join(lines))


@main.command()
@click.argument("target")
@click.option(
    "-p", "pairs", nargs=2, multiple=True, metavar="NAME VALUE", help="Set a parameter; repeatable."
)
@click.option(
    "-f",
    "--parameters-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Read parameters from YAML or JSON; -p overrides them.",
)
@click.option("--profile", type=_PROFILE, help="Scale of the run.  [default: quick]")
@click.option("--name", help="Keep the run as results/runs/NAME, with a page in the book.")
@click.option("--out", metavar="FOLDER", help="Write the run to this folder.")
@click.option("--force", is_flag=True, help="Replace the run that is there, even a current one.")
def run(
    target: str,
    pairs: tuple[tuple[str, str], ...],
    parameters_file: Path | None,
    profile: str | None,
    name: str | None,
    out: str | None,
    force: bool,
) -> None:
    """Run TARGET, an experiment or a notebook, unless its run is current."""
    from helpers.runs.execution.runner import carry_out
    from helpers.runs.planning.parameter_files import read_yaml
    from helpers.runs.planning.plan import make_plan

    for parameter, count in Counter(parameter for parameter, _ in pairs).items():
        if count > 1:
            raise ValueError(f"-p {parameter} is given twice. Give a list once, with commas: a,b.")
    overrides = read_yaml(parameters_file) if parameters_file else {}
    overrides |= dict(pairs) | ({"out": out} if out else {})
    plan = make_plan(Project.find(), target, profile, overrides, name)
    folder = carry_out(plan, force)
    printed = folder.info.get("printed_columns")
    _echo_table(folder.summary[["method", *printed]] if printed else folder.summary)
    _echo_answer(folder)
    click.echo(f"\nThe figures, tables and executed notebook are in {_short(folder.path)}")
    if not plan.parameters.out and plan.project.is_working_copy:
        where = "its chapter" if plan.is_default else "'Your runs'"
        option = f" --profile {profile}" if plan.is_default and profile else ""
        click.echo(f"`evobook build{option}` shows them in the book, in {where}.")


@main.command()
@_profile_option
@click.option("--all", "everything", is_flag=True, help="Also run those that need a download.")
def build(profile: str, everything: bool) -> None:
    """Run the experiments that are out of date, and render the book."""
    from helpers.runs.execution.side_by_side import carry_out_all
    from helpers.runs.planning.plan import make_plan

    project = _working_copy()
    names = [name for name, e in project.experiments.items() if everything or e.bundled]
    carry_out_all([make_plan(project, name, profile) for name in names])
    _render(project, profile)


@main.command()
def read() -> None:
    """Render the book from the published runs, with no training."""
    _render(_working_copy(), None)


@main.command()
def pdf() -> None:
    """Print the book as last rendered, or else the published one; needs Chromium."""
    from helpers.book.build import render_pdf

    click.echo(f"The PDF is at {_short(render_pdf(_working_copy()))}")


@main.command()
@click.argument("first")
@click.argument("second")
@_profile_option
def compare(first: str, second: str, profile: str) -> None:
    """Show two runs side by side: each an experiment, a run's name or a folder."""
    project = Project.find()
    runs = {name: project.find_run(name, profile) for name in (first, second)}

    from helpers.runs.storage.comparison import changed_parameters, summaries_together

    subjects = {
        (*project.subject(r.info["notebook"], r.parameters), *sorted(r.info["inputs"].values()))
        for r in runs.values()
    }
    if len(subjects) > 1:
        click.echo("The runs are of different problems or data, so their scores do not compare.")
        for name, folder in runs.items():
            click.echo(f"\n{name}:")
            _echo_table(folder.summary)
            _echo_answer(folder)
        return
    changed = changed_parameters(runs)
    if changed.empty:
        click.echo("The runs have the same parameters.")
    else:
        _echo_table(changed)
    _echo_table(summaries_together(runs))


@main.command()
@click.argument("target")
@click.option("--profile", type=_PROFILE, help="Check the local run at this profile instead.")
def verify(target: str, profile: str | None) -> None:
    """Recompute a sample of the published run of TARGET, or of a run of yours."""
    from helpers.runs import file_digest
    from helpers.runs.workers.processes import hold_to_one_core

    project = Project.find()
    folder = project.find_run(target, profile)
    notebook = project.notebooks.get(folder.info["notebook"])
    if notebook is None or notebook.verify is None:
        raise ValueError(f"The notebook {folder.info['notebook']} has no verification.")
    for name, digest in folder.info["inputs"].items():
        if not Path(name).is_file() or file_digest(name) != digest:
            raise ValueError(f"The run read {name}, which is not in this folder as it was then.")
    hold_to_one_core()
    click.echo(f"Recomputing a sample of {_short(folder.path)}", err=True)
    checks = notebook.load("verify")(folder)
    _echo_table(checks, digits=8)
    if failed := int((~checks["agrees"].astype(bool)).sum()):
        raise ValueError(f"{failed} of {len(checks)} recomputed values disagree with the run.")
    click.echo(f"\nAll {len(checks)} recomputed values agree with the run.")


@main.command()
@click.argument("target")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@_profile_option
def export(target: str, folder: Path, profile: str) -> None:
    """Write the optimizer run TARGET to a new FOLDER, for IOHanalyzer."""
    source = Project.find().find_run(target, profile)

    from helpers.optimization.sweeps.export import export_run

    click.echo(f"Exported to {_short(export_run(source, folder))}")


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Make FOLDER a working copy of the book, its notebooks and its data."""
    from helpers.runs.execution.housekeeping import make_working_copy

    make_working_copy(folder)
    click.echo(f"Made {folder}. In that folder, `evobook build` runs and renders the book.")


@main.command()
@click.argument("experiments", nargs=-1)
def publish(experiments: tuple[str, ...]) -> None:
    """Copy runs at the published profile to data/published/; by default, all."""
    from helpers.runs.execution.housekeeping import publish

    project = _working_copy()
    for name in experiments or project.experiments:
        click.echo(f"Published {_short(publish(project, name).path)}")


@main.command()
def clean() -> None:
    """Remove the rendered book. Runs, the cache and downloads stay."""
    from helpers.book.build import clean

    clean(_working_copy())


def _working_copy() -> Project:
    project = Project.find()
    if not project.is_working_copy:
        raise ValueError("There is no book in this folder. `evobook init FOLDER` makes one.")
    return project


def _render(project: Project, profile: str | None) -> None:
    from helpers.book.build import render

    click.echo(f"The book is at {_short(render(project, profile))}")


def _short(path: Path) -> str:
    return min(os.path.relpath(path), str(path), key=len)


def _echo_answer(folder: RunFolder) -> None:
    if folder.answer:
        click.echo(
            f"\n{textwrap.fill(folder.answer, min(100, shutil.get_terminal_size().columns))}"
        )


def _echo_table(table: pd.DataFrame, digits: int = 5) -> None:
    text = table.set_index(table.columns[0]).to_string(
        float_format=f"{{:.{digits}g}}".format,
        na_rep="",
        index_names=False,
        line_width=shutil.get_terminal_size((250, 24)).columns,
    )
    click.echo(f"\n{text}")
