import numpy as np

from cardiokit.signal.filters import bandpass


def ppg(peaks_s, rate_hz=100, heights=1.0, duration_s=40):
    """Pulses that rise quickly, fall slowly and carry a dicrotic wave."""
    lag = np.arange(int(duration_s * rate_hz))[:, None] / rate_hz - peaks_s
    systolic = np.exp(-0.5 * (lag / np.where(lag < 0, 0.06, 0.13)) ** 2)
    return ((systolic + 0.35 * np.exp(-0.5 * ((lag - 0.34) / 0.07) ** 2)) * heights).sum(axis=1)


def noise(n_samples, rate_hz=100, seed=0):
    """Noise of unit size in the band of the pulse."""
    x = bandpass(np.random.default_rng(seed).normal(size=n_samples), rate_hz, 0.5, 6)
    return x / x.std()


def gait(time_s, stride_hz, harmonics, phases=(0.0, 0.0, 0.0)):
    """An arm's swing, with the steps as its second harmonic. Its pace wanders a little."""
    turn = 2 * np.pi * stride_hz * time_s + 0.4 * np.sin(0.3 * time_s)
    return sum(size * np.sin((k + 1) * turn + phases[k]) for k, size in enumerate(harmonics))
