"""The filters against SciPy, pandas and signals whose answer is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from cardiokit.signal import filters

NOISE = np.random.default_rng(0).normal(size=6_000)
SERIES = st.lists(st.floats(-1e3, 1e3), min_size=1, max_size=60).map(np.array)
WIDTHS = st.integers(1, 25)


def tone(hz, rate_hz, n):
    return np.sin(2 * np.pi * hz * np.arange(n) / rate_hz + 0.4)


def rolling(x, width):
    return pd.Series(x).rolling(width // 2 * 2 + 1, center=True, min_periods=1)


@pytest.mark.parametrize("order", [2, 4, 6])
@pytest.mark.parametrize(("name", "cutoff_hz"), [("lowpass", 30), ("highpass", 2)])
def test_butterworth_filters_match_scipy_away_from_the_ends(name, cutoff_hz, order):
    expected = signal.sosfiltfilt(
        signal.butter(order, cutoff_hz, name, fs=250, output="sos"), NOISE
    )
    found = getattr(filters, name)(NOISE, 250, cutoff_hz, order)
    np.testing.assert_allclose(found[1500:-1500], expected[1500:-1500], atol=1e-6)


def test_a_band_keeps_its_tone_without_delay():
    inside = tone(10, 250, 5_000)
    x = inside + tone(0.1, 250, 5_000) + tone(100, 250, 5_000)
    found = filters.bandpass(x, 250, 1, 40, order=4)
    np.testing.assert_allclose(found[500:-500], inside[500:-500], atol=1e-3)


def test_an_offset_and_a_drift_leave_no_step_at_the_ends():
    assert np.abs(filters.highpass(500 + np.linspace(0, 5, 2_000), 100, 1)).max() < 1e-3


def test_an_odd_order_is_refused():
    with pytest.raises(ValueError, match="even"):
        filters.lowpass(NOISE, 250, 30, order=3)


@pytest.mark.parametrize(("rate_hz", "new_hz"), [(360, 100), (128, 125), (100, 360), (54.75, 100)])
def test_resampling_keeps_a_tone_and_its_timing(rate_hz, new_hz):
    found = filters.resample(tone(7, rate_hz, 2_000), rate_hz, new_hz)
    assert len(found) == int(1_999 * new_hz / rate_hz) + 1
    np.testing.assert_allclose(found[100:-100], tone(7, new_hz, len(found))[100:-100], atol=0.01)


@pytest.mark.parametrize(("hz", "stop_hz"), [(60, None), (170, None), (50, 48)])
def test_resampling_takes_50_db_off_the_stop_band(hz, stop_hz):
    found = filters.resample(tone(hz, 360, 3_600), 360, 100, stop_hz)
    assert np.abs(found[50:-50]).max() < 10 ** (-50 / 20)


@pytest.mark.parametrize("n", [0, 1, 2])
def test_the_shortest_signals_pass(n):
    assert len(filters.highpass(np.ones(n), 100, 1)) == n
    np.testing.assert_allclose(filters.resample(np.ones(n), 100, 100), np.ones(n))


@given(SERIES, WIDTHS)
def test_moving_mean_and_maximum_match_pandas(x, width):
    np.testing.assert_allclose(filters.moving_mean(x, width), rolling(x, width).mean(), atol=1e-9)
    np.testing.assert_array_equal(filters.moving_max(x, width), rolling(x, width).max())


@given(SERIES, WIDTHS, st.floats(0, 1), st.integers(2, 6))
def test_a_moving_quantile_skips_gaps_as_pandas_does(x, width, quantile, gap_every):
    x[::gap_every] = np.nan
    expected = rolling(x, width).quantile(quantile)
    np.testing.assert_allclose(filters.moving_quantile(x, width, quantile), expected, atol=1e-9)
