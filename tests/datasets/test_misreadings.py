"""Files that are easy to read wrongly without any error, and what is right for each."""

import gzip
import io
import pickle
import tarfile
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from helpers.datasets import Dataset, fit_scaler, load_dataset, split_rows

ROWS = 60
BASE = pd.DataFrame(
    {"a": np.random.default_rng(0).normal(size=ROWS).round(2), "y": ["no", "yes"] * 30}
)
TEXT = BASE.to_csv(index=False)


@pytest.fixture
def load(tmp_path):
    def load(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_dataset(tmp_path / name, "y", **options)

    return load


def table(sep=",", **columns):
    """The base table as text, with these columns, whose values repeat to its length."""
    filled = {name: np.resize(values, ROWS) for name, values in columns.items()}
    return BASE.assign(**filled).to_csv(index=False, sep=sep)


def values(dataset, name):
    return dataset.features[:, dataset.feature_names.index(name)]


def test_codes_stay_as_spelled(load):
    text = table(y=["1.1", "1.10", "1.2"], code=["01234", "1234", "2E3", "2000"])
    d = load(text, categorical=["code", "y"])
    assert d.classes == ("1.1", "1.10", "1.2")
    assert set(d.feature_names) == {"a", "code=01234", "code=1234", "code=2E3", "code=2000"}
    with pytest.raises(ValueError, match=r"'1.1', '1.10'.*categorical"):
        load(text)
    assert Dataset.from_arrays(BASE[["a"]], ["1.1", "1.10", "1.2"] * 20).classes == d.classes
    assert load(table(y=["1", "1.0", "2"])).classes == ("1", "2")
    assert load(table(y=["10.0", "9.0"]), categorical=["y"], positive=9).classes == ("10.0", "9.0")
    long = ["12345678901234567", "12345678901234568"]
    assert len(load(table(code=long), categorical=["code"]).feature_names) == 3


def test_na_is_a_category_in_a_column_that_is_listed_as_categories(load):
    text = table(country=["NA", "ZA", "", "?"], y=["NA", "EU", "AS"])
    d = load(text, categorical=["country", "y"])
    assert (len(d), d.classes) == (ROWS, ("AS", "EU", "NA"))
    assert d.feature_names == ("a", "country=?", "country=NA", "country=ZA")
    assert d.features[:4, 1:].tolist() == [[0, 1, 0], [0, 0, 1], [0, 0, 0], [1, 0, 0]]
    assert load(table(country=["NA", "ZA", "", "?"])).feature_names == ("a", "country=ZA")


@pytest.mark.parametrize(
    "labels", [["NA", "EU", "APAC"], ["Na", "K", "Ca"], ["NA"] + ["EU", "APAC"] * 12]
)
def test_a_class_that_is_spelled_like_a_gap_is_not_lost(load, labels):
    with pytest.raises(ValueError, match=f"is '{labels[0]}' in .* categorical"):
        load(table(y=labels))
    y = pd.Series(np.resize(labels, ROWS))
    with pytest.raises(ValueError, match="dtype category"):
        Dataset.from_arrays(BASE[["a"]], y)
    declared = y.astype("category")
    for d in (
        Dataset.from_arrays(BASE[["a"]], declared),
        load(BASE.assign(y=declared).to_parquet(), "table.parquet"),
    ):
        assert len(d) == ROWS and set(d.classes) == set(labels)


@pytest.mark.parametrize(
    "pair", [["no", "yes"], ["FALSE", "TRUE"], ["NO", "YES"], ["F", "M"], [0, 1]]
)
def test_a_few_targets_may_be_na(load, pair):
    d = load(table(y=["NA", *pair * 7]))
    assert (len(d), len(d.classes)) == (56, 2) and "Read 'NA' as missing" in d.notes[-1]


@pytest.mark.parametrize(
    "codes", [["AB", "Ab", "aB", "ab", "X"], ["AA", "Aa", "aa", "Bb"], ["AaBbCc", "AABBCC", "x"]]
)
def test_case_tells_codes_apart(load, codes):
    with pytest.raises(ValueError, match=r"differ only in case.*categorical"):
        load(table(y=codes))
    assert set(load(table(y=codes), categorical=["y"]).classes) == set(codes)
    assert set(load(table(g=codes)).feature_names) == {"a", *(f"g={code}" for code in codes)}


@pytest.mark.parametrize(
    "typed",
    [
        ["Yes", "yes", "YES.", "No", "no", "NO"],
        ["Y", "y", "N", "n"],
        ["High risk", "High Risk", "low", "LOW"],
        [">50K", ">50K.", "<=50K", "<=50K."],
    ],
)
def test_case_does_not_tell_typed_words_apart(load, typed):
    d = load(table(y=typed, answer=typed))
    assert (len(d.classes), len(d.feature_names)) == (2, 3)


@pytest.mark.parametrize("step", [1, -1])
def test_sorting_by_a_quantity_makes_it_no_identifier(load, step):
    income = np.sort(20_000 + np.random.default_rng(0).choice(70_000, ROWS, replace=False))[::step]
    assert np.array_equal(values(load(table(income=income)), "income"), income)


def test_leading_zeros_make_codes(load):
    text = table(zip=["01234", "1234", ""], month=["07", "11"])
    assert load(text).feature_names == ("a", "zip=01234", "zip=1234", "month")
    assert values(load(text, numeric=["zip"]), "zip")[0] == 1234


@pytest.mark.parametrize("method", ["minmax", "standard"])
@pytest.mark.parametrize("offset, unit", [(1.7e9, 1), (-1e12, 1), (0, 1e-50)])
def test_scaling_comes_before_rounding(load, method, offset, unit):
    exact = offset + unit * (np.random.default_rng(0).permutation(ROWS) + 0.25)
    centre, spread = (
        (exact.min(), np.ptp(exact)) if method == "minmax" else (exact.mean(), exact.std())
    )
    for d in (load(table(a=exact, y=exact)), Dataset.from_arrays(exact[:, None], exact)):
        scaled = fit_scaler(d, np.arange(ROWS), method)(d.features)
        assert scaled.dtype == np.float32 and np.array_equal(d.target, exact)
        np.testing.assert_allclose(scaled[:, 0], (exact - centre) / spread, atol=1e-6)


def test_an_outlier_does_not_hide_a_large_offset(load):
    assert len(set(values(load(table(t=[0, *(1.7e9 + np.arange(59) + 0.5)])), "t"))) == ROWS


@pytest.mark.parametrize(
    "name, span",
    [("customer", 61), ("customer", 90), ("CUSTOMERID", 10**6), ("Unnamed: 0", 10**6), ("", 10**6)],
)
def test_an_identifier_with_gaps_is_left_out(load, name, span):
    frame = BASE.copy()
    frame.insert(0, name, np.random.default_rng(0).choice(span, ROWS, replace=False))
    d = load(frame.to_csv(index=False))
    assert d.feature_names == ("a",) and "an identifier" in d.notes[-1]


@pytest.mark.parametrize("span", [30, 100, 300, 10**6])
def test_a_quantity_is_no_identifier(load, span):
    random = np.random.default_rng(0)
    columns = {f"paid {n} prepaid": random.integers(span, size=ROWS) for n in range(50)}
    assert len(load(table(**columns)).feature_names) == 51


def test_dates_as_numbers_are_left_out_like_other_dates(load):
    days = [45_010, 44_000, 45_300]
    d = load(table(order_date=days, DOB=[19800131, 20011205], sales_to_date=days, price=days))
    assert d.feature_names == ("a", "sales_to_date", "price")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "marks",
    [
        {22: '"', 47: '"'},
        {22: '"', 23: '"'},
        {22: '"5 inch', 40: '7"'},
        {22: '"', 30: '"b"'},
        {22: '"'},
    ],
)
@pytest.mark.parametrize("layout", ["{mark},{line}", "{line},{mark}"])
def test_stray_quotes_swallow_no_rows(load, marks, layout, end):
    lines = enumerate(TEXT.splitlines(), 1)
    text = "".join(layout.format(mark=marks.get(n, "s"), line=line) + end for n, line in lines)
    with pytest.raises(ValueError, match="quotation mark in row 22"):
        load(text)


