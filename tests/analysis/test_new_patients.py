"""Accuracy floors of `analyze` on records that trained no shipped model.

MIT-BIH DS2 and PTB-XL fold 10 are left to `benchmarks/`, which scores them once for each design.
"""

import numpy as np
import pandas as pd
import pytest

import cardiokit
from cardiokit.core.spans import within
from cardiokit.evaluation import ec57
from cardiokit.io import read_annotations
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


def test_ventricular_beats_are_found_in_lead_i_of_ten_second_strips(data):
    table = pd.read_csv(data / "ptbxl/ptbxl_database.csv").query("strat_fold < 10")
    table = table[[(data / f"ptbxl/{name}.hea").exists() for name in table.filename_lr]]
    batch = cardiokit.analyze([data / "ptbxl" / name for name in table.filename_lr], channel="I")
    called = np.array([row["beats_V"] > 0 for row in batch.rows])
    ectopic = table.scp_codes.str.contains("'PVC'")
    assert called[ectopic].mean() > 0.85
    assert called[~ectopic].mean() < 0.04


def test_malignant_rhythms_are_found(data):
    found, truth = [], []
    for path in sorted((data / "vfdb").glob("*.hea")):
        analysis, marks = cardiokit.analyze(path), read_annotations(path.with_suffix(".atr"))
        spans, rhythms = marks.rhythms(round(analysis.duration_s * marks.rate_hz))
        time_s = np.arange(0.5, analysis.duration_s)
        malignant = spans[np.isin(rhythms, ["VT", "VFL", "VF", "VFIB"])]
        truth.append(within(time_s * marks.rate_hz, malignant))
        fast = [run for run in analysis.episodes_of("ventricular_run") if run.rate_bpm > 100]
        episodes = analysis.episodes_of("vf") + fast
        found.append(sum((e.start_s <= time_s) & (time_s < e.end_s) for e in episodes) > 0 * time_s)
    found, truth = np.concatenate(found), np.concatenate(truth)
    assert 2 * (found & truth).sum() / (found.sum() + truth.sum()) > 0.83
