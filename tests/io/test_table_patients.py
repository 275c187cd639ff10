"""Patients are found by how their rows behave, and strangers are left apart."""

import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cardiokit
from cardiokit.core.options import DataOptions
from cardiokit.io.cohorts.data import load_cohort
from tests.simulated_tables import STRANGERS, strangers, visits

TARGET = DataOptions(target="disease")
ALARMS = {"patient_key", "repeat_visits", "time_leak", "missing_codes", "cells_read"}
N_SEEDS = int(os.environ.get("CARDIOKIT_SEEDS", 1))
KEYS = {
    "count": lambda person: person + 1,
    "hospital number": lambda person: 10**6 + person * 7_919 % 999_983,
    "hash": lambda person: [f"{(k + 1) * 2_654_435_761 % 16**10:010x}" for k in person],
    "name": lambda person: [f"{chr(65 + k % 26)}. Mc{chr(65 + k // 26)}ee" for k in person],
}


def kinds(cohort):
    return {finding.kind for finding in cohort.findings}


def share_kept_together(person, patients):
    def n_pairs(*keys):
        sizes = pd.Series(0, person.index).groupby(list(keys)).size()
        return (sizes * (sizes - 1)).sum()

    return n_pairs(person, patients) / n_pairs(person)


@given(
    st.sampled_from(sorted(KEYS)),
    st.sampled_from(
        [{}, {"facts": False}, {"returning": 0.2}, {"n_patients": 20, "n_visits": (15, 25)}]
    ),
    st.integers(0, 1_000),
)
def test_a_key_is_found_whatever_its_name_type_or_order(key, design, seed):
    table = visits(seed=seed, **design)
    person = table.pop("person")
    cohort = load_cohort(table.assign(x=KEYS[key](person)), TARGET)
    assert "x" not in cohort.features and "x" in cohort.ids and "patient_key" in kinds(cohort)
    assert pd.factorize(cohort.patients)[0].tolist() == pd.factorize(person)[0].tolist()


def test_a_key_counts_beside_other_ids_when_dropped_and_with_gaps():
    table = visits()
    person, rows = table.pop("person"), np.arange(len(table))
    table = table.assign(x=KEYS["hash"](person), y=KEYS["hospital number"](person))
    cohort = load_cohort(table.assign(visit_id=rows, doctor_id=rows % 30), TARGET)
    assert len(set(cohort.patients)) == 150 and not {"x", "y"} & set(cohort.features)
    table = table.drop(columns="y").assign(x=table["x"].mask(rows < 2))
    cohort = load_cohort(table, DataOptions(target="disease", drop=("x",)))
    assert (cohort.reading.key, len(set(cohort.patients))) == ("x", 152)


@pytest.mark.parametrize(
    "design",
    [{}, {"noise": 5.0}, {"returning": 0.1, "n_patients": 400}, {"facts": False, "noise": 0.1}],
    ids=str,
)
def test_repeat_visits_with_no_key_stay_together(design):
    table = visits(**design)
    person = table.pop("person")
    cohort = load_cohort(table, TARGET)
    assert "repeat_visits" in kinds(cohort) and list(cohort.features) == list(table)[:-1]
    assert share_kept_together(person, cohort.patients) > 0.98
    assert len(set(cohort.patients)) > person.nunique() / 2


@pytest.mark.parametrize("keyed", [True, False])
def test_coin_toss_labels_score_as_chance(keyed):
    table = visits(600)  # with 150 patients, chance alone spans 0.38 to 0.62
    person = table.pop("person")
    table = table.assign(x=KEYS["hospital number"](person)) if keyed else table
    options = {"target": "disease", "recipe": "boosting", "settings": {"repeats": 1}, "jobs": 1}
    assert cardiokit.evaluate(table, **options).results[0].metrics["roc_auc"].value < 0.58


def test_a_key_that_joins_admissions_outranks_their_number():
    table = visits()
    table["case_no"] = 10 * table["person"] + table.groupby("person").cumcount() // 2
    assert load_cohort(table.rename(columns={"person": "x"}), TARGET).reading.key == "x"
    assert load_cohort(table.drop(columns="person"), TARGET).reading.key == "case_no"


def test_a_pseudonym_joins_an_outside_set():
    table = visits().assign(x=lambda t: KEYS["hash"](t["person"])).drop(columns="person")
    first, later = table.drop_duplicates("x"), table[table.duplicated("x")].drop_duplicates("x")
    findings = cardiokit.audit(first, test=later[:40], target="disease").findings
    assert any(f.kind == "patient_overlap" and f.message.startswith("40 ") for f in findings)


@pytest.mark.parametrize("n", [60, 150, 500, 3_000])
@pytest.mark.parametrize("kind", STRANGERS)
def test_strangers_raise_no_alarm(kind, n):
    for seed in range(N_SEEDS):
        assert not kinds(load_cohort(strangers(kind, n, seed), TARGET)) & ALARMS


@pytest.mark.parametrize(
    ("name", "task"),
    [
        *((name, None) for name in ("uci-heart", "statlog", "uci-arrhythmia", "heart-1190")),
        *(("kaggle", f"heart-{n}") for n in (303, 918, 920, 1025)),
        *((name, None) for name in ("framingham", "cardio-train")),
    ],
)
def test_catalogue_tables_raise_no_alarm(data, name, task):
    cohort = load_cohort(name, DataOptions(task=task))
    assert not kinds(cohort) & ALARMS
    assert not any("(dates)" in finding.message for finding in cohort.findings)
