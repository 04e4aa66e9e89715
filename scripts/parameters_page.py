"""Writes `docs/parameters.md` from the notebooks' parameter models and `experiments.yml`."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from helpers.runs import Parameters, Project
from helpers.runs.planning.plan import make_plan

_INTRODUCTION = """\
<!-- `make docs` writes this page from the parameter models. Edit those, not this. -->

# Parameters

Each notebook has one model that checks its parameters, whether they come from `evobook run`,
papermill or JupyterLab. [Commands](commands.md#setting-parameters) shows how to set them, and
`evobook list TARGET` prints them. The defaults here are the notebooks' own: an experiment replaces
those that its own table names.
"""
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
_WIDEST_DEFAULT = 24  # a longer list would squeeze the other columns
_KINDS = {"string": "text", "boolean": "true or false", "null": "none", "object": "mapping"}


def parameters_page(project: Project) -> str:
    """Return the page as Markdown."""
    common = list(Parameters.model_fields)
    parts = [_INTRODUCTION, "## Every notebook\n", _fields_table(Parameters, common)]
    for name, notebook in project.notebooks.items():
        model = notebook.load("model")
        own = [field for field in model.model_fields if field not in common]
        parts += [f"## {name}\n", _fields_table(model, own)]
        parts += [*_experiment_tables(project, name)]
    return "\n".join(parts)


def _fields_table(model: type[Parameters], names: list[str]) -> str:
    schema = model.model_json_schema()
    defaults = model().model_dump(mode="json")
    rows = []
    for name in names:
        field = schema["properties"][name]
        meaning = f"{field['description']} *Takes:* {_values(field, schema)}."
        default = _code(defaults[name])
        if len(default) > _WIDEST_DEFAULT:
            default, meaning = "a list", f"{meaning} *Default:* {default}."
        rows.append([f"`{name}`", default, meaning])
    return _table(["Parameter", "Default", "Meaning"], rows)


def _values(field: dict[str, Any], schema: dict[str, Any]) -> str:
    if "$ref" in field:
        return _values(schema["$defs"][field["$ref"].rpartition("/")[2]], schema)
    if "anyOf" in field:
        return ", or ".join(_values(option, schema) for option in field["anyOf"])
    if "enum" in field or "const" in field:
        return ", ".join(f"`{choice}`" for choice in field.get("enum") or [field["const"]])
    if "prefixItems" in field:
        return f"list of {len(field['prefixItems'])} numbers"
    if "items" in field:
        return f"list of {_values(field['items'], schema)}"
    bounds = [f"{sign} {field[key]:,}" for key, sign in _BOUNDS.items() if key in field]
    kind = field.get("type", "any")
    return " ".join([_KINDS.get(kind, kind), " and ".join(bounds)]).strip()


def _experiment_tables(project: Project, notebook: str) -> Iterator[str]:
    for name, experiment in project.experiments.items():
        if experiment.notebook == notebook:
            columns = []
            for profile in experiment.profiles:
                settings = make_plan(project, name, profile).parameters.settings()
                columns.append({f: _code(settings.get(f)) for f in experiment.values(profile)})
            fields = dict.fromkeys(field for column in columns for field in column)
            rows = [[f"`{f}`", *(column.get(f, "") for column in columns)] for f in fields]
            yield f"### Profiles of {name.replace('_', ' ')}\n"
            yield _table(["Parameter", *experiment.profiles], rows)


def _code(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False).replace('"', "")
    return "none" if value is None else f"`{text}`" if text else "empty"


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(cell.replace("|", r"\|").split()) for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


if __name__ == "__main__":
    here = Project.find()
    (here.source / "docs" / "parameters.md").write_text(parameters_page(here), encoding="utf-8")
