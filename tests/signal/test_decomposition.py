from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PyEMD import EMD
from scipy.interpolate import CubicSpline
from scipy.signal import argrelmax

from cardiokit.core.errors import CardiokitError
from cardiokit.io.recordings import open_recording
from cardiokit.signal.decomposition.empirical import eemd, emd

TIME_S = np.arange(1_500) / 500
SLOW, FAST = np.sin(2 * np.pi * 5 * TIME_S), 0.5 * np.sin(2 * np.pi * 40 * TIME_S + 0.3)


def noise(*shape):
    return np.random.default_rng(1).standard_normal(shape)


def test_emd_separates_two_tones():
    modes = emd(SLOW + FAST, n_imfs=2)
    np.testing.assert_allclose(modes[:2, 500:-500], np.array([FAST, SLOW])[:, 500:-500], atol=0.03)


@pytest.mark.parametrize("first", [-5.0, 0.0, 5.0])
def test_one_sift_subtracts_the_mean_of_two_splines_up_to_the_ends(first):
    x = np.r_[first, noise(60), -first]

    def upper_envelope(y):
        peaks = argrelmax(y)[0]
        heights = [max(y[0], y[peaks[0]]), *y[peaks], max(y[-1], y[peaks[-1]])]
        return CubicSpline([0, *peaks, len(y) - 1], heights, bc_type="clamped")(np.arange(len(y)))

    expected = x - (upper_envelope(x) - upper_envelope(-x)) / 2
    np.testing.assert_allclose(emd(x, n_imfs=1, n_sifts=1)[0], expected, atol=1e-12)


def test_emd_agrees_with_pyemd_away_from_the_ends_of_a_quantised_ecg(data):
    x = open_recording(data / "mitdb" / "101").read(0, 6_000)
    theirs = EMD(FIXE=10).emd(x, max_imf=4)
    np.testing.assert_allclose(emd(x)[:, 2_000:4_000], theirs[:, 2_000:4_000], atol=1e-9)


@pytest.mark.parametrize(("n_imfs", "n_trials"), [(3, 1), (3, 20), (7, 5)])
def test_eemd_is_the_mean_of_emd_over_paired_noise(n_imfs, n_trials):
    x = (SLOW + FAST)[:400]
    draws = np.random.default_rng(7).standard_normal((10, len(x)), dtype=np.float32)
    paired = np.stack([draws, -draws], axis=1).reshape(20, -1)[:n_trials].astype(float)
    expected = emd(x + 0.2 * x.std() * paired, n_imfs).mean(axis=0)
    found = eemd(x, n_imfs, n_trials, seed=7)
    np.testing.assert_allclose(found[:-1], expected[:-1], atol=2e-3)


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=80), st.integers(1, 8))
def test_a_fixed_number_of_rows_sums_to_the_input(x, n_imfs):
    for modes in emd(x, n_imfs), eemd(x, n_imfs, n_trials=3):
        assert modes.shape == (n_imfs + 1, len(x))
        np.testing.assert_allclose(modes.sum(axis=0), x, atol=1e-6)


def test_missing_modes_are_zeros():
    for modes in emd(np.arange(50) ** 2), emd(np.sin(np.linspace(0, 6, 50))), eemd(np.ones(50)):
        assert not modes[:-1].any()


def test_eemd_does_not_depend_on_gain_or_offset():
    x = noise(300)
    np.testing.assert_allclose(eemd(1e-6 * x + 5)[:-1] * 1e6, eemd(x)[:-1], atol=1e-3)


def test_rows_of_a_matrix_get_the_result_they_would_get_alone():
    rows = noise(7, 100)
    np.testing.assert_array_equal(eemd(rows, n_trials=5), [eemd(x, n_trials=5) for x in rows])
    np.testing.assert_array_equal(emd(rows), [emd(x) for x in rows])


def test_seeds_hold_across_threads():
    x, seeds = noise(2_000), [0, 1] * 4
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda seed: eemd(x, seed=seed), seeds))
    np.testing.assert_array_equal(results, [eemd(x, seed=seed) for seed in seeds])
    assert not np.allclose(results[0], results[1])


def test_the_input_is_left_alone():
    x = np.repeat(noise(40), 3)
    emd(x), eemd(x)
    np.testing.assert_array_equal(x, np.repeat(noise(40), 3))


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([1, np.nan, 2], {}, "NaN"),
        ([], {}, "shape"),
        (noise(2, 2, 9), {}, "shape"),
        (SLOW, {"n_trials": 0}, "n_trials"),
        (SLOW, {"n_imfs": 2.5}, "n_imfs"),
    ],
)
def test_bad_input(x, options, message):
    with pytest.raises(CardiokitError, match=message):
        eemd(x, **options)
