"""What the beat network reads of each beat in one lead."""

from typing import NamedTuple

import numpy as np

from cardiokit.core.arrays import Bools, Floats
from cardiokit.core.beats import Beats
from cardiokit.core.spans import merge_spans, within
from cardiokit.features.beats.aligned import CENTRE, LENGTH, QRS, AlignedBeats
from cardiokit.features.beats.series import nearby_mean
from cardiokit.features.beats.table import describe_beats
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.qrs.candidates import RATE_HZ
from cardiokit.signal.qrs.detector import LeadReading
from cardiokit.signal.qrs.fusion import evidence
from cardiokit.signal.templates import template

_P_STEP, _T_STEP, _P_GAIN = 2, 4, 3.0  # samples averaged before and after the complex
_LARGEST = 8.0


class LeadRows(NamedTuple):
    """Rows for the beats that are `shown`, which is to say usable, in this lead."""

    shown: Bools
    rows: Floats
    waves: AlignedBeats


def lead_rows(clean: Cleaned, lead: LeadReading, beats: Beats) -> LeadRows | None:
    """The `BeatTable`, the detector's evidence, the waveform and its neighbours' mean.

    None of it depends on gain or polarity. A lead that shows no beat gives None.
    """
    shown = ~within(beats.samples, lead.unusable)
    if not shown.any():
        return None
    own = Beats(beats.samples[shown], merge_spans(lead.unusable, beats.unusable), beats.rate_hz)
    table = describe_beats(clean, own)
    seen = evidence(lead, np.rint(own.samples * (RATE_HZ / own.rate_hz)).astype(np.int64))
    ratios = np.log(np.array([seen.noise, seen.noise_around, seen.size, seen.background]) + 0.003)
    wave = table.waves.rows @ _THINNING
    usual = template(table.waves.rows[:, QRS], table.conducted)
    wave *= np.sign(((usual - usual[:4].mean()) ** 3).sum()) or 1
    near = nearby_mean(wave, table.conducted, 8, 8)
    shapes = [np.arcsinh(4 * x) for x in (wave, wave - near)]
    rows = np.concatenate(
        [table.rows, np.array([seen.vote, seen.trust, *ratios]).T, *shapes], 1, dtype=np.float32
    )
    return LeadRows(shown, rows.clip(-_LARGEST, _LARGEST, out=rows), table.waves)


def _thinning() -> Floats:
    """The matrix that thins the slow waves, and measures all from the level before the complex."""
    steps = [(0, QRS.start, _P_STEP), (QRS.start, QRS.stop, 1), (QRS.stop, LENGTH, _T_STEP)]
    parts = [np.eye(LENGTH)[:, a:b].reshape(LENGTH, -1, step).mean(axis=2) for a, b, step in steps]
    level = np.eye(LENGTH)[:, CENTRE - 16 : CENTRE - 10].mean(axis=1, keepdims=True)
    gains = (_P_GAIN, 1, 1)
    return np.hstack([g * (part - level) for g, part in zip(gains, parts, strict=True)], dtype="f4")


_THINNING = _thinning()
