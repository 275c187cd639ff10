import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import resample_poly

from cardiokit.core.errors import CardiokitError
from cardiokit.core.recording import Recording
from cardiokit.core.spans import covered, within
from cardiokit.evaluation import ec57
from cardiokit.io.formats.wfdb_marks import read_annotations
from cardiokit.io.recordings import open_recording
from cardiokit.signal.detection import find_beats
from cardiokit.signal.qrs.detector import detect_beats
from training.references import read_capnobase, read_noise

RATE_HZ = 360
TIME_S = np.arange(60 * RATE_HZ) / RATE_HZ


@pytest.fixture(scope="module", params=["101", "119", "109"])
def strip(request, data):
    """A minute of sinus rhythm, of ventricular bigeminy, and of bundle branch block."""
    x = open_recording(data / "mitdb" / request.param).read(0, len(TIME_S))
    return x - np.median(x), detect_beats(x, RATE_HZ)


def sine(hz):
    return np.sin(2 * np.pi * hz * TIME_S)


def errors(reference_s, found):
    figures = ec57.compare(reference_s, found.time_s, mode="whole").detection
    return figures.missed + figures.false


def assert_same_beats(found, clean_s):
    assert not len(found.unusable)
    np.testing.assert_allclose(found.time_s, clean_s, atol=0.012)


@pytest.mark.parametrize(
    ("record", "most_errors"),
    [("mitdb/106", 3), ("mitdb/108", 8), ("mitdb/203", 30), ("mitdb/107", 5), ("svdb/856", 3)],
)
def test_annotated_beats_are_found(data, record, most_errors):
    reference = read_annotations(data / f"{record}.atr")
    assert errors(reference.beat_time_s, find_beats(open_recording(data / record))) <= most_errors


def test_r_peaks_of_an_unseen_database_are_exact(data):
    recording, reference = read_capnobase(min((data / "capnobase").glob("*.mat")), "ecg")
    found = find_beats(recording)
    ours, theirs = ec57.match_beats(found.time_s, reference.time_s)
    assert errors(reference.time_s, found) <= 1
    assert np.std(found.time_s[ours] - reference.time_s[theirs]) < 0.003


CHANGES = {
    "inverted": lambda x: -x,
    "volts": lambda x: x / 1000,
    "microvolts": lambda x: x * 1000,
    "raw counts": lambda x: np.rint(x * 200 + 8_000_000).astype(np.int32),
    "50 Hz hum": lambda x: x + sine(50),
    "60 Hz hum": lambda x: x + sine(60),
    "wander": lambda x: x + 3 * sine(0.3) + 5 * sine(0.05),
    "one NaN": lambda x: np.where(np.arange(len(x)) == x.argmax(), np.nan, x),
    "one infinity": lambda x: np.where(np.arange(len(x)) == 5000, np.inf, x),
}


@pytest.mark.parametrize("change", CHANGES)
def test_harmless_changes_keep_the_clean_answer(strip, change):
    x, clean = strip
    assert_same_beats(detect_beats(CHANGES[change](x), RATE_HZ), clean.time_s)


@pytest.mark.parametrize("rate_hz", [100, 128, 250, 500, 1000, 2000])
def test_any_rate_keeps_the_clean_answer(strip, rate_hz):
    x, clean = strip
    assert_same_beats(detect_beats(resample_poly(x, rate_hz, RATE_HZ), rate_hz), clean.time_s)


@pytest.mark.parametrize("width_s", [0.04, 0.06])
def test_t_waves_taller_than_the_r_waves_are_no_beats(strip, width_s):
    x, clean = strip
    waves = np.exp(-0.5 * ((TIME_S[:, None] - clean.time_s - 0.28) / width_s) ** 2).sum(axis=1)
    tall = x + 1.3 * np.quantile(np.abs(x[clean.samples]), 0.25) * waves
    has_bigeminy = clean.intervals_s.std() > 0.15  # there a T wave can pass for an ectopic beat
    assert errors(clean.time_s, detect_beats(tall, RATE_HZ)) <= has_bigeminy


