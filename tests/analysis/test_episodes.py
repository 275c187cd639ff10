import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardiokit.analysis.episodes import (
    across_noise,
    as_episodes,
    fast_runs,
    pattern_spans,
    rate_spans,
)
from cardiokit.analysis.heart_rate import mean_rate_bpm, running_rate_bpm
from cardiokit.analysis.kinds import KINDS
from cardiokit.analysis.pulse_types import premature_pulses
from cardiokit.analysis.variability import normal_intervals, variability
from cardiokit.core.beats import Beats
from cardiokit.core.spans import covered, merge_spans

NOWHERE = merge_spans([])

ECG = KINDS["ecg"]


def beats_of(intervals_s, gaps_after=()):
    """At 1 kHz, with an unusable span after each of some beats."""
    samples = np.rint(1000 * np.append(1, intervals_s).cumsum()).astype(np.int64)
    return Beats(samples, merge_spans([samples[k] + [10, 20] for k in gaps_after]), 1000.0)


def patterns(text):
    """A bar is an unusable span."""
    labels = np.array(list(text.replace("|", "")))
    gaps = np.cumsum([len(part) for part in text.split("|")])[:-1] - 1
    beats = beats_of(np.full(len(labels) - 1, 0.8), gaps)
    return [
        (e.kind, e.beats) for e in as_episodes(pattern_spans(beats, labels, ECG.patterns), beats)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("NNVNNNSNN", []),
        ("NVVNNNVVVVN", [("ventricular_couplet", 2), ("ventricular_run", 4)]),
        ("NSSNNNSSSN", [("supraventricular_couplet", 2), ("supraventricular_run", 3)]),
        ("NVNVNVNVNNN", [("bigeminy", 7)]),
        ("NVNVNNN", []),
        ("VNNVNNVNN", [("trigeminy", 7)]),
        ("NSNSNSN", [("supraventricular_bigeminy", 5)]),
        ("NVV|VN", [("ventricular_couplet", 2)]),
        ("NVNV|NVN", []),
    ],
)
def test_ectopic_patterns(text, expected):
    assert patterns(text) == expected


def test_slow_and_fast_episodes_and_their_rates():
    beats = beats_of(np.repeat([0.8, 1.5, 0.8, 0.4, 0.8, 0.4, 0.8], [30, 30, 30, 100, 30, 10, 30]))
    slow, fast = as_episodes(rate_spans(beats, ECG.pause_s), beats)
    assert (slow.kind, fast.kind) == ("bradycardia", "tachycardia")
    assert (slow.start_s, slow.end_s) == pytest.approx((25, 70), abs=3)
    assert (fast.start_s, fast.end_s) == pytest.approx((94, 134), abs=3)
    assert (slow.rate_bpm, fast.rate_bpm) == pytest.approx((40, 150), rel=0.03)


def test_a_strip_can_be_slow_and_bigeminy_is_not_fast():
    assert len(rate_spans(beats_of([1.5] * 5), ECG.pause_s)["bradycardia"]) == 1
    assert not any(map(len, rate_spans(beats_of([0.45, 1.15] * 40), ECG.pause_s).values()))


def test_a_long_interval_is_a_pause_unless_it_holds_a_gap():
    intervals_s = [1, 1, 3, 1, 1]
    assert rate_spans(beats_of(intervals_s), ECG.pause_s)["pause"].tolist() == [[3000, 6001]]
    assert not len(rate_spans(beats_of(intervals_s, [2]), ECG.pause_s)["pause"])
    assert mean_rate_bpm(beats_of(intervals_s, [2]).intervals_s) == 60


@given(st.lists(st.tuples(st.floats(0.25, 4), st.sampled_from("NNSVQ|")), max_size=80))
def test_nothing_crosses_an_unusable_span(steps):
    labels = np.array([label.replace("|", "N") for _, label in steps] + ["N"])
    beats = beats_of([s for s, _ in steps], [k for k, (_, c) in enumerate(steps) if c == "|"])
    found = [
        *rate_spans(beats, ECG.pause_s).values(),
        *pattern_spans(beats, labels, ECG.patterns).values(),
    ]
    assert not covered(beats.unusable, *np.vstack([*found, fast_runs(beats, labels)[1]]).T).any()
    gaps = np.isnan(beats.intervals_s)
    assert np.isnan(running_rate_bpm(beats.intervals_s)[gaps]).all()
    assert not normal_intervals(beats, labels, NOWHERE)[gaps].any()


def test_a_slow_episode_is_slow_on_average():
    beats = beats_of([1.25] * 9 + ([0.9] * 2 + [1.25] * 9) * 8)
    assert all(e.rate_bpm < 49.5 for e in as_episodes(rate_spans(beats, ECG.pause_s), beats))


def test_a_ventricular_run_is_a_tachycardia_only_if_it_is_fast():
    labels = np.array(list("NVVVNVVVNVVN"))
    beats = beats_of([0.5, 0.4, 0.4, 1, 0.5, 0.8, 0.8, 1, 0.4, 0.4, 1])
    assert fast_runs(beats, labels)[0].tolist() == [[1, 4]]


def test_a_rhythm_goes_on_across_noise_but_not_across_another_rhythm():
    spans, unusable = np.array([[0, 50], [70, 100], [130, 160], [900, 950]]), [[52, 70], [160, 900]]
    assert across_noise(spans, np.array(unusable), 1).tolist() == [[0, 100], [130, 160], [900, 950]]


def test_hrv_ignores_ectopic_beats_a_missed_beat_and_excluded_spans():
    clean_s = np.tile([0.78, 0.82], 150)
    intervals_s, labels = clean_s.copy(), np.full(301, "N")
    intervals_s[50:52], labels[51] = (0.65, 0.95), "S"
    intervals_s[100] = 1.6
    intervals_s[200:240] = np.random.default_rng(0).uniform(0.65, 0.95, 40)
    beats = beats_of(intervals_s)
    figures = variability(beats, normal_intervals(beats, labels, beats.samples[None, [200, 241]]))
    assert figures["nn_intervals"] == 300 - 2 - 1 - 42
    assert (figures["rmssd_ms"], figures["sdnn_ms"]) == pytest.approx((40, 20), abs=0.1)
    assert np.isnan(figures["sdann_ms"])


def test_sdann_compares_five_minute_means():
    beats = beats_of(np.repeat([1.0, 0.75] * 3, [300, 400] * 3))
    figures = variability(beats, np.ones(2100, bool))
    assert figures["sdann_ms"] == pytest.approx(np.std([1000, 750] * 3, ddof=1), rel=0.02)
    assert figures["sdnn_index_ms"] < 20


@pytest.mark.parametrize(("n_normal", "n_intervals"), [(10, 10), (60, 1000)])
def test_too_little_gives_no_hrv(n_normal, n_intervals):
    assert variability(beats_of(np.ones(n_intervals)), np.arange(n_intervals) < n_normal) is None


def test_early_pulses_are_told_from_breathing():
    breathing_s = 1 + 0.17 * np.sin(np.arange(80) * 2 * np.pi / 10)
    assert not premature_pulses(beats_of(breathing_s)).any()
    single = premature_pulses(beats_of([1] * 10 + [0.6, 1.4] + [1] * 10))
    assert np.flatnonzero(single).tolist() == [11]
    assert premature_pulses(beats_of([0.6, 1.4] * 10))[1::2].all()
    assert not len(premature_pulses(Beats(np.empty(0, int), NOWHERE, 100.0)))
