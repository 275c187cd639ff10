import csv
import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import cardiokit
from cardiokit.analysis.batch import folders
from cardiokit.analysis.samples import sample_ecg
from cardiokit.core import sources


def strips(names):
    x = sample_ecg().read(0, 3_600)
    return [cardiokit.Recording.from_array(x, 360, "ecg", name=name) for name in names]


def is_reused(out):
    return cardiokit.analyze(strips("a"), out, report=False)[0].reused


@pytest.mark.parametrize("lock_in_place", [True, False])
def test_runs_at_once_lose_nothing(tmp_path, monkeypatch, lock_in_place):
    if not lock_in_place:
        monkeypatch.setattr(folders, "_lock_in_place", lambda *_: False)
    runs = ["abcw", "abcx", "cbay", "bacz"]
    together = Barrier(len(runs))

    def run(names):
        together.wait()
        return cardiokit.analyze(strips(names), tmp_path, report=False, jobs=1)

    with ThreadPoolExecutor(len(runs)) as pool:
        assert [batch.failures for batch in pool.map(run, runs)] == [[]] * len(runs)
    with (tmp_path / "summary.csv").open() as file:
        assert sorted(row["folder"] for row in csv.DictReader(file)) == list("abcwxyz")
    assert {path.name for path in tmp_path.iterdir()} - {".lock"} == {*"abcwxyz", "summary.csv"}
    assert all(o.reused for o in cardiokit.analyze(strips("abcwxyz"), tmp_path, report=False))


def test_the_failure_of_a_run_beside_this_one_keeps_its_row(tmp_path, monkeypatch):
    publish = folders.publish

    def beside_a_failing_run(*arguments):
        cardiokit.analyze(["beside.edf"], tmp_path)
        return publish(*arguments)

    cardiokit.analyze(["earlier.edf"], tmp_path)
    monkeypatch.setattr(folders, "publish", beside_a_failing_run)
    with cardiokit.analyze(strips("a"), tmp_path, report=False).table.open() as file:
        assert [row["source"] for row in csv.DictReader(file)] == ["beside.edf", "record 1"]


def test_a_run_clears_what_a_killed_one_left_but_not_a_live_ones_work(tmp_path):
    (left := tmp_path / ".partial-record-1234/files").mkdir(parents=True)
    with folders.scratch_folder(tmp_path) as live:
        (live / "beats.csv").touch()
        folders.clear_leftovers(tmp_path)
        assert (live / "beats.csv").exists() and not left.exists()
    assert not list(tmp_path.iterdir())


def test_an_incomplete_folder_is_never_unchanged(tmp_path, monkeypatch):
    assert [is_reused(tmp_path), is_reused(tmp_path)] == [False, True]
    (tmp_path / "a/beats.csv").write_text("time_s,label\n")
    with monkeypatch.context() as patch:
        patch.setattr("cardiokit.api.analyze.write_beats", lambda *_: None)
        assert not is_reused(tmp_path)
    assert [is_reused(tmp_path), is_reused(tmp_path)] == [False, True]


@pytest.mark.parametrize("changed", ["analysis/episodes.py", "weights/qrs.npz"])
def test_results_of_other_code_or_weights_are_redone(tmp_path, monkeypatch, changed):
    assert not is_reused(tmp_path / "out")
    unwanted = shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(sources._PACKAGE, tmp_path / "copy", ignore=unwanted)
    monkeypatch.setattr(sources, "_PACKAGE", copy)
    uncached = sources.package_digest.__wrapped__
    monkeypatch.setattr("cardiokit.analysis.batch.inputs.package_digest", uncached)
    assert is_reused(tmp_path / "out")
    with (copy / changed).open("ab") as file:
        file.write(b"\n")
    assert not is_reused(tmp_path / "out")