@pytest.mark.parametrize("decay_s", [0.005, 0.03, 0.1])
@pytest.mark.parametrize("after_beat_s", [0.3, 0.45])
def test_an_opening_contact_spike_costs_no_beat(strip, decay_s, after_beat_s):
    x, clean = strip
    first = clean.samples[1] + int(after_beat_s * RATE_HZ) - 20
    spike = np.append(np.zeros(20), np.exp(-TIME_S / decay_s))[: len(x) - first]
    found = detect_beats(x[first:] + 50 * np.abs(x[clean.samples]).max() * spike, RATE_HZ)
    clean_s = clean.time_s[2:] - first / RATE_HZ
    under_the_tail = (clean_s < 4 * decay_s).sum()
    assert errors(clean_s, found) <= under_the_tail
    assert np.diff(found.unusable).sum() < 0.5 * RATE_HZ


def test_an_8_s_strip_keeps_the_clean_answer(strip):
    x, clean = strip
    for first in clean.samples[:40:8] + 150:
        inside = clean.samples[(clean.samples > first) & (clean.samples < first + 8 * RATE_HZ)]
        found = detect_beats(x[first : inside[-1] + 60], RATE_HZ)
        assert_same_beats(found, (inside - first) / RATE_HZ)


@pytest.mark.parametrize(
    ("value", "length_s"), [(np.nan, 0.3), (np.nan, 12), (0.0, 1.5), (0.0, 12), (5.0, 0.5), (-5, 6)]
)
def test_a_dead_stretch_is_a_gap_and_detection_resumes_at_once(strip, value, length_s):
    x, clean = strip
    start = clean.samples[20] + 100
    stop = start + int(length_s * RATE_HZ)
    found = detect_beats(np.r_[x[:start], np.full(stop - start, value), x[stop:]], RATE_HZ)
    assert covered(found.unusable, start, stop) == stop - start
    assert np.diff(found.unusable).sum() < stop - start + RATE_HZ
    assert np.isnan(found.intervals_s).sum() == 1
    assert np.nanmax(found.intervals_s) < clean.intervals_s.max() + 0.02
    assert errors(clean.time_s[~within(clean.samples, np.array([[start, stop]]))], found) <= 1


def without_beats(x, clean, n_beats, filling):
    start, stop = clean.samples[20] + 190, clean.samples[21 + n_beats] - 80
    line = np.linspace(x[start], x[stop], stop - start)
    return np.r_[x[:start], line + filling[: stop - start], x[stop:]]


@pytest.mark.parametrize("n_beats", [3, 7, 20])
@pytest.mark.parametrize("noise_mv", [0.004, 0.03])
def test_a_true_pause_stays_a_pause(strip, n_beats, noise_mv):
    x, clean = strip
    baseline = np.random.default_rng(0).normal(0, noise_mv, len(x))
    found = detect_beats(without_beats(x, clean, n_beats, baseline), RATE_HZ)
    assert_same_beats(found, np.delete(clean.time_s, np.arange(21, 21 + n_beats)))


