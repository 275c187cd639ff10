import numpy as np
import pytest

from cardiokit.core.errors import CardiokitError
from cardiokit.estimators import PulseTrainClassifier


def test_it_finds_one_odd_pulse_anywhere_in_trains_of_any_length():
    rng = np.random.default_rng(0)
    trains, y = 100 + rng.normal(size=(600, 10, 2)), np.arange(600) % 2
    lengths = rng.integers(4, 9, 600)
    trains[np.arange(600), rng.integers(lengths), 0] += 8 * y
    trains[np.arange(10) >= lengths[:, None]] = np.nan
    X = trains.reshape(600, -1)
    fitted = PulseTrainClassifier(n_measures=2).fit(X[:400], y[:400])
    assert fitted.score(X[400:], y[400:]) > 0.95
    # Absent pulses are ignored, so moving the train along the row changes nothing.
    moved = np.roll(X, 4, axis=1)
    np.testing.assert_allclose(fitted.predict_proba(moved), fitted.predict_proba(X), atol=1e-9)
    assert np.isfinite(fitted.predict_proba(np.full((1, 20), np.nan))).all()


def test_a_ragged_row_is_refused():
    with pytest.raises(CardiokitError, match="whole number of pulses"):
        PulseTrainClassifier(n_measures=3).fit(np.eye(4), [0, 1, 0, 1])
