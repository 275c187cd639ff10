import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline
from scipy.signal import welch

from cardiokit.core.errors import CardiokitError
from cardiokit.features.hrv import (
    HRV_COLUMNS,
    frequency_domain,
    geometric,
    hrv,
    hrv_windows,
    nonlinear,
    time_domain,
)
from cardiokit.io.formats.wfdb_marks import read_annotations

BIN_MS = 1000 / 128


def modulated(n, lf_ms, hf_ms):
    time_s = 0.8 * np.arange(n)
    rr_ms = 800 + lf_ms * np.sin(0.2 * np.pi * time_s) + hf_ms * np.sin(0.5 * np.pi * time_s)
    return rr_ms, time_s


def test_alternating_intervals():
    found = time_domain([800, 900] * 20)
    assert found["rmssd_ms"] == pytest.approx(100)
    assert (found["min_rr_ms"], found["mean_rr_ms"], found["max_rr_ms"]) == (800, 850, 900)
    assert found["mean_rate_bpm"] == pytest.approx(60_000 / 850)
    assert found["pnn50"] == 39 / 40


def test_a_difference_of_exactly_50_ms_is_not_counted_despite_rounding():
    time_s = np.cumsum([288, 306] * 200) / 360
    assert time_domain(np.diff(time_s) * 1000)["pnn50"] == 0


def test_no_difference_is_taken_across_a_rejected_interval():
    found = hrv([800, 810, 820, np.nan, 1200, 1210, 1220])
    assert found["rmssd_ms"] == pytest.approx(10)
    assert found["sd1_ms"] == found["sdsd_ms"] == found["pnn50"] == 0


@pytest.mark.parametrize("n", [75, 400, 100_000])
def test_a_sine_has_half_its_squared_amplitude_as_power(n):
    found = frequency_domain(*modulated(n, lf_ms=30, hf_ms=10))
    assert found["lf_ms2"] == pytest.approx(450, rel=0.02)
    assert found["hf_ms2"] == pytest.approx(50, rel=0.02)
    assert found["lf_share"] == pytest.approx(0.9, abs=0.005)


def test_band_powers_match_scipy():
    rr_ms = np.random.default_rng(0).normal(800, 40, 2_000)
    time_s = rr_ms.cumsum() / 1000
    grid = CubicSpline(time_s, rr_ms)(np.arange(time_s[0], time_s[-1], 0.25))
    hz, density = welch(grid, fs=4, nperseg=1024, nfft=2**15)
    found = frequency_domain(rr_ms)
    for name, low, high in ("lf_ms2", 0.04, 0.15), ("hf_ms2", 0.15, 0.4):
        expected = density[(hz >= low) & (hz < high)].sum() * hz[1]
        assert found[name] == pytest.approx(expected, rel=0.04)


def test_a_long_gap_is_left_out_of_the_spectrum():
    rr_ms, time_s = modulated(3_000, lf_ms=30, hf_ms=10)
    rr_ms[1_000:2_000] = np.nan
    assert frequency_domain(rr_ms, time_s)["lf_ms2"] == pytest.approx(450, rel=0.02)
    rr_ms[::3] = np.nan
    assert np.isnan(list(frequency_domain(rr_ms, time_s).values())).all()


def test_half_a_minute_has_hf_but_no_lf():
    found = frequency_domain(*modulated(38, lf_ms=0, hf_ms=10))
    assert found.pop("hf_ms2") == pytest.approx(50, rel=0.03)
    assert np.isnan(list(found.values())).all()


def test_a_triangular_histogram_gives_its_base():
    heights = [2, 4, 6, 5, 4, 3, 2, 1]
    found = geometric(np.repeat((100.5 + np.arange(8)) * BIN_MS, heights))
    assert found == {"triangular_index": sum(heights) / 6, "tinn_ms": 9 * BIN_MS}


def test_tinn_is_the_best_of_all_triangles():
    rr_ms = np.random.default_rng(1).gamma(4, 15, 500) + 700
    heights = np.bincount((rr_ms / BIN_MS).astype(int), minlength=200)
    peak, bins = heights.argmax(), np.arange(200)

    def error(base):
        triangle = np.interp(bins, [base[0], peak, base[1]], [0, heights[peak], 0])
        return ((heights - triangle) ** 2).sum()

    bases = [(peak - left, peak + right) for left in range(1, 40) for right in range(1, 40)]
    assert geometric(rr_ms)["tinn_ms"] == np.ptp(min(bases, key=error)) * BIN_MS


