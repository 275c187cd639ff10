import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardiokit.features.papers.pulse_segments import pulse_segments
from cardiokit.features.ppg.windows import SUMMARY_COLUMNS, TRAIN_COLUMNS, pulse_features
from tests.signal.synthetic_ppg import ppg

PEAKS_S = np.arange(0.5, 120, 0.8)
NOISE = np.random.default_rng(0).normal(size=3000)
pytestmark = pytest.mark.filterwarnings("error")


def features(x, rate_hz=100):
    return pd.DataFrame(pulse_features(x, rate_hz), columns=[*SUMMARY_COLUMNS, *TRAIN_COLUMNS])


def test_a_steady_pulse_gives_its_rate_in_every_family():
    (row,) = features(ppg(PEAKS_S, duration_s=10)).to_dict("records")
    assert np.expm1(row["log_mean_rr_ms"]) == pytest.approx(800, abs=2)
    assert np.exp(row["pulse_3_usual_interval"]) == pytest.approx(0.8, abs=0.01)
    assert np.exp(row["period"]) / 0.8 == pytest.approx(round(np.exp(row["period_ratio"])))
    assert np.exp(row["dominant_frequency"]) - 0.1 == pytest.approx(1.25, abs=0.05)
    assert row["usable_share"] == 1
    assert np.isfinite(row["pulse_12_height"])
    assert np.isnan(row["pulse_14_height"])


@pytest.mark.parametrize(("pause_s", "reset"), [(1.0, 0), (0.8, np.log(0.7 / 0.8))])
def test_a_premature_pulse_is_measured(pause_s, reset):
    intervals_s = [0.5, *[0.8] * 4, 0.6, pause_s, *[0.8] * 5]
    heights = np.where(np.arange(12) == 5, 0.6, 1)
    row = features(ppg(np.cumsum(intervals_s), heights=heights, duration_s=10)).iloc[0]
    assert row["earliest_prematurity"] == pytest.approx(np.log(0.6 / 0.8), abs=0.02)
    assert row["earliest_reset"] == pytest.approx(reset, abs=0.02)
    assert np.exp(row["earliest_steepness"]) == pytest.approx(0.6, abs=0.1)


def test_rate_unit_offset_and_polarity_barely_matter():
    usual = features(ppg(PEAKS_S, duration_s=10)).filter(regex="^(contour|log_mean|rise_s_median)")
    other = features(5e4 - 30 * ppg(PEAKS_S, 1000, duration_s=10), 1000)[usual.columns]
    np.testing.assert_allclose(other, usual, atol=0.03)


def test_minutes_become_windows_that_avoid_gaps_and_share_the_recordings_variability():
    x = ppg(PEAKS_S, duration_s=120)
    x[5000:7500] = np.nan
    rows = features(x)
    assert len(rows) == 10
    np.testing.assert_allclose(np.expm1(rows["log_max_rr_ms"]), 800, atol=15)
    np.testing.assert_allclose(rows["recording_mean_rate_bpm"], 75, atol=0.1)


@pytest.mark.parametrize("x", [np.zeros(1000), np.full(1000, np.nan), NOISE[:50], NOISE[:0]])
def test_a_dead_signal_has_one_empty_row_and_no_segments(x):
    assert features(x).isna().all(axis=1).tolist() == [True]
    assert pulse_segments(x, 100).shape == (0, 200)


def test_segments_start_at_a_foot_and_blind_blocks_do_not():
    x = ppg(PEAKS_S, duration_s=10)
    aligned, blind = (pulse_segments(1e3 - x, 100, aligned=flag) for flag in (True, False))
    np.testing.assert_allclose(aligned[:, :100].argmax(axis=1) / 200, 0.17, atol=0.05)
    np.testing.assert_allclose(aligned.std(axis=1), 1)
    assert blind.shape == (10, 200)
    assert np.ptp(blind.argmax(axis=1)) > 100


@given(
    st.integers(0, 3000),
    st.integers(0, 3000),
    st.integers(0, 500),
    st.floats(0, 2),
    st.sampled_from([25, 100, 333.3, 1000]),
)
def test_any_signal_gives_rows_without_infinities(length, gap, width, noise, rate_hz):
    x = (ppg(PEAKS_S, rate_hz, duration_s=3001 / rate_hz)[:3000] + noise * NOISE)[:length]
    x[gap : gap + width] = np.nan
    assert not np.isinf(pulse_features(x, rate_hz)).any()
    assert np.isfinite(pulse_segments(x, rate_hz)).all()
