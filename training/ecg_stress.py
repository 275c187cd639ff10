"""What devices and daily life do to an ECG of one or more leads."""

from functools import cache

import numpy as np

from cardiokit.io import open_leads
from cardiokit.io.catalogue.registry import dataset_folder
from cardiokit.signal import filters
from training import ecg_noise
from training.ecg_noise import log_uniform
from training.references import NOISE_RATE_HZ


@cache
def _electrode_motion():
    """The noise of the MIT-BIH Noise Stress Test: a stressed record less the clean one."""
    paths = dataset_folder("nstdb") / "118e00", dataset_folder("mitdb") / "118"
    stressed, clean = (np.array([r.read() for r in open_leads(p).recordings]) for p in paths)
    second = np.arange(clean.shape[1]) / NOISE_RATE_HZ - 300
    noise = (stressed - clean)[:, (second > 0) & (second % 240 < 120)].ravel()
    noise = filters.highpass(noise, NOISE_RATE_HZ, 0.2)
    return noise / filters.highpass(noise, NOISE_RATE_HZ, 1).std()


def electrode_motion(rng, n, rate_hz):
    noise = _electrode_motion()
    at = rng.uniform(0, len(noise)) + np.arange(n) * NOISE_RATE_HZ / rate_hz * rng.uniform(0.7, 1.5)
    return rng.choice([-1, 1]) * noise[at.astype(int) % len(noise)]


def tremor(rng, n, rate_hz):
    """A shaking hand or a toothbrush: nearly a tone."""
    hz = rng.uniform(2.5, 10) * (
        1 + rng.uniform(0, 0.12) * ecg_noise.band_noise(rng, n, rate_hz, 0.1, 2)
    )
    phase = 2 * np.pi * (np.cumsum(hz) / rate_hz + rng.random())
    wave = np.sin(phase) + rng.uniform(0, 0.5) * np.sin(2 * phase + rng.uniform(0, 6))
    return 1.3 * wave * ecg_noise.bursts(rng, n, rate_hz) ** rng.uniform(0, 0.6)


def jolts(rng, n, rate_hz):
    """Single swings, steps, pops and dropped samples, each large."""
    noise, time_s = np.zeros(n), np.arange(-int(0.3 * rate_hz), int(0.7 * rate_hz)) / rate_hz
    shape, width_s = rng.integers(3), log_uniform(rng, 0.004, 0.1)
    for at in rng.integers(n, size=1 + rng.poisson(log_uniform(rng, 0.03, 0.4) * n / rate_hz)):
        lag = time_s / (width_s * rng.uniform(0.7, 1.4))
        if shape == 0:
            wave = np.exp(-0.5 * lag**2) * np.cos(rng.uniform(0, 1.5) * lag + rng.uniform(0, 6.3))
        elif shape == 1:
            wave = (1 + np.tanh(2 * lag)) / 2 * np.exp(-time_s.clip(0) / rng.uniform(0.03, 0.2))
        else:
            wave = 3.0 * ((time_s >= 0) & (time_s < rng.uniform(0.002, 0.02)))
        noise[at : at + len(wave)] += rng.choice([-1, 1]) * rng.uniform(4, 12) * wave[: n - at]
    return noise


KINDS = (
    *(electrode_motion, electrode_motion, electrode_motion, ecg_noise.motion, ecg_noise.motion),
    *(ecg_noise.muscle, ecg_noise.muscle, ecg_noise.recorded, ecg_noise.gait, jolts, jolts, tremor),
)


def artefact(rng, n, rate_hz):
    """Noise of about unit size, throughout or in bursts of a few seconds."""
    kind = KINDS[rng.integers(len(KINDS))]
    noise = kind(rng, n, rate_hz)
    if kind is jolts or rng.random() < 0.45:
        return noise
    knots = np.arange(0, n + 4 * rate_hz, log_uniform(rng, 0.5, 4) * rate_hz)
    on = rng.random(len(knots)) < rng.uniform(0.1, 0.4)
    return 2.5 * noise * np.interp(np.arange(n), knots, on)


def stressed(x, rate_hz, rng, loudest=1.2):
    """Leads perhaps through a monitor's filter, with noise in one, in each, or shared by all."""
    x, n = np.nan_to_num(x), x.shape[1]
    sizes = [filters.highpass(lead, rate_hz, 2).std() for lead in x]
    shared = artefact(rng, n, rate_hz) if rng.random() < 0.25 else None
    for lead, size in zip(x, sizes, strict=True):
        if shared is not None or rng.random() < 0.55:
            noise = artefact(rng, n, rate_hz) if shared is None else shared
            lead += rng.choice([-1, 1]) * size * log_uniform(rng, 0.06, loudest) * noise
    if rng.random() < 0.3:
        band = rng.uniform(0.5, 2), rng.uniform(18, 45)
        x = np.array([filters.bandpass(lead, rate_hz, *band) for lead in x])
    return x
