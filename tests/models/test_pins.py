"""Front ends keep their columns' definitions, and stored models their answers across the range."""

import numpy as np
import pandas as pd
import pytest

from tests.models.pins import MODELS, feature_rows, kind_of, rows_file, spread, spread_file

# Signal features are single precision, whose rounding depends on the processor.
ROUNDING = 0.02
# A detector may improve, so a signal model's probabilities may move this far on average.
BETTER_BEATS = 0.03


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_stored_model_answers_as_it_did(path):
    expected, found = np.loadtxt(spread_file(path)), spread(path)
    assert np.ptp(expected) > 0.3
    if kind_of(path) == "table":
        np.testing.assert_allclose(found, expected, atol=1e-5)
    else:
        assert np.abs(found - expected).mean() < BETTER_BEATS


@pytest.mark.parametrize(
    "path",
    [path for path in MODELS if kind_of(path) != "table" or "logistic" in path.name],
    ids=lambda path: path.stem,
)
def test_a_front_end_computes_the_rows_that_it_did(path):
    expected, found = pd.read_csv(rows_file(path)), feature_rows(path)
    assert found.columns.tolist() == expected.columns.tolist()
    scale = expected.abs().max().fillna(0) + 1e-3
    np.testing.assert_allclose(found / scale, expected / scale, atol=ROUNDING)
