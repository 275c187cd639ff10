"""A stored model reads cells as it learnt them."""

import numpy as np
import pandas as pd
import pytest

import cardiokit
from cardiokit.recipes.front_ends.table import VERSIONS
from tests.models.store import STORED
from tests.models.store_cells import FOLDER
from tests.simulated import clinic


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
@pytest.mark.parametrize("version", VERSIONS)
def test_each_version_predicts_what_it_did(version, encoding, tmp_path):
    (tmp_path / "new.csv").write_text((FOLDER / "new.csv").read_text("cp1252"), encoding)
    model = cardiokit.load_model(FOLDER / f"table.v{version}.cardiokit")
    found = cardiokit.predict(model, tmp_path / "new.csv")["probability_1"]
    assert model.front_end.version == version
    np.testing.assert_allclose(found, np.loadtxt(FOLDER / f"table.v{version}.txt"), atol=1e-5)


def test_the_versions_learnt_these_cells_differently():
    first, second = (
        cardiokit.load_model(FOLDER / f"table.v{version}.cardiokit").front_end.schema
        for version in (1, 2)
    )
    assert "60 y" in first[0].categories and "<0.03" in first[1].categories
    assert (first[2].categories, first[3].high) == (("+",), 999) and first[4].low < 2
    assert (second[0].high, second[1].low, set(second[2].categories)) == (70, 0.03, {"+", "-"})
    assert second[3].high < 10 and second[4].high > 1_000


def test_an_old_model_is_safe_from_a_stray_comma_and_names_a_shift(tmp_path):
    model, new = STORED / "table.logistic.v1.cardiokit", clinic(60, seed=3)
    new.assign(vessels=["1,2"] + ["1"] * 59).to_csv(tmp_path / "new.csv", index=False)
    expected = cardiokit.predict(model, new)
    pd.testing.assert_frame_equal(cardiokit.predict(model, tmp_path / "new.csv"), expected)
    assert not expected["flags"].str.contains("unit|empty").any()
    flags = cardiokit.predict(model, new.assign(sbp=new["sbp"] / 7.5, age=np.nan))["flags"]
    assert flags.str.contains("age is empty.*sbp may be in another unit").all()
