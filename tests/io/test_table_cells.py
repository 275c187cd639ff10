"""Cells as hospitals write them, and the ordinary columns that must be left alone."""

import numpy as np
import pandas as pd
import pytest

from cardiokit import CardiokitError
from cardiokit.core.options import DataOptions
from cardiokit.io.cohorts.data import load_cohort
from tests.simulated import clinic

N = 200
RNG = np.random.default_rng(0)
TABLE = clinic(N)
CASES = TABLE["disease"].to_numpy() == 1
AGE = TABLE["age"].to_numpy()
BNP = RNG.lognormal(6.5, 0.8, N).round()
LAB = RNG.lognormal(-3.5, 0.8, N).round(3)
SOME = np.arange(N) % 10 == 0
DAYS = pd.Timestamp("2018-01-01") + pd.to_timedelta(RNG.integers(1_500, size=N), "D")
FOLLOW_UP = np.where(CASES, RNG.uniform(1, 1_500, N), RNG.uniform(900, 1_800, N)).round()
EXERCISE = np.clip(RNG.normal(9 - 2.5 * CASES, 2.5), 1, None).round(1)


def read(cells, name="x", **options):
    cohort = load_cohort(TABLE.assign(**{name: cells}), DataOptions(target="disease", **options))
    return cohort.features, {finding.kind: finding.message for finding in cohort.findings}


def spelt(values, form):
    return np.array([form.format(value) for value in values], dtype=object)


POINTS = np.array([text.replace(",", ".") for text in spelt(BNP, "{:,.0f}")], dtype=object)
NUMBERS = {
    "below a limit": (np.where(LAB < 0.02, "<0.02", spelt(LAB, "{}")), np.maximum(LAB, 0.02)),
    "above a limit": (np.where(AGE > 70, "≥ 70", spelt(AGE, "{:g}")), np.minimum(AGE, 70)),
    "a unit": (spelt(AGE, "{:g} y"), AGE),
    "a unit's spellings": (np.where(SOME, spelt(AGE, "{:g} years"), spelt(AGE, "{:g}yrs")), AGE),
    "a unit here and there": (np.where(SOME, spelt(BNP, "{:g} pg/mL"), spelt(BNP, "{:g}")), BNP),
    "thousands points": (POINTS, BNP),
    "thousands points and a unit": (POINTS + " ng/L", BNP),
}


@pytest.mark.parametrize("form", NUMBERS)
def test_written_numbers_are_numbers_and_a_finding_says_so(form):
    features, findings = read(NUMBERS[form][0])
    np.testing.assert_array_equal(features["x"], NUMBERS[form][1])
    assert "'x'" in findings["cells_read"]


def test_a_pressure_is_two_numbers_and_a_ratio_is_not():
    features, _ = read([f"{120 + k % 40}/{70 + k % 17}" for k in range(N)])
    assert features[["x", "x (diastolic)"]].iloc[18].tolist() == [138, 71]
    assert set(read(np.where(SOME, "20/40", "20/20"))[0]["x"]) == {"20/40", "20/20"}


@pytest.mark.parametrize(
    "levels",
    [
        ["+", "-"],
        ["-", "+", "++"],
        ["-", "1+", "2+"],
        ["0", "1", "2", "3+"],
        ["0", "1", "2", ">2"],
        ["<50", ">=50"],
        ["<40", "40-69", ">70"],
        ["1a", "1b", "2a", "3"],
        ["1st", "2nd", "3rd"],
    ],
    ids="|".join,
)
def test_grades_and_signs_are_categories(levels):
    cells = np.resize(levels, N)
    features, findings = read(cells)
    assert features["x"].tolist() == cells.tolist() and "cells_read" not in findings


def test_signs_may_be_the_label_and_a_lone_dash_is_a_gap():
    signed = TABLE.assign(disease=np.where(CASES, "+", "-"))
    cohort = load_cohort(signed, DataOptions(target="disease"))
    assert (cohort.positive, len(cohort)) == ("+", N)
    assert read(np.where(SOME, "-", "smoker"))[0]["x"].isna().tolist() == SOME.tolist()


@pytest.mark.parametrize(
    ("odd", "form"), [("6 mo", "{:g} y"), ("5o", "{:g}"), ("5.2 mmol/L", "{:g}"), ("?x", "{:g} y")]
)
def test_a_cell_in_another_unit_is_refused(odd, form):
    with pytest.raises(CardiokitError, match=r"'x' holds numbers.*row 8"):
        read(np.where(np.arange(N) == 7, odd, spelt(AGE, form)))


