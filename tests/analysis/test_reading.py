"""Whole analyses of real recordings, and of the bad signals that people meet."""

import numpy as np
import pytest

import cardiokit
from cardiokit.analysis.findings import clock, duration, percent
from cardiokit.analysis.samples import simulated_ppg
from cardiokit.core.spans import covered, merge_spans, within
from cardiokit.io.formats.wfdb_marks import read_annotations
from cardiokit.io.recordings import open_recording
from training.references import read_capnobase, read_noise

RATE_HZ = 360
TIME_S = np.arange(90 * RATE_HZ) / RATE_HZ


def ecg(x, fs=RATE_HZ):
    return cardiokit.analyze(x, fs=fs, kind="ecg")


def kinds(analysis):
    *findings, last = analysis.findings
    assert last.kind == "not_examined"
    return [finding.kind for finding in findings]


def spans_ms(analysis, kind):
    return merge_spans([(1000 * e.start_s, 1000 * e.end_s) for e in analysis.episodes_of(kind)])


def sine(hz):
    return np.sin(2 * np.pi * hz * TIME_S)


@pytest.fixture(scope="module", params=["101", "119"])
def clean(request, data):
    """Sinus rhythm, and frequent ventricular beats."""
    x = open_recording(data / "mitdb" / request.param).read(0, len(TIME_S))
    return x - np.median(x), ecg(x)


@pytest.fixture(scope="module")
def sinus(data):
    x = open_recording(data / "mitdb/101").read(0, len(TIME_S))
    return x - np.median(x), ecg(x)


def tall_t_waves(x, analysis):
    lag_s = TIME_S[:, None] - analysis.time_s[analysis.labels == "N"] - 0.3
    return x + np.quantile(x, 0.98) * np.exp(-0.5 * (lag_s / 0.045) ** 2).sum(axis=1)


