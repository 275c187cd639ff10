"""What recorders and daily life do to a healthy ECG gives no finding."""

import numpy as np
import pytest

import cardiokit
from cardiokit.analysis.samples import sample_ecg
from cardiokit.io import open_recording
from cardiokit.signal.artefacts import blank_artefacts
from training import beat_rhythms
from training.ecg_leads import read_leads
from training.references import read_noise

RATE_HZ = 360
TIME_S = np.arange(60 * RATE_HZ) / RATE_HZ


def ecg(x, fs=RATE_HZ):
    return cardiokit.analyze(x, fs=fs, kind="ecg")


def of_the_heart(analysis):
    return [finding.kind for finding in analysis.findings if finding.level != "note"]


@pytest.fixture(scope="module")
def healthy(data):
    x = open_recording(data / "mitdb/115").read(0, len(TIME_S))
    return x - np.median(x), ecg(x)


@pytest.mark.parametrize("value", [-32768, -12, 9])
@pytest.mark.parametrize("length", [1, 3])
def test_dropped_samples_are_bridged(healthy, value, length):
    x, expected = healthy[0].copy(), healthy[1]
    x[np.add.outer([1500, 5300, 5400, 9000, 17_777], np.arange(length))] = value
    found = ecg(x)
    np.testing.assert_allclose(found.time_s, expected.time_s, atol=0.01)
    assert not of_the_heart(found) and found.analysable_s == 60


@pytest.mark.parametrize(("hz", "duty", "hiss"), [(1, 0.5, 0), (2, 0.5, 0), (1, 0.2, 0.01)])
def test_calibration_pulses_are_unusable_and_cost_no_beat(healthy, hz, duty, hiss):
    x, expected = healthy
    square = (TIME_S * hz % 1 < duty) + np.random.default_rng(0).normal(0, hiss, len(x))
    found = ecg(np.concatenate([square, square, x]))
    np.testing.assert_allclose(found.time_s - 120, expected.time_s, atol=0.01)
    assert not of_the_heart(found) and found.analysable_s == pytest.approx(60, abs=1)


def test_real_ecgs_hold_no_such_artefact(data):
    paced, flutter = (open_recording(data / name).read() for name in ("mitdb/107", "vfdb/612"))
    for x, rate_hz in ((sample_ecg().read(), 360), (paced, 360), (flutter, 250)):
        assert np.isnan(blank_artefacts(x, rate_hz)).sum() == np.isnan(x).sum()


@pytest.mark.parametrize("hz", [4, 5.5, 7])
def test_a_tremor_is_not_fibrillation(healthy, hz):
    shaking = np.sin(2 * np.pi * hz * TIME_S) * (abs(TIME_S - 30) < 6)
    assert not {"vf", "vt", "ventricular_run"} & {*of_the_heart(ecg(healthy[0] + shaking))}


@pytest.mark.parametrize("kind", ["EM", "MA"])
def test_recorded_artefact_gives_no_ectopy_and_leaves_hrv(data, healthy, kind):
    x, expected = healthy
    noise = np.resize(read_noise(data / "noise")[kind][0], len(x))
    found = ecg(x + 0.35 * (noise - noise.mean()) / noise.std())
    assert not of_the_heart(found)
    assert found.hrv["sdnn_ms"] == pytest.approx(expected.hrv["sdnn_ms"], rel=0.15)


@pytest.mark.parametrize(
    "intervals_s",
    [
        np.geomspace(0.55, 1.1, 40),
        np.geomspace(1.1, 0.55, 40),
        0.9 + 0.2 * np.sin(0.6 * np.arange(60)),
    ],
    ids=["slowing", "quickening", "breathing"],
)
def test_a_smooth_change_of_rate_holds_no_premature_beat(data, intervals_s):
    plan = [(beat_rhythms.SINUS, interval_s) for interval_s in intervals_s]
    [lead], _ = beat_rhythms.spliced(read_leads(["115"], False), np.random.default_rng(0), plan)
    assert set(ecg(lead.x).labels) == {"N"}


def test_a_noisy_lead_in_intensive_care_has_no_ectopy_to_speak_of(data):
    counts = cardiokit.analyze(data / "formats/wfdb/a103l", channel="V").beat_counts
    assert counts["S"] + counts["V"] <= 5 and counts["N"] > 650
