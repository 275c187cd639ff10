import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardiokit import CardiokitError
from cardiokit.core import limits
from cardiokit.core.options import DataOptions
from cardiokit.io.cohorts.data import load_cohort
from cardiokit.io.tables.reading import read_table
from tests.simulated import clinic

TABLE = clinic(40)
CSV = TABLE.to_csv(index=False)
TARGET = DataOptions(target="disease")


def load(tmp_path, text, options=TARGET):
    (path := tmp_path / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_cohort(path, options)


def assert_is_the_table(cohort):
    expected = TABLE[["age", "sbp", "marker", "pain"]].to_numpy()
    pd.testing.assert_frame_equal(*map(pd.DataFrame, (cohort.features.to_numpy(), expected)))
    assert list(cohort.labels == cohort.positive) == list(TABLE["disease"] == 1)


SAVED_AS = {
    "plain": CSV,
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "semicolons and decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "spaces": TABLE.to_csv(index=False, sep=" ", na_rep="NA"),
    "windows": "\ufeff" + CSV.replace("\n", "\r\n"),
    "old mac": CSV.replace("\n", "\r"),
    "title": "Clinic export, 2024\n\n" + CSV,
    "padded title": "Clinic export,,,,,\n,,,,,\n" + CSV,
    "empty rows": CSV.replace("\n", "\n\n") + ",,,,,\n",
    "trailing separators": CSV.replace("\n", ",\n"),
    "spaces around cells": CSV.replace(",", " , "),
    "upper case": CSV.upper(),
    "index column": TABLE.to_csv(),
    "missing markers": TABLE.to_csv(index=False, na_rep="#N/A"),
    "repeated header": CSV.replace("\nP00020", "\n" + CSV.split("\n")[0] + "\nP00020"),
    "words for labels": TABLE.replace({"disease": {0: "No", 1: "Yes"}}).to_csv(index=False),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_text_as_people_save_it(tmp_path, form):
    assert_is_the_table(load(tmp_path, SAVED_AS[form]))


def test_spreadsheets_parquet_and_frames(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"read me": ["notes"]}).to_excel(book, sheet_name="about")
        TABLE.to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
    TABLE.to_parquet(tmp_path / "t.parquet")
    typed = TABLE.astype({"pain": "category", "disease": bool, "age": "Int64"})
    for source in (
        tmp_path / "t.xlsx",
        tmp_path / "t.parquet",
        typed,
        TABLE.set_index("patient_id"),
    ):
        assert_is_the_table(load_cohort(source, TARGET))


def test_a_repeating_id_is_the_patient_and_no_id_is_a_feature():
    visits = pd.concat([TABLE, TABLE.assign(age=TABLE["age"] + 1)]).assign(n=np.arange(80) + 7)
    cohort = load_cohort(visits, TARGET)
    assert list(cohort.features) == ["age", "sbp", "marker", "pain"]
    assert len(set(cohort.patients)) == 40
    with pytest.raises(CardiokitError, match=r"patient_id, mrn.*--group"):
        load_cohort(visits.assign(mrn=np.arange(80) // 2), TARGET)


def test_identical_rows_are_one_patient_unless_the_columns_are_coarse():
    twice = pd.concat([TABLE, TABLE]).drop(columns="patient_id")
    assert len(set(load_cohort(twice, TARGET).patients)) == 40
    coarse = load_cohort(twice[["pain", "disease"]], TARGET)
    assert len(set(coarse.patients)) == 80
    assert "coarse" in coarse.findings[-1].message


def test_unlabelled_rows_are_named(tmp_path):
    cohort = load(tmp_path, TABLE.assign(disease=TABLE["disease"].mask(TABLE.index == 2)).to_csv())
    assert len(cohort) == 39
    assert "row 4" in cohort.findings[0].message


def test_positive_merges_grades_and_is_needed_when_ambiguous():
    graded = TABLE.assign(disease=np.arange(40) % 3)
    assert load_cohort(graded, TARGET).positive is None
    merged = load_cohort(graded, DataOptions(target="disease", positive="1,2"))
    assert list(merged.labels == merged.positive) == list(graded["disease"] > 0)
    with pytest.raises(CardiokitError, match="--positive"):
        load_cohort(TABLE.assign(disease=TABLE["disease"] + 1), TARGET)


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        (CSV, "desease", "Did you mean 'disease'"),
        (CSV, None, "--target, perhaps 'disease'"),
        (CSV, "sbp", "continuous"),
        (TABLE.assign(disease=1).to_csv(), "disease", "Two or more classes"),
        ("", "disease", "is empty"),
        (CSV.split("\n")[0], "disease", "no data rows"),
        (bytes(range(256)), "disease", "any other format"),
        (CSV.replace("marker", "age"), "disease", "two columns named age"),
        (CSV.replace("\nP00009,", "\nP00009,about "), "disease", r"'age'.*row 11"),
        (CSV.replace("\nP00009,", "\nP00009,5,"), "disease", "row 11"),
        ("a;disease\n1,234;1\n2,345;0\n", "disease", "decimal or a thousands comma"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_its_cause(tmp_path, text, target, message):
    with pytest.raises(CardiokitError, match=message):
        load(tmp_path, text, DataOptions(target=target))


def test_limits_are_checked_before_reading(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", limits.Limit(10, "rows", ""))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.Limit(1_000, "bytes once unpacked", ""))
    TABLE.to_excel(tmp_path / "t.xlsx")
    with pytest.raises(CardiokitError, match="limit of 10 rows"):
        load(tmp_path, CSV)
    with pytest.raises(CardiokitError, match="once unpacked"):
        read_table(tmp_path / "t.xlsx")


@given(st.lists(st.tuples(st.integers(0, 400), st.sampled_from(b',;"\n\t 0.-x\xff')), max_size=12))
def test_damaged_text_is_read_or_refused_clearly(tmp_path_factory, edits):
    content = bytearray(CSV.encode())
    for position, byte in edits:
        content[position] = byte
    try:
        assert len(load(tmp_path_factory.mktemp("fuzz"), bytes(content))) <= 52
    except CardiokitError as error:
        assert str(error).endswith(".")


@pytest.mark.parametrize(
    ("source", "options", "n_rows", "n_diseased"),
    [
        ("uci-heart/processed.cleveland.data", {}, 303, 139),
        ("uci-heart/processed.switzerland.data", {}, 123, 115),
        ("uci-heart", {}, 920, 509),
        ("statlog/heart.dat", {}, 270, 120),
        ("uci-arrhythmia/arrhythmia.data", {}, 452, 207),
        ("heart-1190", {}, 1190, 629),
        ("kaggle", {"task": "heart-303"}, 303, 138),
        ("kaggle", {"task": "heart-1025"}, 1025, 499),
        ("kaggle/heart-918.csv", {"target": "heartdisease"}, 918, 508),
        ("kaggle/heart-920.csv", {"target": "num", "positive": "1,2,3,4"}, 920, 509),
        ("framingham/framingham.csv", {"target": "TenYearCHD"}, 4240, 644),
        ("cardio-train/cardio_train.csv", {"target": "cardio"}, 70_000, 34_979),
    ],
)
def test_every_public_table_opens(data, source, options, n_rows, n_diseased):
    cohort = load_cohort(data / source, DataOptions(**options))
    assert (len(cohort), np.sum(cohort.labels == cohort.positive)) == (n_rows, n_diseased)
    assert "id" not in cohort.features


def test_the_catalogue_reads_cholesterol_zero_as_missing(data):
    cohort = load_cohort("uci-heart", DataOptions())
    assert cohort.features["chol"].isna().sum() == 172 + 30
    assert len(set(cohort.sites)) == 4
