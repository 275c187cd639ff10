"""Tachycardia and asystole are named, and lead every output. vfdb trained the networks."""

import numpy as np
import pytest

import cardiokit
from cardiokit.analysis.samples import sample_ecg
from cardiokit.analysis.summarise import summarise
from cardiokit.core.annotations import Annotations
from cardiokit.core.beats import Beats
from cardiokit.core.spans import NO_SPANS
from cardiokit.io import open_recording
from training.scoring import during

RATE_HZ = 360


def ecg(*parts):
    return cardiokit.analyze(np.concatenate(parts), fs=RATE_HZ, kind="ecg")


def alerts(analysis):
    return [finding.kind for finding in analysis.findings if finding.level == "alert"]


def hiss(length_s, size=0.01):
    return np.random.default_rng(0).normal(0, size, length_s * RATE_HZ)


@pytest.fixture(scope="module")
def sinus(data):
    """Twenty beats, from and to the baseline between them."""
    x = open_recording(data / "mitdb/101").read(0, 30 * RATE_HZ)
    start, stop = ecg(x).beats.samples[[1, 21]] + 200
    return x[start:stop] - np.linspace(x[start], x[stop], stop - start)


@pytest.mark.parametrize("length_s", [5, 20, 90])
@pytest.mark.parametrize("resumes", [False, True])
def test_a_live_baseline_without_beats_is_asystole(sinus, length_s, resumes):
    found = ecg(sinus, hiss(length_s), *[sinus] * resumes)
    [episode] = found.episodes_of("asystole")
    assert episode.duration_s == pytest.approx(length_s + 0.7, abs=0.5)
    assert alerts(found)[0] == "asystole" and found.analysable_s == found.duration_s


@pytest.mark.parametrize(
    "after",
    [
        pytest.param(np.zeros(7200), id="flat"),
        pytest.param(np.full(7200, np.nan), id="missing"),
        pytest.param(hiss(20, 1), id="noise"),
        pytest.param(hiss(20) + 9 * np.exp(-np.arange(7200) / 150), id="electrode off"),
    ],
)
def test_a_lost_signal_is_not_asystole(sinus, after):
    assert not alerts(ecg(sinus, after))


def test_neither_a_late_start_nor_a_fall_in_gain_is_asystole(sinus):
    assert not alerts(ecg(hiss(20), sinus))
    assert not alerts(ecg(sinus, sinus / 10, sinus))


def test_an_arrest_at_the_end_of_a_holter_record_is_asystole(data):
    found = cardiokit.analyze(data / "vfdb/427")
    assert during(found, ["asystole"], np.arange(1800, 2100)).mean() > 0.75


def test_sustained_tachycardia_leads_the_findings_and_the_table(data):
    [outcome] = cardiokit.analyze([data / "vfdb/611"])
    found = outcome.analysis
    assert during(found, ["vt"], np.arange(1200, 2100)).mean() > 0.95
    assert during(found, ["vt", "vf"], np.arange(1190)).mean() < 0.01
    assert found.findings[0].kind == outcome.row["alerts"].split()[0] == "vt"


def test_wide_complexes_in_fibrillation_are_no_ventricular_run(data):
    found = cardiokit.analyze(data / "vfdb/609")
    flutter_from_s = 1021
    assert all(
        e.beats < 10 for e in found.episodes_of("ventricular_run") if e.end_s < flutter_from_s
    )


def summary_of(intervals_s, text, **rhythms):
    samples = np.rint(1000 * np.append(1, intervals_s).cumsum()).astype(np.int64)
    beats, labels = Beats(samples, NO_SPANS, 1000.0), np.array(list(text))
    return summarise(Annotations("ecg", samples[-1] + 500, beats, labels, **rhythms))


@pytest.mark.parametrize(
    ("pause_s", "expected"), [(2.5, []), (3.2, ["pause"]), (5.9, ["asystole", "pause"])]
)
def test_the_length_of_a_pause_sets_its_level(pause_s, expected):
    assert alerts(summary_of([1, 1, pause_s, 1], "NNNNN")) == expected


def test_a_sentence_gives_the_figures_of_one_episode():
    found = summary_of([1, 0.3, 0.3, 1, 1, *[0.8] * 5, 1], "NVVVNVVVVVVN")
    messages = {finding.kind: finding.message for finding in found.findings}
    assert "6 beats at 75 bpm" in messages["ventricular_run"]
    assert "200" not in messages["ventricular_run"] and "at 200 bpm" in messages["vt"]


def test_a_doubtful_episode_reads_as_doubtful():
    af = {"af": np.array([[0, 9000]])}
    sure, unsure = (summary_of([1] * 8, "N" * 9, rhythms=af, doubtful=d) for d in ({}, af))
    assert sure.findings[0].message.startswith("Atrial fibrillation")
    assert unsure.findings[0].message.startswith("Possible atrial fibrillation")
    assert unsure.to_dict()["episodes"][0]["doubtful"]


def test_unknown_beats_alone_are_no_pacing():
    assert not summary_of([1] * 29, "Q" * 30).episodes


def test_an_amplifier_that_recovers_from_an_overload_shows_no_asystole():
    found = cardiokit.analyze(sample_ecg())
    assert [finding.kind for finding in found.findings if finding.level == "alert"] == []
    assert during(found, ["unusable"], np.arange(210.5, 213)).all()


def test_leads_of_one_name_keep_their_own_voltages(data):
    assert list(cardiokit.analyze(data / "vfdb/609").measurements["r_mv"]) == ["ECG 1", "ECG 2"]
