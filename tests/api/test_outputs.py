"""No command writes over its input, or works for an output that it cannot write."""

import shutil

import numpy as np
import pytest

import cardiokit
from cardiokit import CardiokitError
from cardiokit.api import inputs
from tests.models.store import STORED
from tests.simulated import clinic

QUICK = {"target": "disease", "recipe": "logistic", "settings": {"repeats": 1}, "jobs": 1}


@pytest.mark.parametrize("name", ["predictions.csv", "metrics.csv", "report-files/cohort.csv"])
def test_evaluate_spares_an_input_among_its_outputs(tmp_path, name):
    (tmp_path / "report-files").mkdir()
    clinic().to_csv(path := tmp_path / name)
    before = path.read_bytes()
    for arguments in ({"data": path}, {"data": clinic(seed=1), "test": path}):
        with pytest.raises(CardiokitError, match="is an input"):
            cardiokit.evaluate(**arguments, out=tmp_path / "report-files" / "..", **QUICK)
    assert path.read_bytes() == before


def test_results_may_be_written_again_beside_the_input(tmp_path):
    clinic().to_csv(path := tmp_path / "table.csv")
    for _ in range(2):
        assert cardiokit.evaluate(path, out=tmp_path, **QUICK).report.exists()


def test_files_of_an_input_folder_or_record_are_inputs(tmp_path):
    for name in ("a.npy", "labels.csv", "100.hea", "100.dat", "100.atr", "old.cardiokit"):
        (tmp_path / name).write_text("x")
    (tmp_path / "risks.csv").write_text("file,predicted,probability_0\n")
    lost = [("a.npy", tmp_path), ("labels.csv", tmp_path), ("100.atr", tmp_path)]
    for name, source in [*lost, ("100.dat", tmp_path / "100"), ("100.dat", tmp_path / "100.hea")]:
        with pytest.raises(CardiokitError, match="is an input"):
            inputs.output_file(tmp_path / name, source)
    for name in ("old.cardiokit", "risks.csv"):
        assert inputs.output_file(tmp_path / name, tmp_path) == tmp_path / name


@pytest.mark.parametrize(
    "command",
    [
        lambda out: cardiokit.evaluate("absent.csv", out=out),
        lambda out: cardiokit.train("absent.csv", out),
        lambda out: cardiokit.predict("absent", "absent.csv", out),
        lambda out: cardiokit.analyze("absent.csv", out),
        lambda out: cardiokit.reproduce("bmo-clstm-pdo", out=out),
        lambda out: cardiokit.demo(out),
    ],
    ids=["evaluate", "train", "predict", "analyze", "reproduce", "demo"],
)
def test_an_unwritable_place_is_refused_before_the_work(tmp_path, monkeypatch, command):
    def read_only(**_):
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr(inputs, "TemporaryFile", read_only)
    with pytest.raises(CardiokitError, match=r"Cannot write to .*Read-only"):
        command(tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_junk_gets_a_reason_and_no_prediction(tmp_path):
    shutil.copy(STORED / "ecg.npy", tmp_path / "a.npy")
    ppg = np.load(STORED / "ppg.npy")
    np.save(tmp_path / "flat.npy", np.zeros(10_800))
    np.save(tmp_path / "noise.npy", np.random.default_rng(0).normal(size=10_800))
    np.save(tmp_path / "pulse.npy", np.interp(np.arange(7_200) / 3.6, np.arange(len(ppg)), ppg))
    model = STORED / "ecg.logistic.v1.cardiokit"
    table = cardiokit.predict(model, tmp_path, tmp_path / "out.csv", fs=360, explain=True, jobs=1)
    answers = table.filter(regex="^predicted|probability|^expl|^effect")
    assert answers.iloc[0].notna().all() and answers.iloc[1:].isna().all(axis=None)
    assert table["flags"][0] == ""
    for flag, reason in zip(table["flags"][1:], ("flat", "noise", "PPG"), strict=True):
        assert reason in flag
    assert (tmp_path / "out.csv").read_text().splitlines()[2].split(",")[3:6] == ["", "", ""]
