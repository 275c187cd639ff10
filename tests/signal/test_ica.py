import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import FastICA

from cardiokit.signal.decomposition.ica import fast_ica, ica_denoise

TIME_S = np.arange(2000) / 200
PULSE = np.sin(2 * np.pi * 1.2 * TIME_S) + 0.4 * np.sin(2 * np.pi * 2.4 * TIME_S + 1)
NOISE = np.random.default_rng(0).normal(size=len(TIME_S))


def test_unmixing_matches_scikit_learn():
    rng = np.random.default_rng(0)
    sources = np.column_stack([np.sign(PULSE), rng.uniform(-1, 1, 2000), rng.laplace(size=2000)])
    X = sources @ rng.normal(size=(3, 3))
    unmixing, mixing = fast_ica(X)
    peer = FastICA(algorithm="deflation", w_init=np.eye(3)).fit_transform(X)
    ours = X @ unmixing.T
    assert (np.abs(np.corrcoef(ours.T, peer.T)[:3, 3:].diagonal()) > 0.999).all()
    assert (np.abs(np.corrcoef(ours.T, sources.T)[:3, 3:]).max(axis=0) > 0.99).all()
    np.testing.assert_allclose(mixing @ unmixing, np.eye(3), atol=1e-9)


def test_dropping_nothing_returns_the_input():
    np.testing.assert_allclose(ica_denoise(PULSE + NOISE, 200, (0, 100)), PULSE + NOISE)


def test_hum_goes_and_the_pulse_stays():
    cleaned = ica_denoise(PULSE + 0.5 * np.sin(2 * np.pi * 50 * TIME_S + 1), 200, (0.5, 8))
    assert np.std(cleaned - PULSE) < 0.05


@given(st.integers(1, 600), st.floats(0, 2), st.floats(0, 2))
def test_any_length_and_noise_gives_finite_samples(length, pulse, noise):
    cleaned = ica_denoise((7 + pulse * PULSE + noise * NOISE)[:length], 200, (0.5, 8))
    assert cleaned.shape == (length,)
    assert np.isfinite(cleaned).all()
