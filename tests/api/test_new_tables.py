"""What a model remembers of its table, and what it says of a new one."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import cardiokit
from cardiokit import CardiokitError
from cardiokit.cli import app
from tests.simulated import clinic

QUICK = {"target": "disease", "recipe": "logistic", "jobs": 1}


def ward(n, seed):
    rng = np.random.default_rng(seed)
    rare_test = np.where(rng.random(n) < 0.9, np.nan, rng.normal(50, 5, n).round(1))
    extra = {"bnp": rng.lognormal(6.5, 0.8, n).round(), "ecg": rng.integers(1, 5, n)}
    return clinic(n, seed).assign(**extra, rare_test=rare_test)


def risks(model, table, **options):
    return cardiokit.predict(model, table, **options)["probability_1"].tolist()


@pytest.fixture(scope="module")
def model():
    return cardiokit.train(ward(400, 0), evaluate=False, **QUICK)


@given(st.sampled_from([1, 2, 5, 20, 200]), st.integers(1, 10_000), st.booleans())
def test_an_ordinary_sample_has_no_column_named(model, n, seed, only_cases):
    table = ward(400, seed)
    table = table.sort_values("disease", ascending=False, kind="stable") if only_cases else table
    found = cardiokit.predict(model, table[:n])
    assert found["patient_id"].tolist() == table["patient_id"][:n].tolist()
    assert not found["flags"].str.contains("unit|empty").any()


@pytest.mark.parametrize(
    ("name", "factor"),
    [("bnp", 1 / 3.46), ("bnp", 8.5), ("sbp", 0.133), ("age", 12), ("age", np.nan)],
)
def test_a_shifted_or_empty_column_is_named_on_every_row(model, name, factor):
    table = ward(50, 1)
    table[name] *= factor
    found = cardiokit.predict(model, table)
    assert found["flags"].str.match(f"{name} (may be in another unit|is empty)").all()
    assert name in found.attrs["notes"][0]
    findings = cardiokit.audit(ward(400, 0), test=table, target="disease").findings
    assert [name in f.message for f in findings if f.kind == "shifted_column"] == [True]


def test_one_row_is_read_as_it_is_among_many(tmp_path):
    def written(table):
        return table.assign(
            age=[f"{age:g} y" for age in table["age"]],
            sbp=[f"{sbp:.0f}/{sbp / 2:.0f}" for sbp in table["sbp"]],
            bnp=[f"{bnp:,.0f}".replace(",", ".") for bnp in table["bnp"]],
            marker=table["marker"].fillna(999),
            pain=np.where(table["pain"] == "typical", "+", "-"),
        )

    cardiokit.train(written(ward(400, 0)), path := tmp_path / "m", evaluate=False, **QUICK)
    new = written(ward(12, 1).assign(marker=[np.nan] * 2 + [0.5] * 10))
    assert new["bnp"].str.contains(".", regex=False).any()
    alone = [risks(path, new[k : k + 1])[0] for k in range(len(new))]
    np.testing.assert_allclose(alone, risks(path, new))
    with pytest.raises(CardiokitError, match="numbers in y, but has '6 months'"):
        risks(path, new.assign(age="6 months"))


def test_a_code_that_training_never_met_is_missing(model):
    table = ward(30, 1)
    coded, empty = (table.assign(sbp=table["sbp"].mask(table.index < 3, x)) for x in (-99, np.nan))
    assert risks(model, coded) == risks(model, empty)


def test_a_model_remembers_sheet_categories_and_missing_values(tmp_path):
    def save(table, path):
        with pd.ExcelWriter(path) as book:
            ward(150, 9).to_excel(book, sheet_name="old", index=False)
            table.fillna({"marker": -4.5}).to_excel(book, sheet_name="data", index=False)
        return str(path)

    def lettered(table):
        return table.assign(ecg=table["ecg"].map(" abcd".__getitem__))

    path, training, new = str(tmp_path / "m"), ward(120, 0), ward(20, 1)
    options = "--target disease --sheet data --categorical ecg --missing -4.5"
    command = ["train", save(training, tmp_path / "a.xlsx"), "--out", path, *options.split()]
    assert not CliRunner().invoke(app, [*command, "--recipe=logistic", "--no-evaluate"]).exit_code
    plain = cardiokit.train(lettered(training), evaluate=False, **QUICK)
    found = risks(path, save(new, tmp_path / "b.xlsx"))
    np.testing.assert_allclose(found, risks(plain, lettered(new)))
    assert len(risks(path, tmp_path / "b.xlsx", sheet="old")) == 150
    assert risks(path, new.fillna({"marker": 7}), missing=7, categorical="ecg") == found
    with pytest.raises(CardiokitError, match="learnt 'age' as numbers"):
        risks(path, new, categorical="age")


def test_a_rare_outcome_comes_with_a_threshold_that_finds_cases(tmp_path):
    table = clinic(3_000, signal=0.7)
    table = table[(table["disease"] == 0) | (table.index % 40 == 0)]
    evaluation = cardiokit.evaluate(table, out=tmp_path, **QUICK)
    useful = evaluation.to_dict()["results"][0]["useful_threshold"]
    assert evaluation.results[0].metrics["sensitivity"].value < 0.2 < 0.6 < useful["sensitivity"]
    assert useful["threshold"] == pytest.approx(table["disease"].mean())
    assert 'class="alert">The outcome is rare' in evaluation.report.read_text()
    advised = cardiokit.evaluate(table, settings={"decision": "balanced"}, **QUICK)
    found = advised.results[0].metrics["sensitivity"].value
    assert found == pytest.approx(useful["sensitivity"], abs=0.05)
    for quiet in (advised, cardiokit.evaluate(clinic(600), **QUICK)):
        assert "low_sensitivity" not in {finding.kind for finding in quiet.findings}
    assert "rare" in cardiokit.train(table, evaluate=False, **QUICK).findings[-1].message
    notes = cardiokit.predict(cardiokit.train(table, **QUICK), table[:3]).attrs["notes"]
    assert "decision=balanced" in notes[-1]


def test_follow_up_under_any_name_is_pointed_out():
    table, rng = clinic(300), np.random.default_rng(0)
    table["v17"] = rng.uniform(np.where(table["disease"], 1, 900), 1_800).round()
    (finding,) = cardiokit.audit(table, target="disease").findings
    assert finding.kind == "time_leak" and "'v17'" in finding.message
