"""The shipped beat classifier, on training records. `benchmarks/` scores it on new patients."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cardiokit
from cardiokit.analysis.beat_network import best_rows, score_beats
from cardiokit.analysis.families import beat_types, group_beats
from cardiokit.analysis.samples import sample_ecg
from cardiokit.core.beats import Beats
from cardiokit.core.recording import Recording
from cardiokit.evaluation import ec57
from cardiokit.features.beats.table import describe_beats
from cardiokit.signal import filters
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.detection import find_beats
from cardiokit.signal.qrs.detector import read_lead
from training import beat_rhythms
from training.ecg_leads import read_leads

X = sample_ecg().read(0, 60 * 360)


@pytest.mark.parametrize(
    ("record", "beat_class"), [("119", "V"), ("106", "V"), ("209", "S"), ("107", "Q"), ("109", "N")]
)
def test_labels_match_the_reference(data, record, beat_class):
    [lead] = read_leads([record], both=False)
    found = cardiokit.analyze(lead.x, fs=360, kind="ecg")
    assert lead.compare(found.time_s, found.labels).of(beat_class).f1 > 0.93


@pytest.mark.parametrize("rate_hz", [128, 250, 1000])
def test_labels_do_not_depend_on_the_rate(rate_hz):
    clean = cardiokit.analyze(X, fs=360, kind="ecg")
    other = cardiokit.analyze(filters.resample(X, 360, rate_hz), fs=rate_hz, kind="ecg")
    counts = ec57.compare(clean.time_s, other.time_s, clean.labels, other.labels).counts
    assert {"N", "V"} <= set(clean.labels)
    assert counts.trace() > 0.95 * counts.sum()


def test_features_are_free_of_gain_and_polarity():
    beats = find_beats(Recording.from_array(X, 360, "ecg"))
    plain, changed = (describe_beats(Cleaned(gain * X, 360), beats).rows for gain in (1, -1024))
    np.testing.assert_allclose(plain, changed, atol=0.05)


def test_atrial_ectopy_in_the_majority_is_neither_normal_nor_fibrillation(data):
    rng, plan = np.random.default_rng(3), []
    while len(plan) < 400:
        plan += [(beat_rhythms.SINUS, rng.uniform(1.5, 2.2))]
        plan += [(beat_rhythms.ATRIAL, s) for s in rng.normal(0.7, 0.04, rng.integers(1, 6))]
    [lead], _ = beat_rhythms.spliced(read_leads(["115"], both=False), rng, plan)
    found = cardiokit.analyze(lead.x, fs=360, kind="ecg")
    assert found.af_burden == 0
    assert lead.compare(found.time_s, found.labels).of("S").f1 > 0.9


@given(st.lists(st.integers(0, 3599), min_size=1, max_size=12, unique=True))
def test_any_positions_get_probabilities_and_families(samples):
    beats = Beats(np.sort(samples), np.empty((0, 2), np.int64), 360.0)
    clean, index = Cleaned(X[:3600], 360), np.arange(len(samples))
    shown = best_rows([clean], [read_lead(clean)], beats)
    chances = score_beats(shown).chances
    types = beat_types(
        [group_beats(shown[0], index, chances.argmax(1).astype(str))], chances, index
    )
    np.testing.assert_allclose(types.probabilities.sum(axis=1), 1, atol=1e-5)
    assert set(types.families) - {-1} == set(range(len(types.waveforms)))
