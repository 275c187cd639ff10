"""Reference signals that only training, benchmarks and tests read."""

import numpy as np

from cardiokit.core.beats import Beats
from cardiokit.core.recording import Recording
from cardiokit.io.formats.array_files import matlab_variables

NOISE_RATE_HZ = 360.0


def read_capnobase(path, kind="ppg"):
    """One case's signal and its rater's peaks, with the labelled artefacts as `unusable`."""
    variables, name = matlab_variables(path), "pleth" if kind == "ppg" else "ecg"
    rate_hz = variables[f"param/samplingrate/{name}"].item()
    samples = variables[f"signal/{name}/y"]
    peaks, artefacts = (
        np.rint(variables[f"labels/{name}/{mark}/x"]).astype(np.int64).ravel() - 1
        for mark in ("peak", "artif")
    )
    recording = Recording.from_array(samples, rate_hz, kind, name=path.stem, channel=name)
    spans = np.maximum(artefacts.reshape(-1, 2) + np.array([0, 1]), 0)
    return recording, Beats(peaks, spans, rate_hz)


def read_noise(folder):
    """Baseline wander (BW), electrode motion (EM) and muscle noise (MA): two rows of raw counts."""
    return {
        name: np.array(matlab_variables(folder / f"{name}.mat")[name][:, 1:].T, float, order="C")
        for name in ("BW", "EM", "MA")
    }