@pytest.mark.parametrize("rr_ms", [[], [np.nan] * 50, [800], [800, np.nan] * 40])
def test_too_few_intervals_give_nan_and_never_zero(rr_ms):
    found = hrv(rr_ms)
    assert tuple(found) == HRV_COLUMNS
    needs_runs = ["rmssd_ms", "sdsd_ms", "pnn50", "lf_ms2", "hf_ms2", *nonlinear(rr_ms)]
    assert np.isnan([found[name] for name in needs_runs]).all()


def test_a_fixed_rate_has_no_variability_and_no_ratios():
    found = hrv(np.diff(np.arange(200) * 0.8) * 1000)
    assert found["sdnn_ms"] == pytest.approx(0, abs=1e-6)
    undefined = ["lf_hf_ratio", "sd1_sd2_ratio", "sample_entropy", "dfa_alpha1"]
    assert np.isnan([found[name] for name in undefined]).all()


def test_windows_hold_the_intervals_that_end_in_them():
    rr_ms, time_s = modulated(200, lf_ms=30, hf_ms=10)
    rows = hrv_windows(rr_ms, time_s, [59.9, 500], [119.9, 560])
    np.testing.assert_array_equal(rows[0], list(hrv(rr_ms[75:150], time_s[75:150]).values()))
    assert np.isnan(rows[1]).all()
    assert hrv_windows(rr_ms, time_s, [], []).shape == (0, len(HRV_COLUMNS))


@given(st.lists(st.floats(200, 3_000) | st.just(np.nan), max_size=120))
def test_figures_are_never_infinite_and_time_figures_ignore_direction(rr_ms):
    assert not np.isinf(list(hrv(rr_ms).values())).any()
    assert time_domain(rr_ms) == pytest.approx(time_domain(rr_ms[::-1]), abs=1e-6, nan_ok=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0.8, 0.9],), "multiply by 1000"),
        (([800, -5],), "set them to NaN"),
        (([800, np.inf],), "set them to NaN"),
        (([[800, 900]],), "1-D"),
        (([800, 900], [0, 0.8, 1.7]), "each of the 2 intervals"),
        (([800, 900], [1.7, 0.8]), "rising"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(CardiokitError, match=message):
        hrv(*arguments)


def test_import_is_light():
    code = "import sys, cardiokit.features.hrv; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "scipy.signal", "scipy.stats", "sklearn"} & set(loaded)


@pytest.mark.parametrize("record", ["101", "115", "119"])
def test_agrees_with_neurokit2(data, record):
    import neurokit2 as nk

    time_s = read_annotations(data / "mitdb" / f"{record}.atr").beat_time_s
    time_s = time_s[time_s < time_s[1] + 1_791]  # just fills 13 Welch segments
    peaks = np.rint(time_s * 1024).astype(int)  # exact in binary, so no ties at 50 ms or bin edges
    rr_ms = np.diff(peaks) / 1024 * 1000
    ours = hrv(rr_ms)
    theirs = nk.hrv_time(peaks, 1024).iloc[0]
    same = {
        "mean_rr_ms": theirs.HRV_MeanNN,
        "min_rr_ms": theirs.HRV_MinNN,
        "max_rr_ms": theirs.HRV_MaxNN,
        "sdnn_ms": theirs.HRV_SDNN,
        "rmssd_ms": theirs.HRV_RMSSD,
        "sdsd_ms": theirs.HRV_SDSD,
        "pnn50": theirs.HRV_pNN50 / 100,
        "triangular_index": theirs.HRV_HTI,
        "sample_entropy": nk.entropy_sample(rr_ms, tolerance=0.2 * rr_ms.std(ddof=1))[0],
    }
    assert {name: ours[name] for name in same} == pytest.approx(same)
    alpha = nk.fractal_dfa(rr_ms, scale=list(range(4, 17)), overlap=False)[0]
    assert ours["dfa_alpha1"] == pytest.approx(alpha, abs=0.02)
    grid = nk.intervals_process(rr_ms, interpolate=True, interpolation_rate=4, method="cubic")[0]
    spectrum = nk.signal_psd(np.pad(grid, (0, 16), "edge"), 4, normalize=False, window=256)
    # Its own band sums stop at the last bins inside each band, so integrate to the edges.
    for name, low, high in ("lf_ms2", 0.04, 0.15), ("hf_ms2", 0.15, 0.4):
        density = np.interp(np.linspace(low, high, 2_000), spectrum.Frequency, spectrum.Power)
        assert ours[name] == pytest.approx(density.mean() * (high - low), rel=0.03)
    poincare = nk.hrv_nonlinear(peaks[:150], 1024).iloc[0]
    short = nonlinear(rr_ms[:149])
    assert [short["sd1_ms"], short["sd2_ms"], short["sd1_sd2_ratio"]] == pytest.approx(
        [poincare.HRV_SD1, poincare.HRV_SD2, poincare.HRV_SD1SD2]
    )
