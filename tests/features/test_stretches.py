import numpy as np
import pytest

from cardiokit.core.recording import Recording
from cardiokit.features.papers.stretches import RATE_HZ, describe_stretches


def wave(time_s):
    return np.sin(2 * np.pi * 1.3 * time_s)


def cut(x, rate_hz, start_s):
    recording = Recording.from_array(x, rate_hz, "ecg")
    start_s = np.array(start_s, dtype=float)
    return describe_stretches(recording, start_s, np.ones(len(start_s)), lambda rows: rows, 360)


@pytest.mark.parametrize(("rate_hz", "gain"), [(360, 1), (128, 1_000), (1_000, 1e-3)])
def test_stretches_have_one_rate_and_scale_in_every_piece(rate_hz, gain):
    start_s = [5, 1_499.5, 2_900]
    found = cut(gain * wave(np.arange(3_000 * rate_hz) / rate_hz), rate_hz, start_s)
    expected = wave(np.array(start_s)[:, None] + np.arange(360) / RATE_HZ) / 2
    np.testing.assert_allclose(found, expected, atol=0.01)


def test_the_ends_are_repeated_and_gaps_give_nan():
    x = wave(np.arange(7_200) / 360 + 0.1)
    x[3_600:3_780] = np.nan
    x[1_000] = np.nan
    found = cut(x, 360, [-0.25, 2.5, 10, 19.5])
    assert np.isnan(found).any(axis=1).tolist() == [False, False, True, False]
    assert np.ptp(found[0, :91]) == np.ptp(found[3, 179:]) == 0


@pytest.mark.parametrize("value", [0, np.nan])
def test_a_dead_recording_gives_nan(value):
    assert np.isnan(cut(np.full(3_600, value), 360, [1, 5])).all()
