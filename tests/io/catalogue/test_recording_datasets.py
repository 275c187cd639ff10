import shutil
from collections import Counter

import numpy as np
import pytest

from cardiokit.core.errors import CardiokitError
from cardiokit.core.options import DataOptions
from cardiokit.io.catalogue import ecg, ppg
from cardiokit.io.catalogue.references import read_afdb
from cardiokit.io.catalogue.registry import by_layout
from cardiokit.io.cohorts.folders import read_unlabelled
from training.references import read_capnobase, read_noise


def read(data, dataset, task=None, **options):
    return dataset.read(data / dataset.name, DataOptions(task=task, **options), ())


def messages(cohort):
    return " ".join(finding.message for finding in cohort.findings)


@pytest.mark.parametrize("dataset", ecg.DATASETS + ppg.DATASETS, ids=lambda d: d.name)
def test_each_layout_is_told_from_the_others(data, dataset):
    entries = ecg.DATASETS + ppg.DATASETS
    assert [entry for entry in entries if entry.matches(data / dataset.name)] == [dataset]
    assert not dataset.matches(data / "formats/wfdb")


def test_mitdb_has_de_chazals_halves_and_one_patient_in_both(data):
    cohort = read(data, ecg.MITDB)
    train, test = cohort.splits["ds1-ds2"]
    assert Counter(cohort.labels[train]) == {"N": 45_866, "S": 944, "V": 3_788, "F": 415, "Q": 8}
    assert Counter(cohort.labels[test]) == {"N": 44_259, "S": 1_837, "V": 3_221, "F": 388, "Q": 7}
    assert set(cohort.patients[train]) & set(cohort.patients[test]) == {"201+202"}
    assert len(set(cohort.patients)) == 47


def test_nine_beats_are_balanced_repeatably_and_keep_their_context(data):
    first, second = (read(data, ecg.MITDB, "nine-beats") for _ in range(2))
    assert Counter(first.labels) == dict.fromkeys("NLRV/AfFj", 229)
    assert first.ids.equals(second.ids)
    assert len(first.samples[0].context) == 2_273 > len(first.samples[0])


@pytest.mark.parametrize(
    ("dataset", "task", "counts", "finding"),
    [
        (ecg.MITDB, "abnormal-minute", {"abnormal": 880, "normal": 560}, "201 and 202"),
        (ecg.SVDB, "abnormal-minute", {"abnormal": 1_256, "normal": 304}, "52 of its 78"),
        (ecg.CUDB, None, {"VF": 291, "not VF": 1_174}, "24 of its 35"),
        (ecg.CINC2017, None, {"normal": 400, "AF": 250, "other": 250, "noisy": 100}, "1,000 of"),
        (ppg.LIU2022, "af", {"AF": 3_791, "not AF": 8_622}, "35 patients"),
    ],
)
def test_tasks(data, dataset, task, counts, finding):
    cohort = read(data, dataset, task)
    assert Counter(cohort.labels) == counts
    assert sum(map(len, cohort.samples)) == len(cohort) == len(cohort.patients)
    assert (cohort.positive in counts) == (len(counts) == 2)
    assert finding in messages(cohort)


def test_afdb_without_signals_gives_intervals(data, tmp_path):
    for path in (data / "afdb").glob("04015.*"):
        shutil.copy(path, tmp_path)
    cohort = by_layout(tmp_path).read(tmp_path, DataOptions(), ())
    assert (cohort.kind, cohort.task, "1 of its 25" in messages(cohort)) == (
        "table",
        "af-intervals",
        True,
    )
    change_s = cohort.samples.filter(like="change").median(axis=1).groupby(cohort.labels).median()
    assert change_s["AF"] > 3 * change_s["not AF"]
    assert Counter(read_afdb(tmp_path / "04015").beat_rhythms) == {"AFIB": 525, "N": 43_480}
    with pytest.raises(CardiokitError, match="no signals"):
        ecg.AFDB.read(tmp_path, DataOptions(task="af-windows"), ())


def test_ppg_bp_hides_pressures_and_joins_copies(data):
    cohort = read(data, ppg.PPG_BP)
    assert Counter(cohort.labels) == {"hypertension": 3 * 54, "no hypertension": 3 * 165}
    assert (list(cohort.covariates), cohort.baseline) == (["age", "sex"], ("age",))
    assert cohort.covariates["age"][cohort.ids["record"] == "2_1"].item() == 45
    assert len(set(cohort.patients)) == 218
    assert "23_3 = 24_1" in messages(cohort)


def test_another_part_of_liu2022_is_recognised(data, tmp_path):
    shutil.copy(data / "liu2022/MPA_181220181216.mat", tmp_path / "someone.mat")
    assert by_layout(tmp_path) is ppg.LIU2022
    labelled = ppg.LIU2022.read(tmp_path, DataOptions(), ())
    unlabelled = read_unlabelled(tmp_path, DataOptions(), "ppg", labelled.task, None)
    assert (len(labelled), set(labelled.patients), unlabelled.labels) == (199, {"someone"}, None)
    assert unlabelled.ids.equals(labelled.ids)


def test_capnobase_needs_the_users_labels(data, tmp_path):
    with pytest.raises(CardiokitError, match=r"no cardiovascular diagnosis.*liu2022.*ppg-bp"):
        read(data, ppg.CAPNOBASE)
    cases = sorted((data / "capnobase").glob("*.mat"))
    rows = "".join(f"{path.stem},{n % 2}\n" for n, path in enumerate(cases))
    (tmp_path / "labels.csv").write_text("file,label\n" + rows)
    cohort = read(data, ppg.CAPNOBASE, labels=tmp_path / "labels.csv")
    assert (cohort.kind, len(cohort), cohort.samples[0].recording.rate_hz) == ("ppg", 14, 300)


def test_reference_peaks_and_noise(data):
    recording, beats = read_capnobase(data / "capnobase/0018_8min.mat")
    x = recording.read()
    assert (
        np.mean(x[beats.samples] >= np.maximum(x[beats.samples - 5], x[beats.samples + 5])) > 0.95
    )
    assert beats.unusable.tolist() == [[99_101, 99_867]]
    noise = read_noise(data / "noise")["EM"]
    assert noise.shape == (2, 10_800) and (np.diff(noise) < 0).any(axis=1).all()


def test_downloads_carry_physionets_checksums(data):
    remotes = ecg.MITDB.remotes(lambda remote: data / "mitdb" / remote.name)
    assert len(remotes) == 3 * 48
    assert remotes[0].url == "https://physionet.org/files/mitdb/1.0.0/100.atr"
    assert remotes[0].checksum.startswith("sha256:8d8a5349fb")
