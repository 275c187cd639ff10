"""Minutes of ECG to the 42 HRV, wavelet and signal features of Kusuma and Jothi (2022)."""

import numpy as np

from cardiokit.core.arrays import Floats
from cardiokit.core.cohort import Excerpts
from cardiokit.features.hrv import HRV_COLUMNS, hrv_windows
from cardiokit.features.papers.stretches import describe_stretches
from cardiokit.features.papers.waveform import (
    SIGNAL_COLUMNS,
    WAVELET_COLUMNS,
    signal_features,
    wavelet_features,
)
from cardiokit.recipes.front_ends.front_end import FrontEnd, Rows
from cardiokit.signal.detection import find_beats

_WINDOW_S = 60.0
_WAVE_COLUMNS = WAVELET_COLUMNS + SIGNAL_COLUMNS


def extract(excerpts: Excerpts) -> Rows:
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
    return Rows(np.hstack([rhythm, wave]), HRV_COLUMNS + _WAVE_COLUMNS, owner)


def _wave_features(rows: Floats) -> Floats:
    return np.hstack([wavelet_features(rows), signal_features(rows)])


VERSIONS = {1: FrontEnd(extract)}
