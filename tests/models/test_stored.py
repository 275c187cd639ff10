"""Files that a release wrote still open, and predict what they did."""

import numpy as np
import pandas as pd
import pytest

import cardiokit
from cardiokit.models.model_file import FORMAT_VERSION
from tests.models.store import RECIPES, REVISED, STORED, probabilities

FILES = sorted(STORED.glob("*.cardiokit"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_stored_model_keeps_its_predictions(path):
    expected, found = pd.read_csv(path.with_suffix(".csv")), probabilities(path)
    assert found.columns.tolist() == expected.columns.tolist()
    # Signal features are single precision, whose rounding depends on the processor.
    tolerance = 1e-5 if path.name.startswith("table") else 0.02
    np.testing.assert_allclose(found, expected, atol=tolerance)


def test_the_current_format_is_stored_for_every_recipe_and_front_end():
    current = list(STORED.glob(f"*.v{FORMAT_VERSION}.cardiokit"))
    assert len(current) == sum(map(len, [*RECIPES.values(), *REVISED.values()]))
    front_ends = {cardiokit.load_model(path).front_end.name for path in current}
    signals = {"beats", "beat_modes", "strips", "minutes", "pulses", "pulse_trains"}
    assert front_ends == {"table", "pulse_segments", "pulse_epochs", *signals}
