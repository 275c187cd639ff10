import numpy as np
import pytest

from cardiokit.features.papers.modes import (
    COMPONENT_COLUMNS,
    MODE_COLUMNS,
    component_features,
    mode_features,
)


def test_known_figures_of_a_sine():
    size, turn, n = 3.0, 0.3, 20_000
    found = component_features(size * np.sin(turn * np.arange(n) + 0.1))
    expected = {
        "sd": size / np.sqrt(2),
        "crossing_rate": turn / np.pi,
        "curve_length": 4 * size * np.sin(turn / 2) / np.pi,
        "activity": size**2 / 2,
        "mobility": 2 * np.sin(turn / 2),
        "complexity": 1,
        "teager_energy": (size * np.sin(turn)) ** 2,
        "log_energy_entropy": 2 * n * np.log(size / 2),
    }
    assert dict(zip(COMPONENT_COLUMNS, found, strict=True)) == pytest.approx(expected, rel=0.005)


def test_a_constant_has_no_mobility_or_complexity():
    undefined = np.isnan(component_features(np.zeros(50)))
    assert np.array(COMPONENT_COLUMNS)[undefined].tolist() == ["mobility", "complexity"]


def test_a_beat_has_32_features_of_its_own_from_fast_to_slow():
    beats = np.random.default_rng(0).standard_normal((5, 252)).cumsum(axis=1)
    found = mode_features(beats, n_trials=4)
    assert found.shape == (5, 32) == (5, len(set(MODE_COLUMNS)))
    np.testing.assert_allclose(mode_features(beats[3:4] + 10, n_trials=4)[0], found[3], rtol=1e-3)
    mobility = found[:, [name.endswith("mobility") for name in MODE_COLUMNS]]
    assert (np.diff(mobility) < 0).all()
