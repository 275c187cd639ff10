"""Intervals, axes and voltages, and their way into the files."""

import csv
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cardiokit
from cardiokit.analysis.detect import detect
from cardiokit.analysis.files import write_beats
from cardiokit.analysis.samples import sample_ecg, simulated_ppg
from cardiokit.analysis.summarise import summarise
from cardiokit.cli.analyze import print_analysis
from cardiokit.core.annotations import Annotations
from cardiokit.core.beats import Beats
from cardiokit.core.leads import standard_name
from cardiokit.core.spans import NO_SPANS
from cardiokit.core.waves import TIME_COLUMNS
from cardiokit.report.holter import holter_page
from tests.simulated_ecg import leads_of, sinus


def marked(n_beats=100, rr=640):
    samples, labels = 500 + rr * np.arange(n_beats), np.full(n_beats, "N")
    boundaries_ms = np.tile(np.float32([-200, -95, -40, 50, 340]), (n_beats, 1))
    beats = Beats(samples, NO_SPANS, 1000.0)
    return Annotations("ecg", samples[-1] + 500, beats, labels, boundaries_ms=boundaries_ms)


def measure(signals, **options):
    return summarise(detect(leads_of(signals, **options))).measurements


def limb_leads(axis_deg):
    i, ii = (sinus() * np.cos(np.radians(axis_deg - own)) for own in (0, 60))
    return {"II": ii, "I": i, "III": ii - i, "aVR": -(i + ii) / 2, "aVF": ii - i / 2}


def test_intervals_are_those_of_the_normal_beats():
    annotations = marked()
    annotations.labels[:60], annotations.boundaries_ms[:60, 3] = "V", 140
    found = summarise(annotations).measurements
    assert {name: value for name, value in found.items() if value is not None} == {
        "p_ms": 105, "pr_ms": 160, "qrs_ms": 90, "qt_ms": 380, "qtc_ms": 441, "qtc_bazett_ms": 475
    }  # fmt: skip


def test_an_interval_that_few_beats_show_is_null_unless_the_others_are_in_af():
    annotations = marked()
    annotations.boundaries_ms[10:, :2] = np.nan
    assert summarise(annotations).measurements["pr_ms"] is None
    in_af = replace(annotations, rhythms={"af": np.array([[6800, annotations.n_samples]])})
    assert summarise(in_af).measurements["pr_ms"] == 160


def test_the_trend_follows_a_change():
    annotations = marked(rr=1000)
    annotations.boundaries_ms[50:, 4] += 60
    np.testing.assert_array_equal(summarise(annotations).trend(25)["qtc_ms"], [380, 380, 440, 440])


@pytest.mark.parametrize("axis_deg", [-45, 20, 110, -160])
@pytest.mark.parametrize("names", [("I", "II"), ("aVF", "I"), ("III", "aVR", "I")])
def test_any_two_limb_leads_give_the_axes(axis_deg, names):
    found = measure({name: limb_leads(axis_deg)[name] for name in names})
    for wave in ("p", "qrs", "t"):
        assert found[f"{wave}_axis_deg"] == pytest.approx(axis_deg, abs=2)


@pytest.mark.parametrize(("unit", "gain"), [("mV", 1), ("uV", 1000)])
def test_voltages_are_in_millivolts(unit, gain):
    x = gain * (sinus(500, st_mv=0.2) + 3)
    found = measure({"V5": x, "V1": -0.5 * x, "V6": 0.8 * x}, rate_hz=500, unit=unit)
    assert found["st_mv"] == pytest.approx({"V5": 0.2, "V1": -0.1, "V6": 0.16}, abs=0.015)
    assert (found["r_mv"]["V5"], found["t_mv"]["V1"]) == pytest.approx((1.2, -0.15), abs=0.03)
    assert found["sokolow_lyon_mv"] == pytest.approx(1.8, abs=0.04)
    assert found["cornell_mv"] is found["qrs_axis_deg"] is None


