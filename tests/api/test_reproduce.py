from dataclasses import replace

import pytest

import cardiokit
from cardiokit.evaluation.reproduction import runner
from cardiokit.evaluation.reproduction.experiments import published, published_rows, value
from cardiokit.evaluation.reproduction.ifoa_autoencoder import two_proportion_p
from cardiokit.recipes.ppg_classifiers import CLASSIFIERS
from cardiokit.recipes.registry import PAPERS, get_recipe
from cardiokit.recipes.settings import resolve


@pytest.mark.parametrize("name", PAPERS)
def test_every_experiment_has_valid_settings_and_its_own_row(name):
    paper = runner.paper_of(get_recipe(name), "quick")
    experiments = [*paper.headline, *paper.others]
    for experiment in experiments:
        resolve([get_recipe(name)], experiment.settings, "quick")
    assert len({(e.table, e.case, e.label) for e in experiments}) == len(experiments)


def test_an_interrupted_run_resumes_and_the_leaks_add_up(data, tmp_path, monkeypatch):
    measured, measure = [], runner.measure

    def interrupted_once(*arguments):
        measured.append(arguments)
        if len(measured) == 3:
            raise KeyboardInterrupt
        return measure(*arguments)

    monkeypatch.setattr(runner, "measure", interrupted_once)
    options = {"budget": "quick", "headline": True, "out": tmp_path}
    with pytest.raises(KeyboardInterrupt):
        cardiokit.reproduce("mkpca-rbm-rnn", **options)
    done = cardiokit.reproduce("mkpca-rbm-rnn", **options)
    assert len(measured) == len(list((tmp_path / "runs").iterdir())) + 1

    (row,) = done.rows()
    steps = {step["after"]: step["metrics"]["mcc"]["value"] for step in done.to_dict()["leaks"]}
    assert list(steps) == ["no leak", "rows", "reduction", "same-rows"]
    assert row["published"] == 0.8887
    assert row["paper_protocol"] == steps["reduction"] > 0.5
    assert steps["same-rows"] > steps["reduction"]
    assert 0.5 < row["same_features"] != row["baseline"]
    assert "Paper&#39;s protocol (leaky)" in done.report.read_text()


def test_the_z_test_by_hand():
    first, second = ({"confusion": [[right, 100 - right], [0, 0]]} for right in (60, 45))
    assert two_proportion_p(first, second) == pytest.approx(0.0337, abs=1e-4)


@pytest.mark.parametrize("name", PAPERS)
def test_every_published_row_is_compared(name):
    paper = runner.paper_of(get_recipe(name), "quick")
    ours = {(e.case.name, e.label) for e in (*paper.headline, *paper.others)}
    theirs = {(row["data"], row["experiment"]) for row in published_rows(name)}
    in_listings = (", normal", ", disease", *(f" with {each}" for each in CLASSIFIERS))
    assert [label for _, label in theirs - ours if not label.endswith(in_listings)] == []
    first = paper.headline[0]
    assert first.metric in published(name, first.case, first.label)


def test_a_mean_over_the_classes_by_hand():
    run = {"confusion": [[8, 2], [1, 4]], "metrics": {"precision": {"value": 4 / 6}}}
    assert value(run, "precision") == 4 / 6
    assert value(run, "precision", by_class=True) == pytest.approx((8 / 9 + 4 / 6) / 2)


def test_the_tables_by_class_and_the_validation_curves_are_drawn(data, tmp_path, monkeypatch):
    paper = runner.paper_of(get_recipe("bmo-clstm-pdo"), "quick")
    brief = {"selector": "none", "tuner": "none", "repeats": 1, "folds": 2}
    chosen = [paper.headline[0], paper.others[3], paper.others[9]]
    first, *others = (replace(e, settings={**e.settings, **brief}) for e in chosen)
    few = replace(paper, headline=[first], others=others, memorising={"patience": 0})
    monkeypatch.setattr(runner, "paper_of", lambda *_: few)
    done = cardiokit.reproduce("bmo-clstm-pdo", budget="quick", out=tmp_path)
    by_class, loss, _ = done.listings
    assert by_class.rows[0][:4] == ["500 epochs", "normal", "Precision", 0.9929]
    training = [y for side, _, y in loss.rows if side == "training"]
    assert training[-1] < training[0]
    metrics = [row["metric"] for row in done.rows(every_metric=True)]
    assert metrics[:5] == ["balanced_accuracy", "precision", "sensitivity", "f1", "g_measure"]
    assert "Figure 6: accuracy by epoch" in done.report.read_text()


def test_coin_toss_labels_score_only_through_the_leak(data):
    options = {"recipe": "ppg-classifiers", "task": "coin-toss", "budget": "quick"}
    options["settings"] = {"classifier": "sdc", "repeats": 1}
    leaky, honest = (
        cardiokit.evaluate("capnobase", protocol=protocol, **options).results[0].metrics["accuracy"]
        for protocol in ("paper", "patient")
    )
    assert leaky.value > 0.9
    assert honest.low < 0.5
