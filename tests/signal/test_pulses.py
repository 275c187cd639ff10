import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cardiokit
from cardiokit.core.errors import CardiokitError
from cardiokit.core.recording import Recording
from cardiokit.core.spans import within
from cardiokit.evaluation.ec57 import compare, gross
from cardiokit.io.recordings import open_recording
from cardiokit.signal.detection import find_beats
from cardiokit.signal.filters import bandpass
from cardiokit.signal.ppg.detector import detect_pulses
from cardiokit.signal.qrs.detector import detect_beats
from tests.signal.synthetic_ppg import ppg
from training.references import read_capnobase

REGULAR_S = np.arange(0.5, 39.5, 0.8)


def assert_found(beats, peaks_s, within_s=0.05):
    np.testing.assert_allclose(beats.time_s, peaks_s, atol=within_s)
    assert len(beats.unusable) == 0


@pytest.mark.parametrize("rate_hz", [25, 54.75, 125, 1000])
@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (-300, 2e6), (1e-6, 0)])
def test_rate_unit_offset_and_polarity_do_not_matter(rate_hz, gain, offset):
    assert_found(detect_pulses(gain * ppg(REGULAR_S, rate_hz) + offset, rate_hz), REGULAR_S)


@pytest.mark.parametrize("rate_bpm", [30, 45, 120, 200])
def test_slow_and_fast_hearts(rate_bpm):
    peaks_s = np.arange(0.4, 39.8, 60 / rate_bpm)
    assert_found(detect_pulses(ppg(peaks_s), 100), peaks_s)


@pytest.mark.parametrize("early", [[10, 30], slice(1, None, 2)], ids=["single", "bigeminy"])
def test_weak_premature_pulses_are_found(early):
    peaks_s, heights = REGULAR_S.copy(), np.ones(len(REGULAR_S))
    peaks_s[early] -= 0.18
    heights[early] = 0.4
    assert_found(detect_pulses(ppg(peaks_s, heights=heights), 100), peaks_s)


def test_clipped_pulses_are_found():
    assert_found(detect_pulses(ppg(REGULAR_S).clip(0.05, 0.5), 100), REGULAR_S, within_s=0.15)


def test_hum_and_drift_do_not_hide_pulses():
    time_s = np.arange(10_000) / 250
    x = ppg(REGULAR_S, 250) + np.sin(2 * np.pi * 50 * time_s) + 3 * np.sin(time_s)
    assert_found(detect_pulses(x, 250), REGULAR_S)


def test_two_seconds_are_enough():
    peaks_s = np.array([0.3, 1.05, 1.8])
    assert_found(detect_pulses(ppg(peaks_s, 1000, duration_s=2.1), 1000), peaks_s)


def test_a_pause_is_not_unusable():
    peaks_s = np.delete(REGULAR_S, [20, 21, 22])
    assert_found(detect_pulses(ppg(peaks_s), 100), peaks_s)


@pytest.mark.parametrize("damage", [np.nan, 0.0, 3 * np.random.default_rng(0).normal(size=800)])
def test_a_damaged_stretch_is_unusable_and_the_rest_is_read(damage):
    x = ppg(REGULAR_S)
    x[1600:2400] = damage
    beats = detect_pulses(x, 100)
    assert within(np.arange(1650, 2350), beats.unusable).all()
    assert np.diff(beats.unusable).sum() < 1300
    np.testing.assert_allclose(beats.intervals_s[np.isfinite(beats.intervals_s)], 0.8, atol=0.05)


NOISE = np.random.default_rng(1).normal(size=30_000)
TIME_S = np.arange(len(NOISE)) / 250
NO_HEART = {
    "white": NOISE,
    "brown": NOISE.cumsum(),
    "in band": bandpass(NOISE, 250, 0.7, 3),
    "breathing": np.sin(2 * np.pi * 0.3 * TIME_S),
    "quantised drift": np.round(20 * np.sin(0.3 * TIME_S)),
    "ramp": TIME_S,
    "49 Hz": np.sin(2 * np.pi * 49 * TIME_S),
    "60 Hz": np.sin(2 * np.pi * 60 * TIME_S),
    "flat": np.full(5000, 7.0),
    "missing": np.full(5000, np.nan),
    "a moment": ppg(REGULAR_S, 250)[:200],
}


@pytest.mark.parametrize("name", NO_HEART)
def test_no_pulses_without_a_heart(name):
    beats = detect_pulses(NO_HEART[name], 250)
    assert len(beats.samples) == 0
    assert beats.unusable.tolist() == [[0, len(NO_HEART[name])]]


@pytest.mark.parametrize("rate_hz", [25, 64, 125, 360])
def test_no_pulses_in_smooth_drift(rate_hz):
    time_s = np.arange(90 * rate_hz) / rate_hz
    for drift_hz in np.arange(0.02, 0.6, 0.03):
        x = np.sin(2 * np.pi * drift_hz * time_s) + time_s / 9
        assert len(detect_pulses(x, rate_hz).samples) == 0, drift_hz


