"""Any spelling of a table gives the clean table, and no row is lost."""

import csv

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardiokit import CardiokitError
from cardiokit.core import limits
from cardiokit.core.options import DataOptions
from cardiokit.io.cohorts.data import load_cohort
from cardiokit.io.delimited import open_text
from cardiokit.io.tables.reading import load_table
from tests.simulated import clinic

TARGET = DataOptions(target="disease")
TABLE = clinic(40).drop(columns="patient_id").replace({"pain": {"typical": "sévère"}})
TABLE["bnp"] = np.random.default_rng(0).lognormal(6.5, 0.8, 40).round()
CLEAN = load_cohort(TABLE, TARGET)
NOTES = ["1,2", "1.234", '"pain', "5'10\"", "a\nb", 'said "no"', "<0.02", "-", "0,025", "a;b", ""]


def assert_is_the_table(cohort):
    found = cohort.features[list(CLEAN.features)].set_axis(CLEAN.features.index)
    pd.testing.assert_frame_equal(found, CLEAN.features)
    assert cohort.labels.tolist() == CLEAN.labels.tolist()
    assert cohort.patients.tolist() == CLEAN.patients.tolist()  # and so the folds


@settings(max_examples=60)
@given(
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([".,", ",.", ", ", ".'", ".", ","]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(["", "Export 2024\n", 'The "new clinic\n\n', "a\n" * 9]),
    gap=st.sampled_from(["", "NA", "-", "?", "-999"]),
    unit=st.sampled_from(["", " y"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    notes=st.lists(st.sampled_from(NOTES), min_size=1, max_size=3),
)
def test_any_spelling_gives_the_clean_table(
    tmp_path_factory, separator, marks, encoding, line_end, title, gap, unit, quoting, notes
):
    local = str.maketrans({".": marks[0], ",": marks[1:]})
    cells = TABLE.assign(note=[*notes, *["ok"] * (40 - len(notes))])
    for name in ("age", "sbp", "marker", "bnp"):
        cells[name] = [gap if np.isnan(x) else f"{x:,g}".translate(local) for x in TABLE[name]]
    cells["age"] += unit
    text = title + cells.to_csv(sep=separator, index=False, quoting=quoting)
    path = tmp_path_factory.getbasetemp() / "spelt.csv"
    path.write_bytes(text.replace("\n", line_end).encode(encoding))
    assert_is_the_table(load_cohort(path, DataOptions(target="disease", drop=("note",))))


@settings(max_examples=80)
@given(
    st.lists(st.tuples(st.integers(0, 39), st.integers(0, 2), st.sampled_from(NOTES)), max_size=4)
)
def test_rows_in_equal_rows_out_whatever_is_typed_unquoted(tmp_path_factory, typed):
    rows = [["ok", str(k), "ok", str(k + 0.5), "ok"] for k in range(40)]
    for row, column, note in typed:
        rows[row][2 * column] = note.replace("\n", " ")
    path = tmp_path_factory.getbasetemp() / "typed.csv"
    path.write_text("a;n;b;x;c\n" + "".join(";".join(row) + "\n" for row in rows))
    try:
        cells = load_table(path).cells
    except CardiokitError as error:
        assert any(
            f"{word} {row + 2}" in str(error) for row, *_ in typed for word in ("row", "rows")
        )
    else:
        assert cells["n"].tolist() == [str(k) for k in range(40)]


def test_two_stray_quotes_lose_no_rows_and_a_note_may_span_lines(tmp_path):
    notes = {5: '"chest pain', 20: "5'10\"", 30: '"first line\nsecond, line"'}
    lines = [f"{k},{k + 0.5},{notes.get(k, 'ok')}\n" for k in range(40)]
    (tmp_path / "t.csv").write_text("n,x,note\n" + "".join(lines))
    found = load_table(tmp_path / "t.csv").cells["note"].tolist()
    assert (len(found), found[5], found[30]) == (40, "chest pain", "first line\nsecond, line")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("n_before", [0, 2**16 - 1, 2**20])
def test_one_accent_anywhere_settles_the_encoding(tmp_path, encoding, n_before):
    text = "x" * n_before + "é,1\n" + "2,3\n" * 2**15
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    with open_text(tmp_path / "t.csv") as file:
        assert file.read() == text


@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n"])
def test_the_row_limit_counts_any_line_end(tmp_path, monkeypatch, line_end):
    monkeypatch.setattr(limits, "ROWS", limits.Limit(39, "rows", ""))
    TABLE.to_csv(tmp_path / "t.csv", lineterminator=line_end)
    with pytest.raises(CardiokitError, match=r"limit of 39 rows \(found 40\)"):
        load_table(tmp_path / "t.csv")


def workbook(path, hidden=(), **sheets):
    with pd.ExcelWriter(path) as book:
        for name, table in sheets.items():
            table.to_excel(book, sheet_name=name, index=False)
        for name in hidden:
            book.sheets[name].sheet_state = "hidden"
    return path


def test_a_hidden_sheet_is_read_only_when_asked_for(tmp_path):
    path = workbook(tmp_path / "t.xlsx", ["raw"], clean=TABLE, raw=pd.concat([TABLE, TABLE]))
    assert_is_the_table(cohort := load_cohort(path, TARGET))
    assert "raw (hidden)" in cohort.findings[0].message
    assert len(load_table(path, "RAW").cells) == 80


def test_a_table_on_two_sheets_needs_a_choice(tmp_path):
    path = workbook(tmp_path / "t.xlsx", spring=TABLE[:25], autumn=TABLE[25:])
    with pytest.raises(CardiokitError, match=r"spring, autumn.*--sheet"):
        load_table(path)
    with pytest.raises(CardiokitError, match="Did you mean 'autumn'"):
        load_table(path, "autum")
    with pytest.raises(CardiokitError, match="no sheets"):
        load_table(TABLE, "autumn")
    assert len(load_table(path, "autumn").cells) == 15


def test_a_formatted_cell_far_away_takes_no_room(tmp_path, monkeypatch):
    book = openpyxl.load_workbook(path := workbook(tmp_path / "t.xlsx", data=TABLE))
    book["data"]["XFD200000"].number_format = "0.00"
    book.save(path)
    monkeypatch.setattr(limits, "CELLS", limits.Limit(1_000, "cells", ""))
    assert_is_the_table(load_cohort(path, TARGET))


@pytest.mark.parametrize(
    ("suffix", "kind"), [("sav", "sav"), ("dta", "dta"), ("xpt", "xport"), ("sas7bdat", "sas7bdat")]
)
def test_spss_stata_and_sas(tmp_path, suffix, kind):
    getattr(pyreadstat, f"write_{kind}")(TABLE, path := tmp_path / f"t.{suffix}")
    assert_is_the_table(load_cohort(path, TARGET))
    path.write_bytes(path.read_bytes()[:90])
    with pytest.raises(CardiokitError, match=f"not a readable .{suffix}"):
        load_table(path)


def test_spss_declares_its_missing_values_and_nominal_codes(tmp_path):
    pyreadstat.write_sav(
        TABLE.assign(ecg=np.arange(40) % 3, nyha=np.arange(40) % 3, ef=[0, *range(30, 69)]),
        tmp_path / "t.sav",
        variable_value_labels={name: dict(enumerate("abc")) for name in ("ecg", "nyha")},
        variable_measure={"nyha": "ordinal"},
        missing_ranges={"ef": [0]},
    )
    features = load_cohort(tmp_path / "t.sav", TARGET).features
    assert features[["ecg", "nyha"]].iloc[2].tolist() == ["2", 2.0]
    assert features["ef"].isna().sum() == 1


CSV = TABLE.to_csv(index=False)
SUMS = ",".join("" if name == "pain" else f"{TABLE[name].sum():g}" for name in TABLE)


@pytest.mark.parametrize(
    ("text", "row"),
    [
        (CSV + SUMS, 42),
        (CSV + "\nMean:,130,0.1,,0.5,800", 43),
        (CSV.replace("\n", "\nyears,mmHg,,,,(ng/L)\n", 1), 2),
    ],
    ids=["sums", "means", "units"],
)
def test_units_and_totals_are_no_patients_and_are_named(tmp_path, text, row):
    (tmp_path / "t.csv").write_text(text, "utf-8")
    assert_is_the_table(cohort := load_cohort(tmp_path / "t.csv", TARGET))
    assert cohort.findings[0].message.endswith(f"row {row}.")


def test_a_category_called_total_is_a_patient(tmp_path):
    table = TABLE.assign(block=["partial", "total"] * 20)
    table[["block", *TABLE]].to_csv(tmp_path / "t.csv", index=False)
    assert_is_the_table(load_cohort(tmp_path / "t.csv", TARGET))


def test_names_may_be_wrapped_over_lines(tmp_path):
    wrapped = TABLE.rename(columns={"sbp": "sbp\n(mmHg)", "bnp": "bnp\nng/L"})
    wrapped.to_csv(tmp_path / "t.csv", index=False)
    cells = load_table(tmp_path / "t.csv").cells
    assert (list(cells), len(cells)) == ([name.replace("\n", " ") for name in wrapped], 40)
