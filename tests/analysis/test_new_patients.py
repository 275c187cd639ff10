"""Accuracy floors of `analyze` on records that trained no shipped model.

MIT-BIH DS2 and PTB-XL fold 10 are left to `benchmarks/`, which scores them once for each design.
"""

import numpy as np
import pandas as pd
import pytest

import cardiokit
from cardiokit.evaluation import ec57
from training.references import read_capnobase


@pytest.mark.parametrize(("kind", "floor"), [("ecg", 0.98), ("ppg", 0.999)])
def test_beats_and_pulses_of_capnobase_are_found(data, kind, floor):
    confusions = []
    for path in sorted((data / "capnobase").glob("*.mat")):
        recording, marked = read_capnobase(path, kind)
        found, skip_s = cardiokit.analyze(recording), marked.unusable / marked.rate_hz
        confusions.append(ec57.compare(marked.time_s, found.time_s, mode="whole", skip_s=skip_s))
    assert ec57.gross(confusions).detection.f1 > floor


@pytest.mark.parametrize("kind", ["ecg", "ppg"])
def test_af_is_told_from_sinus_rhythm_in_intensive_care(data, kind):
    for path in sorted((data / "mimic-perform-af").glob("*.hea")):
        burden = cardiokit.analyze(path, kind=kind).af_burden
        assert burden == pytest.approx(float("non_af" not in path.name), abs=0.02), path.name


def test_lead_i_of_ten_second_strips_shows_ventricular_beats_only_where_there_are_some(data):
    table = pd.read_csv(data / "ptbxl/ptbxl_database.csv").query("strat_fold == 9")
    table = table[[(data / f"ptbxl/{name}.hea").exists() for name in table.filename_lr]]
    batch = cardiokit.analyze([data / "ptbxl" / name for name in table.filename_lr], channel="I")
    called = np.array([row["beats_V"] > 0 for row in batch.rows])
    ectopic = table.scp_codes.str.contains("'PVC'")
    assert called[ectopic].all() and called[~ectopic].mean() < 0.04


def test_twelve_lead_ecgs_from_another_country_raise_no_false_alert(data):
    rows = cardiokit.analyze(sorted((data / "ludb/data").glob("*.hea"))[::3]).rows
    assert [row["alerts"] for row in rows] == [""] * len(rows)
    assert np.mean([row["analysable_s"] for row in rows]) > 9.8


def test_patients_in_routine_surgery_have_no_ventricular_rhythm(data):
    for path in sorted((data / "capnobase").glob("*.mat")):
        found = cardiokit.analyze(read_capnobase(path, "ecg")[0])
        assert not {"vt", "vf", "asystole"} & {episode.kind for episode in found.episodes}, (
            path.name
        )
