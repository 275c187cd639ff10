import numpy as np
import pytest

from cardiokit.analysis.ventricular_fibrillation import detect_vf
from cardiokit.core.beats import Beats
from cardiokit.core.recording import Recording
from cardiokit.io.recordings import open_recording
from cardiokit.signal.filters import resample
from training.references import NOISE_RATE_HZ, read_capnobase, read_noise

RATE_HZ = 250
TIME_S = np.arange(120 * RATE_HZ) / RATE_HZ
WHITE = np.random.default_rng(0).normal(size=len(TIME_S))


def found_in(x, rate_hz=RATE_HZ, beats_s=(), kind="ecg"):
    """All but `beats_s` is marked unusable, as a beat detector might leave it."""
    samples = (np.array(beats_s) * rate_hz).astype(np.int64)
    unusable = np.empty((0, 2), np.int64) if len(samples) else np.array([[0, len(x)]])
    return detect_vf(Recording.from_array(x, rate_hz, kind), Beats(samples, unusable, rate_hz))


@pytest.fixture(scope="module")
def arrest(data):
    """Fibrillation starts at 214 s and lasts to the end, at 509 s."""
    return open_recording(data / "cudb/cu01", kind="ecg").read()


@pytest.mark.parametrize(("gain", "rate_hz"), [(1, 250), (-1e-3, 100), (1e3, 128), (-1, 1000)])
def test_fibrillation_is_found_at_any_gain_polarity_and_rate(arrest, gain, rate_hz):
    found = found_in(gain * resample(arrest, RATE_HZ, rate_hz) + 500, rate_hz)
    assert found == pytest.approx(np.array([[214, 509]]), abs=4)


def test_hum_drift_and_a_lost_sample_do_not_hide_it(arrest):
    time_s = np.arange(len(arrest)) / RATE_HZ
    x = arrest + np.sin(2 * np.pi * 50 * time_s) + 2 * np.sin(2 * np.pi * 0.2 * time_s)
    x[300 * RATE_HZ] = np.nan
    assert found_in(x) == pytest.approx(np.array([[214, 509]]), abs=4)


def test_a_short_strip_is_enough(arrest):
    assert found_in(arrest[300 * RATE_HZ : 308 * RATE_HZ]).tolist() == [[0, 8]]


def test_ten_seconds_between_normal_beats(arrest):
    normal, fibrillation = arrest[: 60 * RATE_HZ], arrest[300 * RATE_HZ : 310 * RATE_HZ]
    found = found_in(np.concatenate([normal, fibrillation, normal]))
    assert found == pytest.approx(np.array([[60, 70]]), abs=3)


def test_an_episode_is_not_cut_where_pieces_meet(arrest):
    normal = np.resize(arrest[: 200 * RATE_HZ], 1750 * RATE_HZ)
    x = np.concatenate([normal, arrest[300 * RATE_HZ : 400 * RATE_HZ], normal])
    assert found_in(x, beats_s=np.arange(3600)) == pytest.approx(np.array([[1750, 1850]]), abs=4)


def test_a_dropout_ends_an_episode_only_if_the_heart_beats_in_it(arrest):
    x = arrest[250 * RATE_HZ : 350 * RATE_HZ].copy()
    x[40 * RATE_HZ : 60 * RATE_HZ] = np.nan
    assert len(found_in(x)) == 1
    assert len(found_in(x, beats_s=[50])) == 2


def test_a_sine_at_the_rate_of_flutter_is_flutter_but_not_in_a_ppg():
    x = np.sin(2 * np.pi * 4.7 * TIME_S)
    assert found_in(x).tolist() == [[0, 120]]
    assert found_in(x, kind="ppg").shape == (0, 2)


@pytest.mark.parametrize(
    "x",
    [
        pytest.param(WHITE, id="white noise"),
        pytest.param(WHITE.cumsum(), id="random walk"),
        pytest.param(np.sin(2 * np.pi * 0.3 * TIME_S), id="drift"),
        pytest.param(np.sin(2 * np.pi * 50 * TIME_S), id="50 Hz"),
        pytest.param(np.sin(2 * np.pi * 60 * TIME_S), id="60 Hz"),
        pytest.param(TIME_S, id="ramp"),
        pytest.param(np.full(len(TIME_S), 3.3), id="flat"),
        pytest.param(np.full(len(TIME_S), np.nan), id="missing"),
        pytest.param(WHITE[:100], id="shorter than a window"),
        pytest.param(WHITE[:0], id="empty"),
    ],
)
def test_no_heart_signal_is_not_fibrillation(x):
    assert found_in(x).shape == (0, 2)


def test_recorded_noise_is_not_fibrillation(data):
    for x in np.vstack(list(read_noise(data / "noise").values())):
        assert not len(found_in(x, NOISE_RATE_HZ))


def test_a_ppg_mistaken_for_an_ecg_is_not_fibrillation(data):
    for path in sorted((data / "capnobase").glob("*.mat")):
        recording = read_capnobase(path)[0]
        assert not len(found_in(recording.read(), recording.rate_hz))
