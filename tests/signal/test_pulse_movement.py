"""Movement is unusable and never a wrong rate, while arrhythmia stays readable."""

import numpy as np
import pytest

from cardiokit.analysis.pulse_types import keeps_time
from cardiokit.core.beats import Beats
from cardiokit.core.spans import NO_SPANS, covered, total
from cardiokit.io.catalogue.ppg_files import LIU_RHYTHMS, liu_files, liu_members
from cardiokit.signal.detection import find_beats
from cardiokit.signal.ppg.detector import detect_pulses
from tests.signal.synthetic_ppg import gait, noise, ppg

DURATION_S = 150
TIME_S = np.arange(DURATION_S * 100) / 100
BOUT = (TIME_S > 40) & (TIME_S < 110)
NOISE = noise(len(TIME_S))


def peaks_of(intervals_s):
    peaks_s = 0.5 + np.cumsum(np.resize(intervals_s, 600))
    return peaks_s[peaks_s < DURATION_S - 0.6]


def pulse(peaks_s, heights=1.0):
    return ppg(peaks_s, heights=heights, duration_s=DURATION_S)


def wrong_share(beats, interval_s):
    read_s = beats.intervals_s[np.isfinite(beats.intervals_s)]
    return np.mean(np.abs(read_s / interval_s - 1) > 0.25)


GAITS = {
    "arm swing in walking": (0.8, [1, 0.3]),
    "strides": (1.4, [1, 0.25]),
    "strides and steps": (1.4, [1, 0.7, 0.1]),
    "steps": (1.45, [0.2, 1]),
}


@pytest.mark.parametrize("phase", [0, 1.5, 3, 4.5])
@pytest.mark.parametrize("name", GAITS)
def test_a_bout_of_movement_is_unusable_and_the_rest_is_read(name, phase):
    movement = 3 * BOUT * gait(TIME_S, *GAITS[name], phases=(0, phase, 0))
    beats = detect_pulses(pulse(peaks_of(0.53)) + movement + 0.01 * NOISE, 100)
    assert covered(beats.unusable, 4000, 11000) > 0.93 * 7000
    assert covered(beats.unusable, [0, 11500], [3500, 15000]).sum() == 0
    assert wrong_share(beats, 0.53) < 0.03


@pytest.mark.parametrize("level", [0, 50_000])
def test_movement_does_not_turn_the_wave_over(level):
    peaks_s = peaks_of(0.7)
    leaning = -3 * (TIME_S > 50) * gait(TIME_S, 0.8, [1, 0.35])
    beats = detect_pulses(level - pulse(peaks_s) - leaning, 100).between(0, 4500)
    np.testing.assert_allclose(beats.time_s, peaks_s[peaks_s < 45], atol=0.05)


def test_a_change_of_gain_is_no_movement():
    beats = detect_pulses(pulse(peaks_of(0.6)) * np.where(BOUT, 5, 1), 100)
    assert total(beats.unusable) < 500


def test_a_steady_pulse_is_read_through_light_movement():
    x = pulse(peaks_of(0.6)) + 0.1 * gait(TIME_S, 0.9, [1, 0.5]) + 0.07 * NOISE
    beats = detect_pulses(x, 100)
    assert total(beats.unusable) < 0.2 * len(x)
    assert wrong_share(beats, 0.6) == 0


def test_a_fast_pulse_that_movement_flattens_is_not_skipped():
    peaks_s = peaks_of(0.4)
    heights = np.resize([1] * 12 + [1, 0.6] * 4, len(peaks_s))
    beats = detect_pulses(pulse(peaks_s, heights) + 0.02 * NOISE, 100)
    assert len(beats.samples) > 0.97 * len(peaks_s)
    assert wrong_share(beats, 0.4) == 0


RHYTHMS = {
    "fibrillation": 0.38 + np.random.default_rng(0).gamma(4, 0.09, 600),
    "bigeminy": [0.55, 1.1],
    "premature beats": [0.8] * 12 + [0.55, 1.05],
    "dropped beats": [0.8] * 12 + [1.6],
    "a run of tachycardia": [0.8] * 60 + [0.36] * 120 + [0.8] * 100,
    "a pause": [0.8] * 90 + [4.0],
    "sinus arrhythmia": 0.95 + 0.17 * np.sin(1.3 * np.arange(600)),
}


@pytest.mark.parametrize("name", RHYTHMS)
def test_arrhythmia_is_not_taken_for_movement(name):
    peaks_s = peaks_of(RHYTHMS[name])
    heights = np.clip(np.diff(peaks_s, prepend=-1) / 0.8, 0.6, 1.1)
    beats = detect_pulses(pulse(peaks_s, heights) + 0.015 * NOISE, 100)
    assert len(beats.unusable) == 0
    assert len(beats.samples) == pytest.approx(len(peaks_s), abs=2)


def test_strips_of_every_rhythm_stay_readable(data):
    members = [m for path in liu_files(data / "liu2022") for m in liu_members(path)][::12]
    lost = np.array([total(find_beats(m.excerpts.recording).unusable) / 1000 for m in members])
    rhythms = np.concatenate([member.labels for member in members])
    assert lost.mean() < 0.03
    assert all(lost[rhythms == rhythm].mean() < 0.1 for rhythm in LIU_RHYTHMS)


def test_scattered_pulses_keep_time_and_fibrillation_does_not():
    scattered_s = 0.5 * np.arange(1, 121) + np.random.default_rng(0).normal(0, 0.02, 120)
    fibrillating_s = 61 + np.cumsum(RHYTHMS["fibrillation"][:80])
    samples = np.rint(100 * np.append(scattered_s, fibrillating_s)).astype(np.int64)
    spans = np.array([[0, 6050], [6100, 13000], [0, 1000], [0, 20]])  # the last two are too short
    assert keeps_time(Beats(samples, NO_SPANS, 100), spans).tolist() == [True, False, False, False]
