import contextlib
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.runs import Parameters, start_run
from helpers.runs.planning.parameter_files import read_yaml
from helpers.runs.planning.parameters import split_list


class Example(Parameters):
    count: int = 1
    rate: float = 0.1
    flag: bool = True
    method: Literal["fast", "exact"] = "fast"
    column: str | None = None
    sizes: list[int] = [1]  # noqa: RUF012
    formulas: tuple[str, ...] | None = None


@pytest.mark.parametrize(
    ("name", "given_value", "expected"),
    [
        ("count", "1e6", 1_000_000),
        ("count", "10_000", 10_000),
        ("rate", "1e-3", 0.001),
        ("flag", "false", False),
        ("flag", "No", False),
        ("workers", "none", None),
        ("sizes", "[1, 2]", [1, 2]),
        ("sizes", "1e3,2", [1000, 2]),
        ("sizes", 7, [7]),
        ("sizes", "[]", []),
        ("formulas", "max(x, 0), -x, 1.10", ("max(x, 0)", "-x", "1.10")),
        ("formulas", '["a, b", "c"]', ("a, b", "c")),
        ("formulas", "owner's age, owner's job", ("owner's age", "owner's job")),
        ("formulas", "size (cm, weight", ("size (cm", "weight")),
        ("formulas", "none", None),
        ("formulas", True, ("True",)),
        ("column", "None", "None"),
        ("column", "007", "007"),
        ("column", 2020, "2020"),
        ("column", True, "True"),
    ],
)
def test_text_is_read_as_its_field_needs(name, given_value, expected):
    assert getattr(Example.checked({name: given_value}), name) == expected


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"cuont": 1}, "Unknown parameter 'cuont'. Did you mean 'count'.*sizes"),
        ({"method": "slow"}, "'slow' for parameter 'method'.*'fast' or 'exact'"),
        ({"count": "2.5"}, "'count'.*integer"),
        ({"count": True}, "'count'.*number"),
        ({"rate": "nan"}, "'rate'.*finite"),
        ({"rate": "0,5"}, "'rate'.*number"),
        ({"seed": -1}, "'seed'.*greater than or equal to 0"),
        ({"sizes": "1,x"}, "'sizes'.*integer"),
        ({"sizes": "[1+1]"}, "'sizes'.*integer"),
    ],
)
def test_a_fault_is_refused_by_name(values, message):
    with pytest.raises(ValueError, match=message):
        Example.checked(values)


@given(st.sampled_from(list(Example.model_fields)), st.text() | st.text("[](),'\" 1e-x"))
def test_any_text_is_accepted_or_refused_plainly(name, text):
    try:
        parameters = Example.checked({name: text})
    except ValueError as error:
        assert repr(name) in str(error)
    else:
        assert name != "column" or parameters.column == text


@given(st.lists(st.text(st.characters(exclude_characters='"'), min_size=1)))
def test_quoted_items_stay_as_they_are(items):
    assert split_list("[" + ", ".join(f'"{item}"' for item in items) + "]") == items


CLEAN = "count: 1e3\nflag: no\ncolumn: année\nsizes: [1, 2]\nworkers:\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(": ", ":\t").encode(),
        f"---\n# my settings\n{CLEAN}".replace("count: ", "count   :   ").encode(),
        CLEAN.replace("count", "Count").encode(),
        '{\n\t"count": 1000,\n\t"flag": false,\n\t"column": "année", "sizes": [1, 2]\n}'.encode(),
    ],
)
def test_a_parameter_file_as_people_save_it(tmp_path, content):
    (tmp_path / "my file.yml").write_bytes(content)
    expected = Example(count=1000, flag=False, column="année", sizes=[1, 2])
    assert Example.checked(read_yaml(tmp_path / "my file.yml")) == expected


@pytest.mark.parametrize("text", ["no", "007", "1.10", "2020-01-01", "12:30"])
def test_yaml_leaves_text_alone(tmp_path, text):
    (tmp_path / "p.yml").write_text(f"column: {text}")
    assert Example.checked(read_yaml(tmp_path / "p.yml")).column == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"count: 1\ncount: 2", "'count' is set twice"),
        (b"count = 1", "name: value"),
        ("column: année".encode("cp1252"), "UTF-8"),
        (b"count: !!python/name:os.getcwd", "Cannot read"),
        (b"#" * 2_000_000, "1 MB"),
    ],
    ids=["twice", "ini", "cp1252", "code", "huge"],
)
def test_an_unclear_parameter_file_is_refused(tmp_path, content, message):
    (tmp_path / "p.yml").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        read_yaml(tmp_path / "p.yml")


@given(text=st.text("count: [1],{}-&*!?|>'\"\n\t#<", max_size=30))
def test_any_parameter_file_is_read_or_refused_plainly(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "fuzzed.yml"
    path.write_text(text)
    with contextlib.suppress(ValueError):
        assert isinstance(Example.checked(read_yaml(path)), Example)


def test_a_typo_in_jupyterlab_is_refused_until_its_cell_is_fixed():
    values = Example().model_dump()
    cell = "\n".join(f"{name} = {value!r}" for name, value in values.items())
    variables = {**values, "rtae": 1, "In": ["", f"{cell}\nrtae = 1", "%time x = 1"]}
    with pytest.raises(ValueError, match="Unknown parameter 'rtae'"):
        start_run(Example, variables)
    variables["In"].append(cell)
    with pytest.raises(ValueError, match="parameter 'count'"):
        start_run(Example, {**variables, "count": "many"})
