"""A PPG as windows of up to ten seconds, each with its summary and its train of pulses."""

from collections.abc import Iterator

import numpy as np

from cardiokit.core.arrays import Floats, Ints
from cardiokit.core.beats import Beats
from cardiokit.core.spans import covered, invert_spans
from cardiokit.features import hrv
from cardiokit.features.ppg import shape
from cardiokit.features.ppg.spectrum import SPECTRUM_COLUMNS, spectrum_features
from cardiokit.features.ragged import row_quantiles
from cardiokit.features.rhythm.windows import sliding_windows
from cardiokit.signal.ppg.detector import trusted_pulses
from cardiokit.signal.ppg.wave import WAVE_RATE_HZ, PulseWave, find_pulses, pulse_wave

WINDOW_S = 10
MOST_WINDOWS = 360
MOST_PULSES = 24  # of a window's train
_LONG_S = 60

_COLUMN = {name: index for index, name in enumerate(shape.PULSE_COLUMNS)}
_RANGED = [name for name in _COLUMN if name not in (*shape.CONTOUR_COLUMNS, "usual_interval")]
_EVENT = [name for name in _RANGED if name not in shape.REPETITION_COLUMNS]
_SEQUEL = ["after", "height", "foot_level", "peak_level"]
_RANGED_INDEX, _CONTOUR_INDEX, _EVENT_INDEX, _SEQUEL_INDEX = (
    np.array([_COLUMN[name] for name in names])
    for names in (_RANGED, shape.CONTOUR_COLUMNS, _EVENT, _SEQUEL)
)

SUMMARY_COLUMNS = (
    "usable_share",
    *(f"recording_{name}" for name in hrv.HRV_COLUMNS),
    *(f"log_{name}" for name in hrv.TIME_COLUMNS),
    *(f"{name}_{of}" for of in ("min", "median", "max", "spread") for name in _RANGED),
    *shape.CONTOUR_COLUMNS,
    *(
        f"{event}_{name}"
        for event in ("earliest", "paused")
        for name in (*_EVENT, *(f"next_{name}" for name in _SEQUEL))
    ),
    *SPECTRUM_COLUMNS,
)
TRAIN_COLUMNS = tuple(
    f"pulse_{k + 1}_{name}" for k in range(MOST_PULSES) for name in shape.PULSE_COLUMNS
)


def pulse_features(x: Floats, rate_hz: float) -> Floats:
    """A row of `SUMMARY_COLUMNS` and `TRAIN_COLUMNS` for each window; one of NaN if there is none.

    Windows avoid gaps, and mostly unusable ones are left out if others remain. The `recording_`
    columns are the heart rate variability of the whole signal, if it lasts a minute or more.
    """
    ppg = pulse_wave(x, rate_hz)
    rows = [] if ppg is None else list(_rows(ppg, rate_hz))
    nothing = np.full(len(SUMMARY_COLUMNS) + len(TRAIN_COLUMNS), np.nan)
    return np.array(rows or [nothing], dtype=np.float32)


def _rows(ppg: PulseWave, rate_hz: float) -> Iterator[Floats]:
    beats = trusted_pulses(ppg, rate_hz)
    variability = _variability(beats, len(ppg.raw) / rate_hz)
    for (start, stop), usable_share in zip(*_windows(ppg, beats), strict=True):
        wave, slope = ppg.wave[start:stop], ppg.slope[start:stop]
        pulses = find_pulses(wave, slope)
        if not len(pulses.feet):
            continue
        measures, intervals = shape.measure_pulses(wave, slope, pulses), np.diff(pulses.upstrokes)
        train = np.full((MOST_PULSES, measures.shape[1]), np.nan)
        train[: len(measures)] = measures[:MOST_PULSES]
        time_domain = hrv.time_domain(intervals * 1000 / WAVE_RATE_HZ)
        yield np.concatenate(
            [
                [usable_share, *variability],
                np.log1p(list(time_domain.values())),
                *_summary(measures),
                spectrum_features(wave, slope, shape.median(intervals)),
                train.ravel(),
            ]
        )


def _windows(ppg: PulseWave, beats: Beats) -> tuple[Ints, Floats]:
    """Spans of the wave, and the share of each that is usable."""
    step = beats.rate_hz / WAVE_RATE_HZ
    live = invert_spans(np.ceil(ppg.gaps / step).clip(max=len(ppg.wave)), len(ppg.wave))
    lengths = live[:, 1] - live[:, 0]
    length = int(np.clip(lengths.max(initial=0), WAVE_RATE_HZ, WINDOW_S * WAVE_RATE_HZ))
    stretches = [a + sliding_windows(b - a, length, length) for a, b in live[lengths >= length]]
    windows = np.vstack([live[:0], *stretches])
    usable = 1 - covered(beats.unusable, *(windows * step).T) / (length * step)
    kept = np.flatnonzero(usable >= 0.5) if (usable >= 0.5).any() else np.arange(len(usable))
    kept = kept[:: 1 + len(kept) // (MOST_WINDOWS + 1)]
    return windows[kept], usable[kept].clip(0, 1)


def _variability(beats: Beats, duration_s: float) -> list[float]:
    if duration_s < _LONG_S:
        return [np.nan] * len(hrv.HRV_COLUMNS)
    return list(hrv.hrv(beats.intervals_s * 1000, beats.time_s[1:]).values())


def _summary(measures: Floats) -> list[Floats]:
    """The range of each measure, the usual contour, and the pulses most like an ectopic beat."""
    least, low, usual, high, most = row_quantiles(measures.T, 0, 0.25, 0.5, 0.75, 1)
    ranges = [each[_RANGED_INDEX] for each in (least, usual, most, np.log(high - low + 0.003))]
    earliness = measures[:, _COLUMN["pause"]] - measures[:, _COLUMN["prematurity"]]
    events = []
    for score in (earliness, measures[:, _COLUMN["after"]]):
        k = int(np.fmax(score, -np.inf).argmax())
        sequel = measures[min(k + 1, len(measures) - 1)]
        events += [(measures[k] - usual)[_EVENT_INDEX], sequel[_SEQUEL_INDEX]]
    return [*ranges, usual[_CONTOUR_INDEX], *events]
