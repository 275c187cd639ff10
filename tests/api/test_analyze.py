import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import cardiokit
from cardiokit.analysis.batch import folders
from cardiokit.analysis.samples import sample_ecg
from cardiokit.io.formats.wfdb_marks import read_annotations

FILES = {".source.json", "a.ann", "beats.csv", "report.html", "summary.json"}


def write_strip(path, start_s=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    x = sample_ecg().read(360 * start_s, 360 * (start_s + 12))
    np.savetxt(path, np.c_[np.arange(len(x)) / 360, x], "%.5f", ",", header="time,ecg", comments="")
    return path


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def names(folder):
    return {path.name for path in folder.iterdir()}


@pytest.fixture
def strip(tmp_path):
    return write_strip(tmp_path / "in/a.csv")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_the_files_agree_with_each_other(data, out):
    found = cardiokit.analyze(data / "mitdb/207.hea", out, report=False)
    summary = json.loads((out / "207/summary.json").read_text())
    beats, marks = rows(out / "207/beats.csv"), read_annotations(out / "207/207.ann")
    labels = [beat["label"] for beat in beats]
    assert summary == found.to_dict()
    assert summary["beat_counts"] == {name: labels.count(name) for name in "NSVFQ"}
    assert list(marks.beat_classes) == labels
    np.testing.assert_allclose(marks.beat_time_s, [float(b["time_s"]) for b in beats], atol=1e-4)
    vf = [(e["start_s"], e["end_s"]) for e in summary["episodes"] if e["kind"] == "vf"]
    assert vf
    np.testing.assert_allclose(marks.flutter_spans() / 360, vf, atol=0.01)
    nn_ms = [float(beat["interval_ms"]) for beat in beats if beat["normal_interval"] == "1"]
    assert np.std(nn_ms, ddof=1) == pytest.approx(summary["hrv"]["sdnn_ms"], abs=0.05)


def test_every_sample_format_opens_without_options(data, out):
    batch = cardiokit.analyze(data / "formats", out, report=False)
    table = {row["record"]: row for row in rows(batch.table)}
    assert not batch.failures
    assert len(table) == len(batch) >= 19
    for name in ("ecg_2024-01-01", "h10-ecg"):
        assert (table[name]["beats_N"], table[name]["beats_V"]) == ("24", "8")
    assert table["clinical-eeg-with-ecg"]["heart_rate_bpm"] == ""
    assert table["verity-ppg"]["kind"] == table["BVP"]["kind"] == "ppg"


def test_without_out_nothing_is_written(strip, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x = sample_ecg().read(0, 4320)
    batch = cardiokit.analyze([strip, x, list(x), x], fs=360, kind="ecg")
    assert [len(outcome.analysis.labels) for outcome in batch] == [24] * 4
    assert names(tmp_path) == {"in"}


def test_one_failure_does_not_stop_the_others(strip, out):
    (empty := strip.with_name("empty.csv")).touch()
    batch = cardiokit.analyze([empty, "missing.edf", strip], out)
    assert [bool(row["error"]) for row in rows(out / "summary.csv")] == [True, True, False]
    assert "missing.edf" in batch.failures[1].error
    assert (names(out), names(out / "a")) == ({"a", "summary.csv"}, FILES)
    with pytest.raises(cardiokit.CardiokitError, match="no file"):
        cardiokit.analyze("missing.edf", out)
    with pytest.raises(cardiokit.CardiokitError, match="no record"):
        cardiokit.analyze([], out)


def test_inputs_with_one_stem_keep_their_own_folders(strip, tmp_path, out):
    second, third = write_strip(tmp_path / "b/A.csv", 20), write_strip(tmp_path / "c/a.csv", 60)
    batch = cardiokit.analyze([strip, second, strip], out)
    assert [outcome.folder.name for outcome in batch] == ["a", "A-2"]
    before = contents(out / "a")
    assert cardiokit.analyze(third, out).folder.name == "a-3"
    assert cardiokit.analyze(second, out).folder.name == "A-2"
    assert contents(out / "a") == before
    assert sorted(row["folder"] for row in rows(batch.table)) == ["A-2", "a", "a-3"]


def test_a_folder_taken_by_another_run_meanwhile_is_left_to_it(out):
    claims = [folders.Claim("a", source, "stamp") for source in ("one", "two")]
    planned = [folders.Places(out).assign(claim) for claim in claims]
    for claim, folder in zip(claims, planned, strict=True):
        with folders.scratch_folder(out) as scratch:
            (scratch / "beats.csv").write_text(claim.source)
            folders.publish(scratch, folder, claim)
    assert [(out / name / "beats.csv").read_text() for name in ("a", "a-2")] == ["one", "two"]


def test_the_users_files_are_never_overwritten_or_results_read_as_input(tmp_path):
    write_strip(tmp_path / "beats/beats.csv")
    write_strip(tmp_path / "summary.csv")
    before = contents(tmp_path)
    for _ in range(2):
        batch = cardiokit.analyze(tmp_path, tmp_path, report=False)
        assert [outcome.folder.name for outcome in batch] == ["beats-2", "summary"]
    assert batch.table.name == "summary-2.csv"
    assert before.items() <= contents(tmp_path).items()


def test_a_rerun_leaves_no_stale_report_and_keeps_the_users_notes(strip, out):
    cardiokit.analyze(strip, out)
    (out / "a/notes.txt").write_text("mine")
    shutil.copytree(out / "a", out / "a backup")
    cardiokit.analyze(strip, out, report=False)
    assert (out / "a backup/report.html").exists()
    assert names(out / "a") == FILES - {"report.html"} | {"notes.txt"}


def test_a_failed_write_leaves_earlier_results_whole(strip, out, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    cardiokit.analyze(strip, out)
    before = contents(out / "a")
    monkeypatch.setattr("cardiokit.report.holter.holter_page", full_disk)
    batch = cardiokit.analyze([write_strip(strip, 20), write_strip(strip.with_stem("b"))], out)
    assert len(batch.failures) == 2
    assert (names(out), contents(out / "a")) == ({"a", "summary.csv"}, before)


def test_only_changed_records_are_redone(data, strip, out, monkeypatch):
    for name in ("test01_00s.hea", "test01_00s.dat"):
        shutil.copyfile(data / "formats/wfdb" / name, strip.with_name(name))

    def reused(**options):
        return [outcome.reused for outcome in cardiokit.analyze(strip.parent, out, **options)]

    assert reused(report=False) == [False, False]
    table = (out / "summary.csv").read_text()
    assert reused(report=False) == [True, True]
    assert (out / "summary.csv").read_text() == table
    assert reused() == [False, False]
    signal = strip.with_name("test01_00s.dat")
    signal.write_bytes(signal.read_bytes()[::-1])
    assert reused() == [True, False]
    (out / "a/beats.csv").unlink()
    assert reused() == [False, True]
    monkeypatch.setattr("cardiokit.analysis.batch.inputs.__version__", "99")
    assert reused() == [False, False]


def test_the_number_of_jobs_changes_nothing(data, tmp_path):
    records = [data / "mitdb/106", data / "cudb/cu01"]
    for jobs in (1, 2):
        cardiokit.analyze(records, tmp_path / str(jobs), jobs=jobs)
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


def test_names_stay_text_and_stay_inside_the_folder(out):
    x = sample_ecg().read(0, 3600)
    hostile = [("=1+1", "<script>"), ("../../<b>", "@SUM(1)")]
    records = [cardiokit.Recording.from_array(x, 360, "ecg", name=n, channel=c) for n, c in hostile]
    batch = cardiokit.analyze(records, out)
    table = rows(batch.table)
    assert (table[0]["record"], table[1]["channel"]) == ("'=1+1", "'@SUM(1)")
    for outcome in batch:
        html = Path(outcome.folder, "report.html").read_text()
        assert outcome.folder.parent == out
        assert "<script>" not in html
        assert "../../<b>" not in html
