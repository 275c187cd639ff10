import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardiokit.analysis.atrial_fibrillation import detect_af
from cardiokit.core.beats import Beats
from cardiokit.core.parallel import workers
from cardiokit.core.recording import Recording
from cardiokit.core.spans import within
from cardiokit.io.recordings import open_recording
from cardiokit.signal.detection import find_beats
from cardiokit.signal.filters import resample
from training.references import NOISE_RATE_HZ, read_noise

RATE_HZ = 100


def sinus(n, seed=0):
    return 0.8 + np.random.default_rng(seed).normal(0, 0.012, n)


def fibrillation(n, interval_s=0.7, seed=0):
    return interval_s * np.random.default_rng(seed).lognormal(0, 0.21, n)


def in_pulses(intervals_s, unusable_s=()):
    """A PPG's samples are never read, so its beats are all there is to it."""
    samples = np.rint(np.cumsum(intervals_s) * RATE_HZ).astype(np.int64)
    unusable = np.reshape(unusable_s, (-1, 2)).astype(np.int64) * RATE_HZ
    recording = Recording.from_array(np.zeros(samples.max(initial=0) + 30), RATE_HZ, "ppg")
    return detect_af(recording, Beats(samples[~within(samples, unusable)], unusable, RATE_HZ))


def in_ecg(x, rate_hz):
    recording = Recording.from_array(x, rate_hz, "ecg")
    return detect_af(recording, find_beats(recording))


def with_premature_beats(intervals_s, share):
    early = 2 * np.flatnonzero(np.random.default_rng(1).random(len(intervals_s) // 2) < 2 * share)
    intervals_s[early] *= 0.65
    intervals_s[early + 1] *= 1.2
    return intervals_s


@pytest.mark.parametrize("interval_s", [0.45, 0.7, 1.1])
def test_an_irregularly_irregular_rhythm_is_af_at_any_rate(interval_s):
    assert in_pulses(fibrillation(400, interval_s)).burden > 0.95


@pytest.mark.parametrize(
    "intervals_s",
    [
        pytest.param(sinus(600), id="sinus"),
        pytest.param(np.full(600, 0.86), id="paced"),
        pytest.param(sinus(600) * 0.45, id="tachycardia"),
        pytest.param(sinus(600) * np.tile([0.62, 1.38], 300), id="bigeminy"),
        pytest.param(sinus(600) * np.tile([1, 0.65, 1.35], 200), id="trigeminy"),
        pytest.param(sinus(600) * (1 + 0.15 * np.sin(np.arange(600))), id="sinus arrhythmia"),
        pytest.param(with_premature_beats(sinus(600), 0.25), id="one beat in four early"),
        pytest.param(sinus(600) * np.tile([1, 1, 2, 1, 2, 1], 100), id="missed beats"),
    ],
)
def test_other_rhythms_are_not_af(intervals_s):
    assert in_pulses(intervals_s).burden == 0


def test_an_episode_is_timed_to_a_few_seconds():
    before, during = sinus(300), fibrillation(90)
    found = in_pulses(np.concatenate([before, during, sinus(300, seed=1)]))
    assert found.spans_s == pytest.approx(np.cumsum([[before.sum(), during.sum()]], axis=1), abs=10)


def test_ten_second_strips_are_judged():
    called = [in_pulses(fibrillation(14, seed=seed)).burden == 1 for seed in range(20)]
    assert np.mean(called) >= 0.8
    assert all(in_pulses(sinus(12, seed)).burden == 0 for seed in range(20))


def test_unusable_time_is_neither_af_nor_judged():
    found = in_pulses(fibrillation(600), unusable_s=[100, 200])
    assert not within(np.arange(100, 200), found.judged_s).any()
    assert len(found.spans_s) == 2
    assert found.burden > 0.95


@pytest.mark.parametrize("n_beats", [0, 1, 5])
def test_too_few_beats_give_no_burden(n_beats):
    found = in_pulses(fibrillation(n_beats))
    assert found.burden is None
    assert found.spans_s.shape == found.judged_s.shape == (0, 2)


def test_hours_give_the_same_answer_on_any_number_of_threads():
    intervals_s = np.concatenate([sinus(5000), fibrillation(3000), sinus(4000)])
    with workers(1):
        alone = in_pulses(intervals_s).spans_s
    with workers(3):
        assert np.array_equal(in_pulses(intervals_s).spans_s, alone)
    assert len(alone) == 1


@given(st.lists(st.floats(0.2, 6), max_size=120), st.integers(0, 60))
def test_episodes_are_in_order_and_within_the_judged_time(intervals_s, gap_s):
    found = in_pulses(np.array(intervals_s), unusable_s=[gap_s, gap_s + 4])
    assert (np.diff(found.spans_s.ravel()) > 0).all()
    assert within(found.spans_s - [0, 1e-6], found.judged_s).all()


@pytest.mark.parametrize("kind", ["ecg", "ppg"])
def test_a_patient_in_af_who_is_in_no_training_set(data, kind):
    path = data / "formats/mimic-perform-af/mimic_perform_af_019"
    recording = open_recording(path, kind=kind)
    assert detect_af(recording, find_beats(recording)).burden > 0.9


@pytest.mark.parametrize("name", ["106", "107", "119", "208", "209"])
def test_real_ectopy_and_pacing_are_not_af(data, name):
    recording = open_recording(data / "mitdb" / name)
    assert detect_af(recording, find_beats(recording)).burden < 0.02


@pytest.mark.parametrize(("gain", "rate_hz"), [(1, 360), (-1e-3, 128), (1e3, 1000)])
def test_gain_polarity_and_rate_do_not_matter(data, gain, rate_hz):
    x = open_recording(data / "mitdb/203").read(360 * 1200, 360 * 1400)
    assert in_ecg(gain * resample(x, 360, rate_hz), rate_hz).burden > 0.9


def test_noise_is_not_af(data):
    for x in np.vstack(list(read_noise(data / "noise").values())):
        assert not len(in_ecg(x, NOISE_RATE_HZ).spans_s)
