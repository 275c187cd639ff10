import numpy as np

import cardiokit
from cardiokit.recipes.front_ends import strips
from cardiokit.recipes.front_ends.extraction import Extraction
from cardiokit.recipes.front_ends.front_end import FrontEnd, Rows
from cardiokit.recipes.registry import get_recipe
from tests.models.pins import feature_rows
from tests.models.store import STORED


class EcgCohort:
    kind, samples = "ecg", ()


def test_a_stored_model_keeps_its_version_when_new_ones_get_a_later_one(monkeypatch):
    path = STORED / "ecg.logistic.v1.cardiokit"
    before = feature_rows(path)
    later = FrontEnd(lambda excerpts: Rows(np.zeros((len(excerpts), 1)), ["zero"]))
    monkeypatch.setitem(strips.VERSIONS, 99, later)
    assert Extraction.of(get_recipe("logistic"), {}, EcgCohort).version == 99
    assert cardiokit.load_model(path).front_end.version == 2
    assert feature_rows(path).equals(before)
