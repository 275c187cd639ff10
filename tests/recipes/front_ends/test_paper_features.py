"""The papers' features can see what their recipes must tell apart."""

import numpy as np
import pandas as pd
import pytest

from cardiokit.core.cohort import Excerpts
from cardiokit.core.recording import Recording
from cardiokit.features.papers.modes import COMPONENT_COLUMNS, component_features
from cardiokit.features.papers.pulse_segments import epoch_statistics
from cardiokit.recipes.front_ends import beat_modes, minutes, pulse_epochs
from tests.signal.synthetic_ppg import ppg

RATE_HZ = 250


def ecg(beats_s, widths_s, duration_s, gain=1.0):
    time_s = np.arange(duration_s * RATE_HZ)[:, None] / RATE_HZ - beats_s
    waves = np.exp(-0.5 * (time_s / widths_s) ** 2) + 0.25 * np.exp(-((time_s - 0.28) ** 2) / 0.004)
    x = waves.sum(axis=1) + np.random.default_rng(0).normal(0, 0.005, len(waves))
    return Recording.from_array(gain * x, RATE_HZ, kind="ecg")


def frame(rows):
    return pd.DataFrame(rows.values, columns=rows.columns)


def mode_rows(recording, beats_s, chosen=slice(None)):
    beats = np.rint(beats_s * RATE_HZ).astype(int)
    excerpts = Excerpts(recording, beats[chosen], beats[chosen] + 1, beats)
    return frame(beat_modes.extract(excerpts, n_trials=4))


def test_slices_show_an_early_beat_whatever_the_gain_and_the_other_samples():
    beats_s = np.arange(1.0, 40)
    beats_s[20] -= 0.55
    rows = mode_rows(ecg(beats_s, 0.012, 41), beats_s)
    before = rows["imf3_sd_from_-550_to_-350_ms"]
    assert (before.idxmax(), before.median()) == (20, pytest.approx(0, abs=1e-6))
    few = mode_rows(ecg(beats_s, 0.012, 41, gain=1024), beats_s, [5, 20])
    np.testing.assert_allclose(few, rows.loc[[5, 20]], rtol=1e-3, atol=1e-3)


def test_a_flat_line_has_missing_features():
    flat = Recording.from_array(np.zeros(10 * RATE_HZ), RATE_HZ, kind="ecg")
    assert mode_rows(flat, np.array([3.0])).isna().all(axis=None)
    rows = frame(minutes.extract(Excerpts(flat, np.array([0]), np.array([flat.n_samples]))))
    assert rows.shape == (1, 61)
    assert rows.isna().all(axis=None)


def test_crossings_are_of_the_given_level():
    time = np.arange(1000)
    drift, column = time / 20, COMPONENT_COLUMNS.index("crossing_rate")
    x = drift + np.sin(2 * np.pi * (time + 0.5) / 50)
    assert component_features(x, drift)[column] == pytest.approx(2 / 50, abs=0.002)
    assert component_features(x)[column] < 0.005


def test_one_odd_beat_marks_its_minute():
    beats_s, widths_s = np.arange(0.5, 180, 0.8), np.full(225, 0.012)
    beats_s[110] -= 0.2
    widths_s[190] = 0.03
    starts = np.arange(3) * 60 * RATE_HZ
    rows = frame(minutes.extract(Excerpts(ecg(beats_s, widths_s, 180), starts, starts + 15_000)))
    notch = np.exp(rows["deepest_rr_notch"]) - 0.02
    assert notch.tolist() == pytest.approx([0, np.log(0.8 / 0.6), 0], abs=0.02)
    assert rows["qrs_oddest"][2] > rows["qrs_oddest"][0] + 1.5


def test_epoch_statistics_by_hand():
    found = epoch_statistics(np.array([[1.0, 5], [3, 5]]))
    assert found == pytest.approx([2, 5, *np.log([1.04, 0.04, 2.04, 0.04])])


def test_epochs_tell_an_uneven_pulse_from_an_even_one():
    intervals_s = np.append(np.full(43, 0.7), np.random.default_rng(0).uniform(0.45, 0.95, 50))
    recording = Recording.from_array(ppg(intervals_s.cumsum(), duration_s=60), 100, kind="ppg")
    whole = Excerpts(recording, np.array([0]), np.array([6000]))
    options = {"length": 200, "epoch_s": 30, "aligned": True, "ica": True, "reducers": ["hilbert"]}
    rows = pulse_epochs.VERSIONS[1].extract(whole, **options)
    even, uneven = frame(rows).filter(like="_change").mean(axis=1)
    assert rows.owner.tolist() == [0, 0]
    assert uneven > even + 1
