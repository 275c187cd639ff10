"""One row for each ECG strip: its rhythm, atrial activity, median beat and signal quality.

No shipped model is used, since those were trained on public sets that users will evaluate on.
"""

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.cohort import Excerpts
from cardiokit.core.recording import Recording
from cardiokit.core.spans import covered
from cardiokit.features.hrv import HRV_COLUMNS, hrv_windows
from cardiokit.features.ragged import row_mean, row_median
from cardiokit.features.rhythm import irregularity, median_beat, oscillation, repetition
from cardiokit.features.rhythm.windows import sliding_windows
from cardiokit.recipes.front_ends.front_end import FrontEnd, Rows
from cardiokit.signal.cleaning import MONITOR_HZ, Cleaned
from cardiokit.signal.detection import find_beats

_PART_S = 30.0
_READ_AT_ONCE_S, _SETTLING_S = 1800.0, 2.0
_SIGNAL_COLUMNS = (
    *("level_kurtosis", "level_skew", "level_part_spread", "slope_kurtosis", "slope_median"),
    *("slope_weakest_part", "power_below_2.5_hz", "power_below_6_hz", "power_below_20_hz"),
    *("peak_share", "repeat", "slope_repeat"),
)
_SIGNAL_INDEX = [oscillation.COLUMNS.index(name) for name in _SIGNAL_COLUMNS]
# The count of intervals is left out: it tells the strip's length, which is no sign of disease.
_PART_COLUMNS = (
    *irregularity.COLUMNS[1:],
    *repetition.COLUMNS,
    *median_beat.COLUMNS,
    *_SIGNAL_COLUMNS,
)
COLUMNS = ("unusable_share", *HRV_COLUMNS, *_PART_COLUMNS)


def extract(excerpts: Excerpts) -> Rows:
    """HRV is that of the whole strip. The other columns are means over its half minutes."""
    recording, start, stop = excerpts.recording, excerpts.start, excerpts.stop
    rate_hz, beats = recording.rate_hz, find_beats(recording)
    unusable = covered(beats.unusable, start, stop) / np.maximum(stop - start, 1)
    hrv = hrv_windows(1000 * beats.intervals_s, beats.time_s[1:], start / rate_hz, stop / rate_hz)
    length = _PART_S * rate_hz
    parts = [a + sliding_windows(b - a, length, length) for a, b in zip(start, stop, strict=True)]
    rows = _part_rows(recording, beats, np.vstack(parts))
    by_strip = np.split(rows, np.cumsum([len(windows) for windows in parts])[:-1])
    with np.errstate(invalid="ignore"):
        means = [row_mean(strip.T) for strip in by_strip]
    return Rows(np.column_stack([unusable, hrv, means]), COLUMNS)


def _part_rows(recording: Recording, beats: Beats, windows: Ints) -> Floats:
    """Windows that start close together share one reading of the signal."""
    rows = np.empty((len(windows), len(_PART_COLUMNS)))
    reading = windows[:, 0] // (_READ_AT_ONCE_S * recording.rate_hz)
    margin = round(_SETTLING_S * recording.rate_hz)
    for together in (reading == number for number in np.unique(reading)):
        start = max(int(windows[together].min()) - margin, 0)
        stop = int(windows[together].max()) + margin
        ecg = Cleaned(recording.read(start, stop), recording.rate_hz).monitor
        near, moved = beats.between(start, stop), windows[together] - start
        shapes = [_shape(ecg, near.time_s, *span_s) for span_s in moved / recording.rate_hz]
        rhythm = irregularity.irregularity(near, moved)[:, 1:]
        rows[together] = np.hstack([rhythm, repetition.repetition(ecg, near, moved), shapes])
    return np.where(np.isfinite(rows), rows, np.nan)


def _shape(ecg: Floats, time_s: Floats, start_s: float, stop_s: float) -> Floats:
    beat = median_beat.median_beat(ecg, time_s[(time_s >= start_s) & (time_s < stop_s)])
    part = ecg[round(start_s * MONITOR_HZ) : round(stop_s * MONITOR_HZ)]
    signal = oscillation.oscillation(oscillation.half_overlapping(part))[:, _SIGNAL_INDEX]
    typical = row_median(signal.T) if len(signal) else np.full(len(_SIGNAL_INDEX), np.nan)
    return np.concatenate([beat, typical])


VERSIONS = {2: FrontEnd(extract)}
