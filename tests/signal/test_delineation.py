import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardiokit.analysis.samples import sample_ecg
from cardiokit.core.errors import CardiokitError
from cardiokit.signal import delineate, detect_beats
from cardiokit.signal.delineation.matching import match_wave
from tests.simulated_ecg import P_S, QRS_S, ecg, sinus, sinus_onsets_s
from training import wave_references as references

TOLERANCE_S = np.array([0.02, 0.02, 0.012, 0.015, 0.025])[:, None]


def offsets_s(waves, onsets_s):
    return np.array(waves[1:]) - onsets_s


@pytest.mark.parametrize("rate_hz", [100, 128, 360, 2000])
def test_known_boundaries_are_found_at_any_rate(rate_hz):
    found = offsets_s(delineate(sinus(rate_hz), rate_hz), sinus_onsets_s())
    true = np.array([-0.16, P_S - 0.16, 0, QRS_S, 0.39])[:, None]
    assert (np.abs(found - true) < TOLERANCE_S).all()


@given(pr_s=st.floats(0.13, 0.3), qt_s=st.floats(0.32, 0.54))
def test_pr_and_qt_follow_the_signal(pr_s, qt_s):
    waves = delineate(sinus(rr_s=1.1, n_beats=10, pr_s=pr_s, qt_s=qt_s), 250)
    assert waves.qrs_onset_s - waves.p_onset_s == pytest.approx(pr_s, abs=0.022)
    assert waves.t_end_s - waves.qrs_onset_s == pytest.approx(qt_s, abs=0.03)


def test_each_beat_has_its_own_pr():
    onsets_s, pr_s = sinus_onsets_s(), 0.17 + 0.015 * (np.arange(24) % 3)
    waves = delineate(ecg(onsets_s, onsets_s - pr_s), 250)
    assert np.std(waves.qrs_onset_s - waves.p_onset_s - pr_s) < 0.4 * pr_s.std()


def test_a_beat_without_a_p_wave_gets_none():
    onsets_s, lacking = sinus_onsets_s(), np.isin(np.arange(24), [5, 14])
    waves = delineate(ecg(onsets_s, onsets_s[~lacking] - 0.16), 250)
    np.testing.assert_array_equal(np.isnan(waves.p_onset_s), lacking)
    junctional = delineate(ecg(onsets_s, []), 250)
    assert np.isnan(junctional.p_end_s).all() and np.isfinite(junctional.t_end_s).all()


@given(exponent=st.integers(-9, 9), sign=st.sampled_from([-1, 1]), offset=st.floats(-50, 50))
def test_unit_polarity_and_offset_play_no_part(exponent, sign, offset):
    x = sample_ecg().read(0, 7200)
    beats = detect_beats(x, 360)
    changed = delineate(sign * 10.0**exponent * (x + offset), 360, beats)
    np.testing.assert_allclose(changed, delineate(x, 360, beats), atol=0.0011)


@pytest.mark.parametrize(
    "bad", [np.zeros, lambda n: np.full(n, np.nan), np.random.default_rng(1).standard_normal]
)
def test_a_bad_lead_costs_nothing(bad):
    x = sinus()
    both, alone = delineate([bad(len(x)), x], 250), delineate(x, 250)
    np.testing.assert_allclose(both[1:], alone[1:], atol=0.01)


def test_no_boundary_lies_in_a_gap_and_noise_hides_the_small_waves():
    x, onsets_s = sinus(), sinus_onsets_s()
    peaks = np.rint(250 * (onsets_s + 0.04)).astype(int)
    x[peaks[5] + 40 : peaks[8] + 30] = np.nan
    x[peaks[15] - 70 : peaks[15] - 15] += np.random.default_rng(0).normal(0, 0.4, 55)
    found = np.array(delineate(x, 250, peaks)[1:])
    assert np.isnan(found[:, 6:8]).all() and np.isnan(found[4, 5]) and np.isnan(found[0, 15])
    assert np.isfinite(found[:, 9:14]).all()


@given(seed=st.integers(0, 999), n_samples=st.integers(1, 3000), n_beats=st.integers(0, 40))
def test_boundaries_are_in_order_and_inside_whatever_is_given(seed, n_samples, n_beats):
    rng = np.random.default_rng(seed)
    x = sample_ecg().read(100 * seed, 100 * seed + n_samples) + rng.normal(0, 0.1, n_samples)
    beats = np.unique(rng.integers(n_samples, size=n_beats))
    for waves in (delineate(x, 360), delineate(x, 360, beats)):
        found = np.array(waves[1:])
        assert not ((found < -0.001) | (found > n_samples / 360 + 0.001)).any()
        assert not (found < np.fmax.accumulate(found)).any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.zeros((5000, 2)), 250), "a row for each lead"),
        (([], 250), "shape"),
        ((np.zeros(500), 10), "50 Hz"),
        ((np.zeros(500), 250, [0.4, 1.2]), "whole sample numbers"),
        ((np.zeros(500), 250, [500]), "0 to 499"),
        ((np.zeros(500), 250, [300, 100]), "ascending"),
    ],
)
def test_wrong_input_is_named(arguments, message):
    with pytest.raises(CardiokitError, match=message):
        delineate(*arguments)


def test_a_match_gives_shift_and_gain_whatever_the_baseline():
    def bump(middle):
        return np.exp(-0.5 * ((np.arange(60) - middle) / 3) ** 2)

    shifts, gains = np.resize([-2.5, 0, 1.3], 150), np.resize([1, 0.8], 150)
    rows = gains[:, None] * bump(30 + shifts[:, None]) + 0.1 * np.arange(60) - 4
    templates, weights = np.float32([[bump(30)] * 2]), np.ones((1, 150), "f4")
    group, windows = np.arange(150) // 100, np.array([[18, 43]] * 2)
    fit = match_wave(np.float32([rows]), templates, group, windows, weights, 8)
    np.testing.assert_allclose(fit.shift, shifts, atol=0.15)
    np.testing.assert_allclose(fit.gain, gains, atol=0.03)


def test_the_shipped_network_agrees_with_the_cardiologists_of_ludb(data):
    """It has seen these records, so this guards the path from signal to boundary, and no more."""
    errors = []
    for name in ("1", "2", "4", "5", "7", "44", "55", "71", "95", "127"):
        path = data / "ludb" / "data" / name
        x, rate_hz = references.read_signals(path, ["ii"])
        waves = delineate(x, rate_hz)
        errors.append(
            references.errors_ms(waves[1:], references.read_marks(path.with_suffix(".ii")))
        )
        assert np.isnan(waves.p_onset_s).all() == (name in ("44", "95"))  # atrial fibrillation
    means, spreads, _, found = references.score(errors)
    assert (np.abs(means) < 15).all() and (spreads < [20, 14, 9, 12, 45]).all() and found > 0.97