def test_a_quoted_value_may_take_several_lines(load):
    frame = BASE.assign(address=["1 High St, Flat 2\nLeeds, UK", 'The "Mill"\n\nYork'] * 30)
    assert len(load(frame[["a", "address", "y"]].to_csv(index=False))) == ROWS


def test_percentages_do_not_mix_with_bare_numbers(load):
    with pytest.raises(ValueError, match=r"Column 'share'.*units"):
        load(table(share=["50%", "0.5"]))
    assert values(load(table(share=["50%", "0"])), "share")[:2].tolist() == [0.5, 0]


@pytest.mark.parametrize("sep", [",", ";", "\t"])
@pytest.mark.parametrize("picks", [["1,2", "3"], ["12,7", "1"], ["1,2,3", "2,3"]])
def test_one_columns_commas_leave_anothers_points_alone(load, sep, picks):
    text = table(sep, a=["1.125", "2.375"], picks=picks)
    with pytest.raises(ValueError, match=r"olumn '(picks|a)'"):
        load(text)
    assert values(load(text, categorical=["picks"], decimal="."), "a")[0] == 1.125


def test_a_list_of_options_is_no_decimal(load):
    with pytest.raises(ValueError, match="'picks' has '1,2'"):
        load(table(a=[1, 2], picks=["1,2", "3"]))
    assert values(load(table(a=["1,5", "0,25"])), "a")[0] == 1.5
    assert values(load(table(";", a=["1.125", "7"], b=["0,25", "3"])), "a")[0] == 1125


