import shutil
from dataclasses import replace

import numpy as np
import pytest

from cardiokit.core.beats import Beats
from cardiokit.core.errors import CardiokitError
from cardiokit.core.options import DataOptions
from cardiokit.io.cohorts.folders import read_folder, read_unlabelled
from cardiokit.io.formats.wfdb_marks import write_annotations
from cardiokit.io.recording_files import recording_files

NAMES = ("001.csv", "b.csv", "ward/c.csv")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "ward").mkdir()
    for seed, name in enumerate(NAMES):
        np.savetxt(tmp_path / name, np.random.default_rng(seed).normal(size=1_300), "%.3f")
    (tmp_path / "README.txt").write_text("Three recordings.")
    return tmp_path


def labelled(folder, text, **options):
    (folder / "study.csv").write_text(text)
    return read_folder(folder, DataOptions(labels=folder / "study.csv", fs=10, **options))


def every_second(recording):
    samples = np.arange(5, recording.n_samples, round(recording.rate_hz))
    return Beats(samples, np.empty((0, 2), int), recording.rate_hz)


@pytest.mark.parametrize(
    "text",
    [
        "file,label\n001.csv,AF\nb.csv,N\nward/c.csv,AF\n",
        "Diagnosis;Age;Recording\nAF;70;c\nAF;61;1\nN ;45;B.CSV\n",
        "001,AF\nb,N\nc,AF\n",
        "path,group\nC:\\study\\001.csv,AF\n./b.csv,N\nward\\c.csv,AF\nb.csv,N\n",
    ],
)
def test_label_files_as_people_write_them(folder, text):
    cohort = labelled(folder, text)
    assert cohort.kind == "ecg"
    assert cohort.ids["record"].tolist() == cohort.patients.tolist() == list(NAMES)
    assert cohort.labels.tolist() == ["AF", "N", "AF"]
    assert {finding.kind for finding in cohort.findings} == {"patients", "kind_assumed"}


def test_patients_and_sites_by_name_or_option(folder):
    body = "001,0,7,x\nb,1,7,x\nc,0,8,y\n"
    for cohort in (
        labelled(folder, "file,class,Patient ID,Hospital\n" + body, kind="ppg"),
        labelled(folder, "a,e,w,z\n" + body, kind="ppg", target="e", group="w", site="z"),
    ):
        assert (cohort.kind, cohort.labels.tolist()) == ("ppg", ["0", "1", "0"])
        assert (cohort.patients.tolist(), cohort.sites.tolist()) == (list("778"), list("xxy"))


def test_copies_of_a_recording_are_one_patient(folder):
    shutil.copy(folder / "b.csv", folder / "d.csv")
    cohort = labelled(folder, "file,label,patient\n001,0,p\nb,1,q\nc,0,r\nd,1,r\n")
    assert cohort.patients.tolist() == ["p", "q", "q", "q"]
    assert "b.csv = d.csv" in cohort.findings[0].message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,label\n001,0\nb,1\nc,0\ngone.csv,1\n", r"not in .*gone\.csv \(row 5\)"),
        ("file,label\n001,0\nb,1\n", r"no label for ward/c\.csv"),
        ("file,label\n001,0\nb,1\nc,\n", "no label for c"),
        ("file,label\n001,0\nb,1\nc,0\nb.csv,0\n", "more than once"),
        ("file,label,patient\n001,0,n/a\nb,1,2\nc,0,3\n", "'patient' is empty in row 2"),
        ("file,age,sex\n001,0,1\nb,1,0\nc,0,1\n", "--target"),
        ("file,label,patient,subject\n001,0,1,1\nb,1,2,2\nc,0,3,3\n", "--group"),
        ("x,label\nu,0\nv,1\n", "No column .* names the files"),
    ],
)
def test_bad_label_files(folder, text, message):
    with pytest.raises(CardiokitError, match=message):
        labelled(folder, text)


def test_annotations_label_beats_and_windows(folder):
    options = DataOptions(fs=10)
    with pytest.raises(CardiokitError, match="--labels"):
        read_folder(folder, options)
    for name in NAMES:
        if name == NAMES[-1]:
            with pytest.raises(CardiokitError, match=r"no annotation file for ward/c\.csv"):
                read_folder(folder, options)
        samples = [0, 20, 40, 1_240, 1_400, 1_500, 2_500, 9_000]  # at twice the signal's rate
        notes = ["(N", "", "", "", "(AFIB", "", "", ""]
        write_annotations((folder / name).with_suffix(".atr"), samples, list("+LNV+ANN"), 20, notes)
    beats = read_folder(folder, options, tasks=("hypertension",))
    assert (beats.kind, beats.task, "".join(beats.labels[:5])) == ("beats", "aami", "NNVSN")
    assert beats.ids["time_s"][:5].tolist() == [1, 2, 62, 75, 125]
    minutes = read_folder(folder, options, tasks=("abnormal-minute",))
    assert (minutes.kind, minutes.positive) == ("ecg", "abnormal")
    assert minutes.labels.tolist() == ["normal", "abnormal"] * 3
    af = read_folder(folder, replace(options, task="af-windows"))
    assert af.labels[:3].tolist() == ["not AF", "not AF", "AF"]
    assert af.ids["start_s"][:3].tolist() == [0, 30, 90]  # the window with the change is left out


@pytest.mark.parametrize(
    ("kind", "task", "per_file"),
    [("beats", "aami", 130), ("ecg", "abnormal-minute", 2), ("ppg", "label", 1)],
)
def test_unlabelled_files_are_cut_as_the_task_does(folder, kind, task, per_file):
    for source in (folder, [folder / name for name in NAMES]):
        cohort = read_unlabelled(source, DataOptions(fs=10), kind, task, every_second)
        assert (cohort.kind, cohort.labels, len(cohort)) == (kind, None, 3 * per_file)


def test_recordings_too_short_for_the_task(folder):
    with pytest.raises(CardiokitError, match="too short"):
        read_unlabelled(folder, DataOptions(fs=100), "ecg", "abnormal-minute", every_second)


def test_a_wfdb_record_counts_once(data):
    names = [path.name for path in recording_files(data / "formats/wfdb")]
    assert len(names) == 11
    assert "041s.hea" in names and "041s01.hea" not in names and "a103l.mat" not in names