def test_a_scale_in_doubt_gives_intervals_but_no_voltages():
    leads = limb_leads(40)
    unknown, implausible = measure(leads, unit=""), measure(leads, unit="V")
    each_scaled = measure({name: x / np.ptp(x) for name, x in leads.items()})
    for found in (unknown, implausible, each_scaled):
        assert found["r_mv"] is found["st_mv"] is None and 140 < found["pr_ms"] < 180
    assert unknown["qrs_axis_deg"] == pytest.approx(40, abs=2)
    assert each_scaled["qrs_axis_deg"] is None


def test_lead_names_in_any_spelling():
    names = ["ECG avl", "Lead_II", "DIII", "v1 (mV)", "MLII", "V4R", "V", "ECG1"]
    assert list(map(standard_name, names)) == ["aVL", "II", "III", "V1", *[None] * 4]


def test_the_files_and_the_terminal_have_the_waves(tmp_path, capsys):
    batch = cardiokit.analyze([sample_ecg(), simulated_ppg()], tmp_path, report=False)
    found = cardiokit.analyze(sample_ecg())
    beats, pulses = (pd.read_csv(outcome.folder / "beats.csv") for outcome in batch)
    np.testing.assert_allclose(beats[list(TIME_COLUMNS)].T, found.waves[1:], atol=6e-5)
    assert beats.p_onset_s[beats.label == "V"].isna().all()
    assert beats.p_onset_s[beats.label == "N"].notna().mean() > 0.8
    assert pulses[list(TIME_COLUMNS)].isna().all(axis=None)
    with batch.table.open() as file:
        assert [r["qrs_ms"] for r in csv.DictReader(file)] == [
            str(found.measurements["qrs_ms"]),
            "",
        ]
    print_analysis(found)
    assert f"; QTc {found.measurements['qtc_ms']:.0f} ms" in capsys.readouterr().out


def test_times_are_written_as_python_would(tmp_path):
    found = summarise(marked(n_beats=150, rr=937))
    write_beats(found, tmp_path / "beats.csv")
    cells = pd.read_csv(tmp_path / "beats.csv", dtype=str)
    assert cells.p_onset_s.tolist() == [f"{time_s:.4f}" for time_s in found.waves.p_onset_s]


def test_corrected_boundaries_are_taken_and_impossible_ones_refused(tmp_path):
    first = cardiokit.analyze(sample_ecg(), tmp_path, report=False)
    beats, mine = pd.read_csv(first.folder / "beats.csv"), tmp_path / "mine.csv"
    beats.assign(t_end_s=beats.t_end_s + 0.03, p_onset_s=None).to_csv(mine, index=False)
    found = cardiokit.analyze(sample_ecg(), beats=mine).measurements
    assert found["qt_ms"] == pytest.approx(first.measurements["qt_ms"] + 30, abs=1)
    assert found["pr_ms"] is None
    beats.assign(qrs_end_s=beats.qrs_onset_s - 0.01).to_csv(mine, index=False)
    with pytest.raises(cardiokit.CardiokitError, match="out of order"):
        cardiokit.analyze(sample_ecg(), beats=mine)


def test_a_long_recording_gets_trends_and_a_strip_its_typical_beat():
    def titles(n_beats):
        leads = leads_of({"II": sinus(n_beats=n_beats)})
        page = holter_page(summarise(detect(leads)), leads)
        [section] = [section for section in page.sections if section.title == "Measurements"]
        assert not any("nan" in figure.svg for figure in section.figures)
        return [figure.title for figure in section.figures]

    assert titles(12) == ["Typical beat, II"]
    assert titles(4000) == ["PR, QRS and QT", "ST level", "Typical beat, II"]


def test_atrial_fibrillation_has_no_pr(data):
    found = cardiokit.analyze(data / "ludb/data/88")
    assert found.af_burden > 0.9 and found.measurements["pr_ms"] is None
    assert found.measurements["qt_ms"] > 300
