import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cardiokit.core.beats import Beats
from cardiokit.features.ragged import gather, row_mean, row_quantiles, window_index
from cardiokit.features.rhythm import irregularity, median_beat, oscillation, repetition
from cardiokit.features.rhythm.windows import sliding_windows

TIME_S = np.arange(3000) / 100
BEATS_S = np.arange(1, 29.5, 0.9)
EVERYTHING = np.array([[0, 10**9]])


def beats_at(time_s, unusable=()):
    samples = np.rint(np.array(time_s) * 1000).astype(np.int64)
    return Beats(samples, np.reshape(unusable, (-1, 2)).astype(np.int64), 1000)


def bumps(centres_s, width_s):
    return np.exp(-(((TIME_S - centres_s[:, None]) / width_s) ** 2) / 2).sum(axis=0)


def ecg(p_s, qrs_width_s=0.012):
    noise = np.random.default_rng(0).normal(0, 0.004, len(TIME_S))
    p_and_t = 0.12 * bumps(p_s, 0.02) + 0.3 * bumps(BEATS_S + 0.26, 0.04)
    return bumps(BEATS_S, qrs_width_s) + p_and_t + noise


def named(module, row):
    return dict(zip(module.COLUMNS, row, strict=True))


def test_ragged_statistics_agree_with_numpy():
    values = np.array([3, 1, np.nan, 4, 1.5, 9, 2, 6])
    rows = gather(values, window_index(np.array([0, 3]), np.array([4, 8]), len(values)))
    assert row_mean(rows) == pytest.approx([8 / 3, 4.5])
    expected = np.nanquantile(rows, [0, 0.5, 0.9], axis=1, method="nearest")
    assert np.array_equal(row_quantiles(rows, 0, 0.5, 0.9), expected)


@given(st.integers(1, 5000), st.integers(50, 500), st.integers(10, 50))
def test_sliding_windows_reach_both_ends_without_a_long_hop(n_samples, length, hop):
    windows = sliding_windows(n_samples, length, hop)
    assert (windows[0, 0], windows[-1, 1]) == (0, n_samples)
    assert (np.diff(windows) == min(length, n_samples)).all()
    assert (np.diff(windows[:, 0]) <= hop + 1).all()


def test_trigeminy_repeats_at_lag_three_and_fits_one_cycle():
    beats = beats_at(np.cumsum([1] + [0.8, 0.5, 1.1] * 10))
    row = named(irregularity, irregularity.irregularity(beats, EVERYTHING)[0])
    expected = {"intervals": 30, "interval_s": 0.8, "shortest": 0.625, "best_lag": 0}
    expected |= {"mode_share": 1 / 3, "pairs_5pc": 9 / 29, "after_short_spread": 0}
    expected |= {"cycle_ratio": 1, "cycle_share": 1, "cycle_misfit": 0}
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-5)


def test_no_interval_is_taken_across_a_gap_or_a_pause():
    beats = beats_at([1, 2, 3, 5, 6, 12, 13], unusable=[3500, 4500])
    row = named(irregularity, irregularity.irregularity(beats, EVERYTHING)[0])
    assert (row["intervals"], row["longest"]) == (4, 1)


def test_a_window_is_described_the_same_among_others():
    beats = beats_at(np.random.default_rng(0).uniform(0.4, 1.2, 100).cumsum())
    windows = np.array([[0, 60_000], [20_000, 30_000]])
    alone = irregularity.irregularity(beats, windows[1:])
    assert irregularity.irregularity(beats, windows)[1:] == pytest.approx(alone, abs=1e-5)


def test_p_waves_are_coherent_only_if_they_keep_their_place():
    scattered_s = np.random.default_rng(1).uniform(0, 30, 150)
    sinus, inverted, chaotic = (
        named(repetition, repetition.repetition(x, beats_at(BEATS_S), EVERYTHING)[0])
        for x in (ecg(BEATS_S - 0.17), -900 * ecg(BEATS_S - 0.17), ecg(scattered_s))
    )
    assert sinus["p_coherence"] > 0.95
    assert abs(chaotic["p_coherence"]) < 0.1
    assert sinus["usual_share"] == chaotic["usual_share"] == 1
    assert inverted == pytest.approx(sinus, abs=1e-4, nan_ok=True)


def test_the_median_beat_gives_back_the_waves_it_was_made_of():
    narrow, wide = (
        named(median_beat, median_beat.median_beat(-5 * ecg(BEATS_S - 0.17, width_s), BEATS_S))
        for width_s in (0.012, 0.024)
    )
    assert (narrow["p_ms"], narrow["t_ms"], narrow["qrs_upright"]) == (-170, 260, 0)
    assert [narrow["p_height"], narrow["t_height"]] == pytest.approx([0.12, 0.3], abs=0.01)
    assert 320 <= narrow["t_end_ms"] <= 380
    assert wide["qrs_ms"] > 1.5 * narrow["qrs_ms"]


def test_oscillation_of_a_sine():
    windows = oscillation.half_overlapping(7 * np.sin(2 * np.pi * 5 * TIME_S + 0.3))
    row = named(oscillation, oscillation.oscillation(windows)[0])
    expected = {"level_kurtosis": 1.5, "peak_hz": 5, "crossing_hz": 5, "repeat_s": 0.2}
    assert {name: row[name] for name in expected} == pytest.approx(expected, rel=0.03)
    assert row["peak_share"] > 0.98
    assert oscillation.slope_occupancy(windows) == pytest.approx(8**0.5 / np.pi, abs=0.01)


def test_oscillation_moments_agree_with_scipy():
    windows = oscillation.half_overlapping(ecg(BEATS_S - 0.17))
    columns = named(oscillation, oscillation.oscillation(windows).T)
    assert columns["level_kurtosis"] == pytest.approx(stats.kurtosis(windows, 1) + 3, rel=1e-4)
    assert columns["level_skew"] == pytest.approx(stats.skew(windows, 1), rel=1e-4)
