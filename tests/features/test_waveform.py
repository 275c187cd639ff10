import numpy as np
import pytest
from scipy import stats

from cardiokit.features.papers.waveform import WAVELET_COLUMNS, signal_features, wavelet_features


@pytest.mark.parametrize(("hz", "band"), [(2, "a5"), (8, "d5"), (32, "d3"), (140, "d1")])
def test_a_tone_falls_in_its_band(hz, band):
    tone = 5 + np.sin(2 * np.pi * hz * np.arange(7_200) / 360)
    found = dict(zip(WAVELET_COLUMNS, wavelet_features(tone[None])[0], strict=True))
    assert found[f"{band}_energy_share"] > 0.8
    assert sum(found[name] for name in found if name.endswith("share")) == pytest.approx(1)


def test_white_noise_keeps_its_sd_in_every_band_and_has_more_entropy_than_a_spike():
    rows = np.array([np.random.default_rng(0).normal(0, 2, 30_000), np.arange(30_000) == 9_000])
    bands = wavelet_features(rows).reshape(2, 6, 3)
    np.testing.assert_allclose(bands[0, :, 1], 2, rtol=0.08)
    assert (bands[0, :, 2] > bands[1, :, 2] + 4).all()


def test_signal_features_match_scipy():
    x = np.random.default_rng(0).exponential(size=1_000)
    expected = [x.var(), stats.skew(x), stats.kurtosis(x), stats.entropy(np.histogram(x, 64)[0])]
    np.testing.assert_allclose(signal_features(x[None])[0], expected)


@pytest.mark.filterwarnings("error")
def test_flat_and_short_rows_give_nan():
    flat = np.full((1, 1_000), 0.1)
    assert np.isnan(signal_features(flat)[0, 1:]).all()
    assert np.isnan(wavelet_features(flat).reshape(6, 3)[:, [0, 2]]).all()
    assert np.isnan(wavelet_features(np.arange(100.0)[None])).all()
