"""Minutes of ECG to the HRV, wavelet and signal features of Kusuma and Jothi (2022)."""

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.core.beats import Beats
from cardiokit.core.cohort import Excerpts
from cardiokit.features.hrv import HRV_COLUMNS, hrv_windows
from cardiokit.features.papers.extremes import (
    BEAT_SAMPLES,
    BEAT_START_S,
    EXTREME_COLUMNS,
    N_COEFFICIENTS,
    beat_coefficients,
    extreme_features,
)
from cardiokit.features.papers.stretches import RATE_HZ, describe_stretches
from cardiokit.features.papers.waveform import (
    SIGNAL_COLUMNS,
    WAVELET_COLUMNS,
    signal_features,
    wavelet_features,
)
from cardiokit.recipes.front_ends.front_end import FrontEnd, Rows
from cardiokit.signal.detection import find_beats

_WINDOW_S, _BEAT_S = 60.0, BEAT_SAMPLES / RATE_HZ
# The sizes above which a figure is in effect logged, by the end of its name.
_UNITS, _FINE = {"ms": 1.0, "ms2": 10.0, "skewness": 1.0, "kurtosis": 1.0, "pnn50": 0.01}, 0.002
_WAVE_COLUMNS = WAVELET_COLUMNS + SIGNAL_COLUMNS


def extract(excerpts: Excerpts) -> Rows:
    """The plain figures, logged where they are skewed, and those of the oddest beats."""
    (plain, columns, owner), beats, edges_s = _plain(excerpts)
    units = [_UNITS.get(name.rpartition("_")[2], _FINE) for name in columns]
    plain = np.arcsinh(plain / units)
    starts_s, lengths_s = beats.time_s + BEAT_START_S, np.full(len(beats.time_s), _BEAT_S)
    coefficients = describe_stretches(
        excerpts.recording, starts_s, lengths_s, beat_coefficients, N_COEFFICIENTS
    )
    before_s = np.append(np.nan, beats.intervals_s)
    extremes = [
        extreme_features(before_s[first:after], coefficients[first:after])
        for first, after in np.searchsorted(beats.time_s, edges_s).T
    ]
    return Rows(np.hstack([plain, extremes]), (*columns, *EXTREME_COLUMNS), owner)


def _plain(excerpts: Excerpts) -> tuple[Rows, Beats, Floats]:
    """A row for each sample, or for each minute of one that lasts two minutes or more.

    The intervals around ectopic beats are kept: they are what shows an abnormal minute.
    """
    recording = excerpts.recording
    sample_s = (excerpts.stop - excerpts.start) / recording.rate_hz
    n_windows = np.maximum(sample_s // _WINDOW_S, 1).astype(np.int64)
    owner = np.repeat(np.arange(len(excerpts)), n_windows)
    duration_s = (sample_s / n_windows)[owner]
    place = np.arange(len(owner)) - np.searchsorted(owner, owner)
    start_s = excerpts.start[owner] / recording.rate_hz + place * duration_s

    beats = find_beats(recording)
    rhythm = hrv_windows(beats.intervals_s * 1000, beats.time_s[1:], start_s, start_s + duration_s)
    wave = describe_stretches(recording, start_s, duration_s, _wave_features, len(_WAVE_COLUMNS))
    rows = Rows(np.hstack([rhythm, wave]), HRV_COLUMNS + _WAVE_COLUMNS, owner)
    return rows, beats, np.array([start_s, start_s + duration_s])


def _wave_features(rows: Floats) -> Floats:
    return np.hstack([wavelet_features(rows), signal_features(rows)])


VERSIONS = {1: FrontEnd(lambda excerpts: _plain(excerpts)[0]), 2: FrontEnd(extract)}