@given(st.integers(0, 1500), st.integers(0, 1500), st.integers(0, 300), st.floats(0, 0.5))
def test_pulses_ascend_inside_the_signal_and_outside_unusable_spans(length, gap, width, noise):
    x = ppg(REGULAR_S)[:length] + noise * NOISE[:length]
    x[gap : gap + width] = np.nan
    beats = detect_pulses(x, 100)
    assert (np.diff(beats.samples, prepend=-1, append=length) > 0).all()
    assert (np.diff(beats.unusable.ravel()) > 0).all()
    assert not within(beats.samples, beats.unusable).any()


@pytest.mark.parametrize("sine_hz", [0.7, 1.2, 1.8, 2.5, 3.2])
@pytest.mark.parametrize(("hiss", "drift"), [(0, 0), (0.05, 0), (0.01, 1)])
def test_a_sine_is_no_pulse(sine_hz, hiss, drift):
    x = np.sin(2 * np.pi * sine_hz * TIME_S) + hiss * NOISE + drift * np.sin(1.5 * TIME_S)
    assert detect_pulses(x, 250).unusable.tolist() == [[0, len(x)]]


@pytest.mark.parametrize("rate_hz", [20, 25, 32, 64])
def test_pulses_are_timed_between_samples(rate_hz):
    peaks_s = 0.5 + np.cumsum(0.77 + 0.01 * np.sin(np.arange(49)))
    beats = detect_pulses(ppg(peaks_s, rate_hz), rate_hz)
    np.testing.assert_allclose(beats.intervals_s[1:-1], np.diff(peaks_s)[1:-1], atol=0.003)
    assert beats.samples.dtype == np.int64
    assert np.abs(beats.fractions).max() <= 0.5


def test_times_between_samples_survive_cutting_and_joining():
    peaks_s = np.arange(0.5, 39.5, 0.77)
    x = np.tile(ppg(peaks_s, 25), 100)  # over an hour, so two pieces
    whole, joined = detect_pulses(x, 25), find_beats(Recording.from_array(x, 25, "ppg"))
    np.testing.assert_allclose(joined.time_s, whole.time_s, atol=1e-4)
    part = joined.between(50_000, 51_000)
    np.testing.assert_allclose(part.time_s[1:-1], peaks_s[1:-1], atol=0.02)
    np.testing.assert_allclose(part.intervals_s[1:-1], 0.77, atol=0.003)


@pytest.mark.parametrize("rate_hz", [25, 50, 100])
def test_a_noisy_pulse_of_a_few_levels_is_read(rate_hz):
    peaks_s = np.arange(0.4, 40, 0.58)
    x = 4 * ppg(peaks_s, rate_hz)
    beats = detect_pulses(np.round(x + 0.4 * NOISE[: len(x)]), rate_hz)
    assert_found(beats.between(2 * rate_hz, len(x)), peaks_s[peaks_s > 2] - 2, within_s=0.08)


def test_rmssd_at_25_hz_is_that_of_the_full_rate(data):
    recording, _ = read_capnobase(next((data / "capnobase").glob("0103*")))
    x = recording.read(0, 120 * 300)
    full, thinned = (
        cardiokit.analyze(x[::step], fs=300 / step, kind="ppg").hrv["rmssd_ms"] for step in (1, 12)
    )
    assert thinned == pytest.approx(full, abs=1)
    assert thinned < 8


def test_bad_arguments_are_explained():
    with pytest.raises(CardiokitError, match="one channel"):
        detect_pulses(np.zeros((500, 2)), 100)
    with pytest.raises(CardiokitError, match="sampling rate"):
        detect_pulses(np.zeros(500), 5)


def test_capnobase_expert_peaks(data):
    confusions = []
    for recording, expert in map(read_capnobase, sorted((data / "capnobase").glob("*.mat"))):
        found = detect_pulses(recording.read(), recording.rate_hz).samples
        clean_s = (s[~within(s, expert.unusable)] / 300 for s in (expert.samples, found))
        confusions.append(compare(*clean_s))
    assert gross(confusions).detection.f1 >= 0.999


def test_pulses_in_atrial_fibrillation_follow_the_ecg(data):
    path = data / "formats/mimic-perform-af/mimic_perform_af_019.hea"
    pulses = detect_pulses(open_recording(path, kind="ppg").read(), 125)
    transit = 77  # samples from R peak to pulse in this record
    expected = detect_beats(open_recording(path, kind="ecg").read(), 125).samples + transit
    expected = expected[~within(expected, pulses.unusable)]
    assert len(expected) > 1500
    assert compare(expected / 125, pulses.time_s).detection.f1 > 0.98