CHANGES = {
    "inverted": lambda x, _: -x,
    "volts": lambda x, _: x / 1000,
    "microvolts": lambda x, _: 1000 * x,
    "counts": lambda x, _: np.rint(200 * x + 1024).astype(np.int16),
    "50 Hz hum": lambda x, _: x + 0.5 * sine(50),
    "60 Hz hum": lambda x, _: x + 0.5 * sine(60),
    "wander": lambda x, _: x + 1.5 * sine(0.25),
    "tall T waves": tall_t_waves,
    "one NaN": lambda x, _: np.where(np.arange(len(x)) == 9000, np.nan, x),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_nuisance_leaves_the_answer_alone(clean, change):
    x, expected = clean
    found = ecg(CHANGES[change](x, expected))
    np.testing.assert_allclose(found.time_s, expected.time_s, atol=0.015)
    assert list(found.labels) == list(expected.labels)
    assert kinds(found) == kinds(expected)
    assert found.hrv["rmssd_ms"] == pytest.approx(expected.hrv["rmssd_ms"], abs=1)


def test_an_opening_spike_costs_only_the_opening(clean):
    x, expected = clean
    found = ecg(x + 50 * np.ptp(x) * np.exp(-(((TIME_S - 0.1) / 0.02) ** 2)))
    assert list(found.labels[found.time_s > 2]) == list(expected.labels[expected.time_s > 2])
    assert found.heart_rate_bpm == pytest.approx(expected.heart_rate_bpm, abs=1)
    assert set(kinds(found)) - {"unusable"} == set(kinds(expected))


def test_eight_seconds_give_beats_and_a_rate_but_no_hrv(clean):
    x, expected = clean
    found, early = ecg(x[: 8 * RATE_HZ]), expected.time_s < 8
    assert list(found.labels) == list(expected.labels[early])
    assert found.heart_rate_bpm == pytest.approx(60 / np.diff(expected.time_s[early]).mean(), 0.01)
    assert (found.hrv, found.af_burden) == (None, 0)


def assert_marked_gap(found, expected):
    [gap] = found.episodes
    assert gap.kind == "unusable"
    assert (gap.start_s, gap.end_s) == pytest.approx((40, 46), abs=1.5)
    assert found.analysable_s == pytest.approx(90 - gap.duration_s, abs=0.01)
    assert found.heart_rate_bpm == pytest.approx(expected.heart_rate_bpm, abs=1)
    assert found.hrv["rmssd_ms"] == pytest.approx(expected.hrv["rmssd_ms"], rel=0.1)
    assert found.hrv["max_rr_ms"] <= expected.hrv["max_rr_ms"] + 5


@pytest.mark.parametrize("value", [np.nan, 0, 5], ids=["NaN", "flat", "saturated"])
def test_a_dead_stretch_is_a_gap_and_no_pause(sinus, value):
    x, expected = sinus
    assert_marked_gap(ecg(np.where(abs(TIME_S - 43) < 3, value, x)), expected)


def test_a_jump_in_the_time_column_is_a_gap(sinus, tmp_path):
    x, expected = sinus
    rows = np.column_stack([TIME_S, x])[abs(TIME_S - 43) >= 3]
    np.savetxt(tmp_path / "a.csv", rows, "%.5f", ",", header="time,ecg", comments="")
    assert_marked_gap(cardiokit.analyze(tmp_path / "a.csv"), expected)


def test_a_true_pause_is_a_pause(sinus):
    x, expected = sinus
    start_s, end_s = expected.time_s[[40, 44]]
    quiet = (start_s + 0.5 < TIME_S) & (end_s - 0.3 > TIME_S)
    baseline = np.linspace(*x[quiet][[0, -1]], quiet.sum())
    x = x.copy()
    x[quiet] = baseline + np.random.default_rng(0).normal(0, 0.01, quiet.sum())
    found = ecg(x)
    [pause] = found.episodes_of("pause")
    assert (pause.start_s, pause.end_s) == pytest.approx((start_s, end_s), abs=0.02)
    assert found.analysable_s == 90
    assert found.hrv["max_rr_ms"] < 1100


@pytest.mark.parametrize("kind", ["ecg", "ppg"])
def test_no_heart_gives_no_beats_and_no_figures(data, kind):
    white = np.random.default_rng(0).normal(size=len(TIME_S))
    made = [white, white.cumsum(), sine(0.2), sine(50), sine(60), 0 * white, np.nan * white, [1.0]]
    recorded = [lead for leads in read_noise(data / "noise").values() for lead in leads]
    for outcome in cardiokit.analyze([*made, *recorded], fs=RATE_HZ, kind=kind):
        found = outcome.analysis
        assert (found.heart_rate_bpm, found.af_burden, found.hrv) == (None, None, None)
        assert (len(found.labels), found.analysable_s) == (0, 0)
        assert kinds(found) == ["no_heartbeat", "unusable"]


@pytest.mark.parametrize("stated_hz", [100, 128, 1000, 3600])
def test_a_wrong_sampling_rate_gets_a_finding(sinus, stated_hz):
    assert "implausible_rate" in kinds(ecg(sinus[0], stated_hz))
    assert "implausible_rate" not in kinds(sinus[1])


def test_ventricular_fibrillation_comes_first_and_is_neither_noise_nor_pause(data):
    found = cardiokit.analyze(data / "cudb/cu01")
    vf = spans_ms(found, "vf")
    assert vf.ravel().tolist() == pytest.approx([214_000, 508_900], abs=3000)
    assert kinds(found)[0] == "vf"
    assert {episode.kind for episode in found.episodes} == {"vf"}
    assert not within(1000 * found.time_s, vf).any()
    assert found.analysable_s == found.duration_s
    alone = ecg(open_recording(data / "cudb/cu01").read(60_000, 67_500), 250)
    assert (kinds(alone), alone.heart_rate_bpm) == (["vf"], None)


def test_atrial_fibrillation_holds_no_s_beats_and_no_hrv(data):
    found = cardiokit.analyze(data / "mitdb/201")
    af = spans_ms(found, "af")
    in_af = within(1000 * found.time_s, af)
    assert found.af_burden == pytest.approx(np.diff(af).sum() / 1000 / found.analysable_s, 1e-3)
    assert 0.25 < found.af_burden < 0.5
    assert "S" not in found.labels[in_af]
    assert not found.normal[in_af[1:]].any()
    np.testing.assert_allclose(found.types.probabilities.sum(axis=1), 1, atol=1e-4)
    trend = found.trend()
    assert trend["af_s"].sum() == pytest.approx(np.diff(af).sum() / 1000, abs=0.1)
    assert (trend["beats"].sum(), trend["V"].sum()) == (len(found.labels), found.beat_counts["V"])


def test_bigeminy_lies_where_the_annotators_put_it(data):
    found = cardiokit.analyze(data / "mitdb/119")
    spans, names = read_annotations(data / "mitdb/119.atr").rhythms(650_000)
    ours, theirs = spans_ms(found, "bigeminy"), spans[names == "B"] * 1000 // RATE_HZ
    assert covered(merge_spans(theirs), *ours.T).sum() > 0.85 * np.diff(ours).sum()
    assert (covered(ours, *theirs.T) > 0).mean() > 0.9
    assert found.ectopic_burden["V"] == pytest.approx(444 / 1987, abs=0.005)


def test_a_paced_heart_has_no_hrv(data):
    found = cardiokit.analyze(data / "mitdb/107")
    assert found.hrv is None
    assert {"paced", "no_hrv"} <= set(kinds(found))


def test_a_pulse_is_timely_or_of_unknown_type(data):
    found = cardiokit.analyze(simulated_ppg())
    assert (found.beat_counts["Q"], set(found.labels)) == (3, {"N", "Q"})
    assert (found.ectopic_burden["V"], found.af_burden) == (None, 0)
    assert kinds(found) == ["premature_pulses", "unusable", "simulated"]

    recording, reference = read_capnobase(min((data / "capnobase").glob("*.mat")))
    rate_bpm = 60 / np.nanmean(reference.intervals_s)
    assert cardiokit.analyze(recording).heart_rate_bpm == pytest.approx(rate_bpm, abs=0.5)

    af = cardiokit.analyze(data / "formats/mimic-perform-af/mimic_perform_af_019", kind="ppg")
    assert (af.af_burden > 0.9, af.hrv) == (True, None)
    assert af.ectopic_burden["premature"] < 0.02


def test_times_and_shares_in_words():
    assert [clock(5.9), clock(90_061)] == ["0:00:05", "25:01:01"]
    lengths = ["0 s", "2.3 s", "1 min", "1 min 5 s", "1 h", "25 h 1 min"]
    assert list(map(duration, [0, 2.34, 59.97, 65, 3599.8, 90_061])) == lengths
    shares = list(map(percent, [0, 1e-5, 0.123, 0.99999, 1]))
    assert shares == ["0%", "<0.1%", "12.3%", ">99.9%", "100%"]
