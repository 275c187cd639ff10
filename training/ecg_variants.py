"""Recordings to train on, and copies of them as another device would have recorded them."""

from functools import cache

import numpy as np

from cardiokit.core.recording import Recording
from cardiokit.io.catalogue.references import DS1
from cardiokit.io.catalogue.registry import dataset_folder
from cardiokit.signal.filters import highpass, resample
from training.references import NOISE_RATE_HZ, read_noise

# 201 is the same person as DS2's 202. The paced 217 has pacing and fibrillation at once.
MITDB_RECORDS = (*(name for name in DS1 if name != "201"), "102", "104", "107")


def records_of(dataset):
    """The paths, without a suffix, of the records that may be trained on."""
    headers = sorted(dataset_folder(dataset).glob("*.hea"))
    if not headers:
        raise SystemExit(f"{dataset} is not in {dataset_folder(dataset)}. Download it first.")
    return [h.with_suffix("") for h in headers if dataset != "mitdb" or h.stem in MITDB_RECORDS]


def key_of(record):
    """A name for a record that no other dataset's record has."""
    return f"{record.parent.name}/{record.name}"


def cinc2017_labels():
    """N, A (atrial fibrillation), O (other) or ~ (noisy), by record name."""
    return dict(
        np.loadtxt(dataset_folder("cinc2017") / "REFERENCE.csv", str, delimiter=",").tolist()
    )


@cache
def recorded_noises():
    """Rows of baseline wander, electrode motion and muscle noise at `NOISE_RATE_HZ`."""
    noises = np.vstack(list(read_noise(dataset_folder("noise")).values()))
    return noises - noises.mean(axis=1, keepdims=True)


def noise(n_samples, rate_hz, rng):
    """A recorded noise at a random speed and offset, with unit spread above 1 Hz."""
    recorded = rng.choice(recorded_noises())
    x = resample(recorded, NOISE_RATE_HZ * rng.uniform(0.7, 1.4), rate_hz)
    x = np.roll(np.r_[x, x[::-1]], rng.integers(2 * len(x))) / highpass(x, rate_hz, 1).std()
    return np.resize(x, n_samples) * rng.choice([-1, 1])


def degraded(recording, rng, noise_share, speed=1.0):
    """A copy at another rate, played at `speed`, with noise relative to the signal's spread."""
    x, rate_hz = recording.read(), rng.choice([100.0, 128.0, 200.0])
    x = np.interp(np.arange(len(x)), np.flatnonzero(np.isfinite(x)), x[np.isfinite(x)])
    x = resample(x, recording.rate_hz * speed, rate_hz)
    x += noise_share * highpass(x, rate_hz, 1).std() * noise(len(x), rate_hz, rng)
    return Recording.from_array(x, rate_hz, "ecg")
