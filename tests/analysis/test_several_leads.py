"""Several leads are better than one, and a bad one costs nothing."""

import numpy as np
import pytest

import cardiokit
from cardiokit import Leads, Recording
from cardiokit.analysis.detect import detect
from cardiokit.analysis.summarise import summarise
from cardiokit.io import open_leads
from training.references import read_noise

RATE_HZ, N = 360, 120 * 360
TIME_S = np.arange(N) / RATE_HZ


def read(*leads):
    recordings = (
        Recording.from_array(x, RATE_HZ, "ecg", channel=f"V{k}") for k, x in enumerate(leads, 1)
    )
    return cardiokit.analyze(Leads(tuple(recordings)))


@pytest.fixture(scope="module")
def clean(data):
    first, second = (lead.read(0, N) for lead in open_leads(data / "mitdb/119").recordings)
    return first - np.median(first), second - np.median(second), read(first, second)


def assert_same(found, expected):
    assert "".join(found.labels) == "".join(expected.labels)
    np.testing.assert_allclose(found.time_s, expected.time_s, atol=0.1)
    assert found.analysable_s == found.duration_s


BAD = {
    "flat": lambda _: np.zeros(N),
    "missing": lambda _: np.full(N, np.nan),
    "white": lambda _: np.random.default_rng(0).normal(size=N),
    "motion": lambda data: np.resize(read_noise(data / "noise")["EM"][0], N),
}


@pytest.mark.parametrize("kind", BAD)
@pytest.mark.parametrize("order", [1, -1], ids=["second", "main"])
def test_a_bad_lead_costs_nothing(data, clean, kind, order):
    first, _, expected = clean
    assert_same(read(*[first, BAD[kind](data)][::order]), expected)


def test_leads_that_fail_in_turn_leave_no_gap(clean):
    first, second, expected = clean
    early = TIME_S % 40 < 15
    found = read(np.where(early, np.nan, first), np.where(np.roll(early, 20 * RATE_HZ), 0, second))
    assert_same(found, expected)
    assert found.hrv["rmssd_ms"] == pytest.approx(expected.hrv["rmssd_ms"], abs=3)


def test_an_artefact_in_one_lead_is_no_beat(clean):
    first, second, expected = clean
    normal = np.flatnonzero((expected.labels[:-1] == "N") & (expected.labels[1:] == "N"))[::9]
    lag_s = TIME_S[:, None] - expected.time_s[normal] - 0.5
    jolts = (2 * np.sin(40 * lag_s) * np.exp(-0.5 * (lag_s / 0.03) ** 2)).sum(axis=1)
    assert_same(read(first + jolts, second), expected)


def test_every_named_channel_is_read(data):
    path = data / "formats/wfdb/s0010_re"
    summary = cardiokit.analyze(path, channel=["v2", "avf"]).to_dict()
    assert (summary["channel"], summary["leads"]) == ("v2", ["v2", "avf"])
    assert cardiokit.analyze(path).beat_counts == summary["beat_counts"]


def test_a_gap_of_weeks_is_not_read(clean):
    x, n_gap, asked = clean[0], 20 * 86_400 * RATE_HZ, []

    def reader(start, stop):
        asked.append(stop - start)
        at = np.arange(start, stop)
        return np.where((at < N) | (at >= N + n_gap), x[at % N], np.nan)

    gaps = np.array([[N, N + n_gap]])
    recording = Recording("gap", "ecg", "II", RATE_HZ, 2 * N + n_gap, reader, gaps=gaps)
    found = summarise(detect(Leads((recording,))))
    assert found.analysable_s == pytest.approx(240, abs=2)
    assert sum(asked) < 2 * 3600 * RATE_HZ
