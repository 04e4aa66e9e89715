"""Run groups of benchmarks, and write each one's table into docs/benchmarks.md."""

import argparse
import importlib
import pkgutil
import platform
from pathlib import Path

from benchmarks import avx2
from benchmarks.timing import HEADER
from helpers.runs.storage.provenance import provenance

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "benchmarks.md"
GROUPS = [
    module.name
    for module in pkgutil.iter_modules([HERE])
    if "\ndef rows(" in (HERE / f"{module.name}.py").read_text()
]
VECTORIZED = ("activations", "optimizers", "abagail")


def with_table(page: str, group: str, table: str) -> str:
    """Replace what stands between the group's markers. A new group gets a section at the end."""
    start, end = f"<!-- {group} -->", f"<!-- end of {group} -->"
    if start not in page:
        page += f"\n## {group.replace('_', ' ').capitalize()}\n\n{start}\n{end}\n"
    return f"{page.partition(start)[0]}{start}\n{table}\n\n{end}{page.partition(end)[2]}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--no-write", action="store_true", help="only print the tables")
    options = parser.parse_args()
    for unknown in set(options.groups) - set(GROUPS):
        parser.error(f"no group is called {unknown}; choose from {', '.join(GROUPS)}")
    machine, missed = provenance()["hardware"], False
    for group in options.groups or GROUPS:
        lines = [
            f"`python -m benchmarks {group}` on {machine['processor']}, {machine['cores']} cores"
            f"{' with AVX-512' * avx2.IS_WIDER}, Python {platform.python_version()}:\n\n{HEADER}"
        ]
        print(f"\n{lines[0]}", flush=True)
        twice = avx2.IS_WIDER and group in VECTORIZED
        held = {row.work: row for row in avx2.held_rows(group)} if twice else {}
        for row in importlib.import_module(f"benchmarks.{group}").rows():
            row.with_avx2 = held.get(row.work)
            lines.append(str(row))
            missed |= row.missed
            print(row, flush=True)
        if len(lines) > 1 and not options.no_write:
            page = with_table(PAGE.read_text("utf-8"), group, "\n".join(lines))
            PAGE.write_text(page, "utf-8")
    if missed:
        print("\nA target was missed.")


if __name__ == "__main__":
    main()