@pytest.mark.parametrize("second", [TEXT, "\ufeff" + TEXT, TEXT.replace("a,y", "A, Y")])
def test_joined_files_lose_their_further_headers(load, second):
    d = load(TEXT + second)
    assert (len(d), d.classes) == (2 * ROWS, ("no", "yes")) and "row 62" in d.notes[0]


def test_joined_files_need_one_order_of_columns(load):
    with pytest.raises(ValueError, match="Row 62 repeats the header in another order"):
        load(TEXT + BASE[["y", "a"]].to_csv(index=False))


def test_a_class_too_rare_to_measure_is_refused(load):
    with pytest.raises(ValueError, match=r"'yes'.*too few rows"):
        load(table(y=["yes"] * 2 + ["no"] * 58))
    copies = load(table(a=[9] * 5 + [*BASE.a[5:]], y=["yes"] * 5 + ["no"] * 55))
    with pytest.raises(ValueError, match="Too few rows of the class 'yes'"):
        split_rows(copies, None, 0.3, 0)


def test_refusals_of_a_target_name_the_parameter_that_helps(load):
    genotypes, counts = table(y=["AA", "Aa", "aa"]), table(y=[7] + [0, 1, 2] * 20)
    with pytest.raises(ValueError, match="categorical"):
        load(genotypes)
    assert load(genotypes, categorical=["y"]).classes == ("AA", "Aa", "aa")
    with pytest.raises(ValueError, match="set task to regression"):
        load(counts)
    assert load(counts, task="regression").target[0] == 7
    assert len(load(table(gene=["AA", "Aa", "aa"])).feature_names) == 4


ARFF = (
    """\
% Made up
@RELATION shapes
@ATTRIBUTE 'side length' INTEGER
@attribute grade {1,2,é}
@attribute seen date "yyyy-MM-dd"
@attribute\ty\t{no,yes}
@data
"""
    + "1.5,1,2020-01-01,no\n?,é,2020-01-02,'yes'\n{0 3, 1 2, 2 2020-01-03, 3 yes}\n" * 4
)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_arff(load, end):
    d = load(ARFF.replace("\n", end), "shapes.arff")
    assert d.feature_names == ("side length", "grade=1", "grade=2", "grade=é")
    np.testing.assert_array_equal(d.features[:3], [[1.5, 1, 0, 0], [np.nan, 0, 0, 1], [3, 0, 1, 0]])
    assert d.target[:3].tolist() == [0, 1, 1]
    with pytest.raises(ValueError, match="Line 20 is not valid ARFF"):
        load(ARFF + "1,50%\n", "shapes.arff")


