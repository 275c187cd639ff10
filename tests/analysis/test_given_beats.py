"""`analyze --beats`, and `summarise` without any signal."""

import numpy as np
import pandas as pd
import pytest

import cardiokit
from cardiokit.analysis.samples import sample_ecg, simulated_ppg
from cardiokit.analysis.summarise import summarise
from cardiokit.core.annotations import Annotations
from cardiokit.core.beats import Beats
from cardiokit.core.spans import NO_SPANS
from cardiokit.io import read_annotations

FIGURES = (
    "analysable_s",
    "heart_rate_bpm",
    "beat_counts",
    "af_burden",
    "hrv",
    "episodes",
    "measurements",
)


def figures(analysis):
    summary = analysis.to_dict()
    return {name: summary[name] for name in FIGURES}


def table(folder, time_s, **columns):
    pd.DataFrame({"time_s": time_s, **columns}).to_csv(folder / "mine.csv", index=False)
    return folder / "mine.csv"


def test_a_summary_needs_no_signal():
    intervals = np.full(100, 800)
    intervals[[49, 50, 80]] = 500, 1100, 2500
    samples, labels = np.append(0, intervals.cumsum()), np.where(np.arange(101) == 50, "V", "N")
    found = summarise(Annotations("ecg", samples[-1] + 1, Beats(samples, NO_SPANS, 1000.0), labels))
    assert found.beat_counts["V"] == 1 and found.af_burden is None
    assert found.hrv["nn_intervals"] == 97 and found.hrv["sdnn_ms"] == pytest.approx(0, abs=1e-6)
    assert [(e.kind, e.start_s) for e in found.episodes] == [("pause", 64.0)]


@pytest.mark.parametrize("recording", [sample_ecg(), simulated_ppg()], ids=lambda r: r.kind)
@pytest.mark.parametrize("name", ["beats.csv", "*.ann"])
def test_its_own_beats_give_an_analysis_back(recording, name, tmp_path):
    first = cardiokit.analyze(recording, tmp_path, report=False)
    [path] = first.folder.glob(name)
    before = path.read_bytes()
    second = cardiokit.analyze(recording, tmp_path, beats=path)
    assert figures(second) == figures(first)
    assert path.read_bytes() == before and second.folder != first.folder


@pytest.mark.parametrize("name", ["201", "207"])
def test_reference_annotations_give_their_counts_and_rhythms(data, name):
    marks = read_annotations(data / f"mitdb/{name}.atr")
    found = cardiokit.analyze(data / f"mitdb/{name}", beats=data / "mitdb")
    np.testing.assert_array_equal(found.beats.samples, marks.beat_samples)
    np.testing.assert_array_equal(found.labels, marks.beat_classes)
    spans, rhythms = marks.rhythms(650_000)
    for kind, marked in {"af": spans[rhythms == "AFIB"], "vf": marks.flutter_spans()}.items():
        seconds = sum(episode.duration_s for episode in found.episodes_of(kind))
        assert seconds == pytest.approx(np.diff(marked).sum() / 360, rel=0.02)


def test_times_alone_keep_the_detected_labels(tmp_path):
    first = cardiokit.analyze(sample_ecg())
    second = cardiokit.analyze(sample_ecg(), beats=table(tmp_path, first.time_s + 0.02))
    np.testing.assert_array_equal(second.labels, first.labels)


def test_a_stretch_that_the_file_leaves_out_is_no_pause(tmp_path):
    time_s = cardiokit.analyze(sample_ecg()).time_s
    path = table(tmp_path, time_s[(time_s < 60) | (time_s > 90)], label="N")
    found = cardiokit.analyze(sample_ecg(), beats=path)
    assert not [pause for pause in found.episodes_of("pause") if pause.duration_s > 20]
    assert any(e.start_s < 61 and e.end_s > 89 for e in found.episodes_of("unusable"))


def test_beats_of_another_recording_or_in_samples_are_refused(tmp_path):
    path = table(tmp_path, [360, 720, 1080])
    with pytest.raises(cardiokit.CardiokitError, match=r"1080 s.*lasts 300 s"):
        cardiokit.analyze(sample_ecg(), beats=path)
    with pytest.raises(cardiokit.CardiokitError, match="one record"):
        cardiokit.analyze([sample_ecg(), simulated_ppg()], beats=path)


def test_a_batch_is_redone_when_its_beats_change(tmp_path):
    for label in "NV":
        path = table(tmp_path, np.arange(1, 299.0), label=label)
        [outcome] = cardiokit.analyze([sample_ecg()], tmp_path / "out", beats=path, report=False)
        assert outcome.row[f"beats_{label}"] == 298