@pytest.mark.parametrize(
    ("values", "code"),
    [(AGE, 999), (BNP, -99), (LAB, -1), (AGE % 2, 9), (AGE % 3, -9), (AGE - 60, -999)],
    ids=range(6),
)
def test_a_code_that_repeats_and_stands_apart_is_missing(values, code):
    features, findings = read(np.where(SOME, code, values))
    np.testing.assert_array_equal(features["x"], np.where(SOME, np.nan, values))
    assert f"{code} in 'x' (20 cells)" in findings["missing_codes"]


ORDINARY = {
    "999 among others": np.where(SOME, 999, BNP),
    "one 999": np.where(np.arange(N) == 3, 999, AGE),
    "saturation": RNG.integers(90, 100, N),
    "an old patient": np.where(SOME, 99, AGE),
    "a score from -1": RNG.integers(-1, 12, N),
    "a count to 9": RNG.integers(0, 10, N),
    "an axis": np.where(SOME, -99, RNG.integers(-120, 120, N)),
    "three decimals": spelt(RNG.uniform(1, 1.04, N), "{:.3f}"),
    "three decimals over a wide range": spelt(RNG.lognormal(3, 3, N), "{:.3f}"),
    "whole and fractional doses": spelt(RNG.choice([1, 2, 5, 10, 3.125], N), "{:g}"),
    "platelets": RNG.normal(260e3, 7e4, N).round(-3),
    "income": RNG.normal(42e3, 12e3, N).round(),
}


@pytest.mark.parametrize("form", ORDINARY)
def test_ordinary_numbers_stay_as_they_are(form):
    features, findings = read(ORDINARY[form])
    np.testing.assert_allclose(features["x"], ORDINARY[form].astype(float))
    assert set(findings) == {"patients", "unused_columns"}


def test_the_user_names_missing_values_and_categories():
    cells = np.where(SOME, "refused", np.where(np.arange(N) == 1, "999.0", spelt(BNP, "{:g}")))
    assert read(cells, missing=("Refused", "999"))[0]["x"].isna().sum() == 21 + np.sum(BNP == 999)
    features, _ = read(np.where(SOME, 0, BNP), missing=("X=0",))
    assert (len(features), features["x"].isna().sum()) == (N, 20)
    assert set(read(AGE % 3, categorical=("X",))[0]["x"]) == {"0", "1", "2"}
    for options in ({"categorical": ("x",)}, {"categorical": ("y",)}, {"missing": ("y=0",)}):
        with pytest.raises(CardiokitError, match=r"50 categories|no column"):
            read(BNP, **options)


DATES = {
    "x": DAYS.strftime("%Y%m%d").astype(int),
    "day_first": DAYS.strftime("%d%m%Y").astype(int),
    "month": DAYS.strftime("%Y%m").astype(int),
    "serial": (DAYS - pd.Timestamp("1899-12-30")).days,
    "unix": (DAYS - pd.Timestamp("1970-01-01")).total_seconds(),
    "visit_dt": (DAYS - pd.Timestamp("1960-01-01")).days,
    "admission_year": DAYS.year,
}


@pytest.mark.parametrize("name", DATES)
def test_dates_written_as_numbers_are_unused(name):
    features, findings = read(DATES[name], name)
    assert name not in features and f"{name} (dates)" in findings["unused_columns"]


@pytest.mark.parametrize(
    "name",
    ["followup_days", "FU (months)", "futime", "time", "days_to_event", "TIMECVD", "obs_days"],
)
def test_follow_up_time_is_named_and_left_out(name):
    features, findings = read(FOLLOW_UP, name)
    assert name not in features and f"'{name}'" in findings["time_leak"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("exercise_time", EXERCISE),
        ("exercise_time", FOLLOW_UP),
        ("duration", EXERCISE),
        ("time_to_peak", EXERCISE),
        ("qt_time", 400 + 5 * EXERCISE),
        ("years", AGE),
        ("years_smoked", FOLLOW_UP / 50),
        ("birth_year", 2020 - AGE),
        ("age_days", 365 * AGE + np.arange(N)),
        ("sbp_on_admission", 2 * AGE),
    ],
    ids=range(10),
)
def test_what_is_known_at_the_visit_stays(name, cells):
    features, findings = read(cells, name)
    assert name in features and "time_leak" not in findings