@pytest.mark.parametrize("filling", ["fine fibrillation", "noise", "a drawn line"])
def test_other_beatless_stretches_are_no_pause(strip, filling):
    x, clean = strip
    fillings = {
        "fine fibrillation": 0.1 * sine(5.2) + 0.06 * sine(6.1),
        "noise": np.random.default_rng(0).normal(0, 1.5, len(x)),
        "a drawn line": np.zeros(len(x)),
    }
    found = detect_beats(without_beats(x, clean, 12, fillings[filling]), RATE_HZ)
    assert np.nanmax(found.intervals_s) < 2
    assert within((clean.samples[24] + clean.samples[29]) // 2, found.unusable)


def test_a_pause_on_a_wandering_baseline_stays_a_pause(strip):
    x, clean = strip
    baseline = np.random.default_rng(0).normal(0, 0.01, len(x))
    found = detect_beats(without_beats(x, clean, 4, baseline) + sine(0.25), RATE_HZ)
    assert np.nanmax(found.intervals_s) > 3


@pytest.mark.parametrize(
    ("record", "n_pauses"), [("mitdb/116", 0), ("mitdb/208", 0), ("svdb/850", 1)]
)
def test_a_blocked_amplifier_is_no_pause_but_sinus_arrest_is(data, record, n_pauses):
    assert (find_beats(open_recording(data / record)).intervals_s > 2).sum() == n_pauses


def test_recorded_fibrillation_never_passes_as_a_pause(data):
    for path in sorted((data / "cudb").glob("*.atr")):
        recording = open_recording(path.with_suffix(""))
        found = find_beats(recording)
        fibrillation = read_annotations(path).flutter_spans(end=recording.n_samples)
        share = covered(fibrillation, found.samples[:-1], found.samples[1:]) / np.diff(
            found.samples
        )
        assert not (found.intervals_s[share > 0.5] > 2.5).any(), path.stem


def assert_nothing_found(x, rate_hz):
    found = detect_beats(x, rate_hz)
    assert not len(found.samples)
    assert found.unusable.tolist() == [[0, len(x)]]


NO_HEART = {
    "white noise": lambda rng: rng.standard_normal(len(TIME_S)),
    "random drift": lambda rng: rng.standard_normal(len(TIME_S)).cumsum(),
    "slow drift": lambda rng: sine(rng.uniform(0.05, 1.5)) + TIME_S / 20,
    "quantised drift": lambda rng: np.rint(20 * sine(rng.uniform(0.05, 0.4))),
    "ramp": lambda rng: TIME_S * rng.normal(),
    "hum": lambda rng: sine(rng.choice([50, 60, 49.9, 60.1])),
    "noisy hum": lambda rng: sine(50) + rng.normal(0, 0.01, len(TIME_S)),
    "flat": lambda rng: np.full(len(TIME_S), rng.normal()),
    "NaN": lambda rng: np.full(len(TIME_S), np.nan),
}


@pytest.mark.parametrize("kind", NO_HEART)
def test_signals_without_a_heart_have_no_beats(kind):
    rng = np.random.default_rng(0)
    for duration_s in (8, 30, 60) * 5:
        assert_nothing_found(NO_HEART[kind](rng)[: duration_s * RATE_HZ], RATE_HZ)


def test_an_hour_of_white_noise_has_no_beats():
    assert_nothing_found(np.random.default_rng(0).standard_normal(3600 * 250), 250)


def test_recorded_noise_has_no_beats(data):
    for channels in read_noise(data / "noise").values():
        for x in channels:
            assert_nothing_found(x, RATE_HZ)


@pytest.mark.parametrize("kind", ["BW", "EM", "MA"])
def test_noisy_but_readable_ecg_keeps_its_beats(data, strip, kind):
    x, clean = strip
    noise = np.resize(read_noise(data / "noise")[kind][0], len(x))
    noisy = x + 0.15 * np.median(np.abs(x[clean.samples])) * noise / noise.std()
    assert errors(clean.time_s, detect_beats(noisy, RATE_HZ)) <= 2


def test_a_sudden_change_of_gain_costs_no_beat(strip):
    x, clean = strip
    gain = np.where(np.arange(len(x)) > clean.samples[30] + 180, 0.2, 1)
    assert errors(clean.time_s, detect_beats(x * gain, RATE_HZ)) == 0


@pytest.mark.parametrize("stated_hz", [128, 1000])
def test_a_wrong_rate_still_gives_the_beats_that_reveal_it(data, stated_hz):
    x = open_recording(data / "mitdb" / "101").read(0, len(TIME_S))
    found, clean = detect_beats(x, stated_hz), detect_beats(x, RATE_HZ)
    usual = np.median(np.diff(clean.samples))
    assert np.nanmedian(found.intervals_s) * stated_hz == pytest.approx(usual, rel=0.05)


def test_pieces_join_without_a_seam(data):
    x = np.tile(open_recording(data / "svdb" / "856").read(), 3)
    x[len(x) // 3 - 500 : len(x) // 3 + 500] = np.nan
    whole, in_pieces = detect_beats(x, 128), find_beats(Recording.from_array(x, 128, "ecg"))
    assert errors(whole.time_s, in_pieces) == 0
    np.testing.assert_array_equal(in_pieces.unusable, whole.unusable)


@given(st.integers(0, 1500), st.sampled_from([50, 100, 333.3]), st.integers(0, 99))
def test_any_short_signal_gives_consistent_beats(n_samples, rate_hz, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(0, 0.02, n_samples) + (np.arange(n_samples) % int(0.7 * rate_hz) == 5)
    x[rng.random(n_samples) < seed / 2000] = np.nan
    found = detect_beats(x, rate_hz)
    assert (np.diff(np.r_[-1, found.samples, n_samples]) > 0).all()
    assert (np.diff(np.r_[-1, found.unusable.ravel(), n_samples + 1]) > 0).all()
    assert not within(found.samples, found.unusable).any()


@pytest.mark.parametrize(
    ("x", "rate_hz", "message"), [(np.zeros((9, 2)), 360, "one lead"), (np.zeros(9), 20, "--fs")]
)
def test_bad_arguments_are_refused(x, rate_hz, message):
    with pytest.raises(CardiokitError, match=message):
        detect_beats(x, rate_hz)