def test_gzip(load, tmp_path):
    BASE.to_excel(tmp_path / "a.xlsx", index=False)
    formats = {
        "csv": TEXT.encode(),
        "parquet": BASE.to_parquet(),
        "xlsx": (tmp_path / "a.xlsx").read_bytes(),
    }
    for suffix, content in formats.items():
        d = load(gzip.compress(content), f"b.{suffix}.gz")
        assert d.name == "b" and np.array_equal(d.features, load(TEXT).features)
    assert len(load(gzip.compress(ARFF.encode()), "b.arff.gz")) == 12
    with pytest.raises(ValueError, match="damaged or truncated"):
        load(gzip.compress(TEXT.encode())[:-20], "b.csv.gz")


def test_a_binary_file_gets_a_short_plain_message(load):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        member = tarfile.TarInfo("table.csv")
        member.size = len(TEXT)
        tar.addfile(member, io.BytesIO(TEXT.encode()))
    noise = np.random.default_rng(0).bytes(500)
    for content in (noise, pickle.dumps(BASE), BASE.to_parquet(), archive.getvalue()):
        with pytest.raises(ValueError, match="is not text") as refusal:
            load(content)
        assert str(refusal.value).isascii() and str(refusal.value).isprintable()


@pytest.mark.parametrize("sep", [" ", ",", "\t"])
@pytest.mark.parametrize("row_name", ['"{}"', '"Car {}"'])
def test_the_header_that_r_writes_has_no_field_for_the_row_names(load, sep, row_name):
    rows = [(row_name.format(i + 1), str(a), f'"{y}"') for i, a, y in BASE.itertuples()]
    d = load("\n".join(map(sep.join, [('"a"', '"y"'), *rows])))
    assert d.feature_names == ("a",) and d.digest == load(TEXT).digest


def test_another_short_first_row_shifts_no_names(load):
    numbered = BASE.to_csv(index_label="id")
    assert load("Results, y\n" + numbered).digest == load(TEXT).digest
    with pytest.raises(ValueError, match="not a column"):
        load(numbered.replace("no\n", "no,\n").replace("yes\n", "yes,\n"))


def test_a_first_row_that_names_the_target_is_the_header(load, tmp_path):
    d = load(table(b=[1.5, 2.5]).replace("a,y,b", "2019,y,2020"))
    assert (len(d), d.feature_names) == (ROWS, ("2019", "2020"))
    assert load_dataset(tmp_path / "table.csv", "2019").task == "regression"
    (tmp_path / "bare.csv").write_text("1,2.5\n0,3.5\n" * 10)
    with pytest.raises(ValueError, match="not a column"):
        load_dataset(tmp_path / "bare.csv", "1")


def test_a_merged_cell_holds_for_all_that_it_covers(load):
    frame = BASE.assign(
        a=BASE.a + 9, group=np.repeat(["N", "S", "E"] * 4, 5), low=1.5, high=[1.5] + [2.5] * 59
    )
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [["A title"], list(frame), *frame.to_numpy().tolist(), ["A footnote"]]:
        book.active.append(row)
    groups = [f"C{row}:C{row + 4}" for row in range(3, 63, 5)]
    for cells in ["A1:E1", *groups, "D3:E3", "A63:E64", "H70:J72"]:
        book.active.merge_cells(cells)
    book.save(content)
    assert load(content.getvalue(), "table.xlsx").digest == load(frame.to_csv(index=False)).digest


def test_merged_rows_in_an_ods_file_are_refused(load):
    def ods(span):
        cell = '<table:table-cell office:value-type="string" office:string-value="{}" {}/>'
        spanned = f'table:number-rows-spanned="{span}"'
        rows = "".join(
            f"<table:table-row>{cell.format(a, spanned)}{cell.format(y, '')}</table:table-row>"
            for a, y in (line.split(",") for line in TEXT.splitlines())
        )
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as file:
            file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            file.writestr("META-INF/manifest.xml", "<manifest/>")
            file.writestr("content.xml", f'<table:table table:name="s">{rows}</table:table>')
        return content.getvalue()

    assert load(ods(1), "table.ods").digest == load(TEXT).digest
    with pytest.raises(ValueError, match=r"merged.*xlsx"):
        load(ods(5), "table.ods")


@pytest.mark.parametrize("footer", ["Average,", "Source: a survey,"])
def test_a_footer_without_a_target_leaves_numbers_as_numbers(load, footer):
    text = table(a=[3, 1, 4])
    d = load(text + footer)
    assert d.digest == load(text).digest and "row 62" in d.notes[-1]
