"""`cardiokit.signal.delineate`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from cardiokit.core.beats import Beats
from cardiokit.core.errors import CardiokitError
from cardiokit.core.spans import NO_SPANS, merge_spans
from cardiokit.core.waves import Waves, in_seconds
from cardiokit.core.weights import Arrays
from cardiokit.signal.cleaning import Cleaned
from cardiokit.signal.delineation.boundaries import boundaries_in
from cardiokit.signal.qrs.detector import check_rate, read_lead
from cardiokit.signal.qrs.fusion import fuse

_MOST_LEADS = 64  # with more rows, the array lies on its side


def delineate(
    x: ArrayLike,
    rate_hz: float,
    beats: Beats | ArrayLike | None = None,
    *,
    networks: Sequence[Arrays] = (),
) -> Waves:
    """Find where the P wave and the QRS complex of each beat begin and end, and its T wave ends.

    Parameters
    ----------
    x : array-like of shape (n_samples,) or (n_leads, n_samples)
        Any leads, units and polarities. NaN marks a gap. For many hours of signal,
        `cardiokit.analyze` needs less memory.
    rate_hz : float
        Tested from 100 to 2,000 Hz.
    beats : Beats or array-like of shape (n_beats,), optional
        The R peaks, as ascending sample numbers. By default they are detected.
    networks : sequence of dict, optional
        Weights to use in place of the shipped ones.

    Returns
    -------
    Waves
        `time_s`, `p_onset_s`, `p_end_s`, `qrs_onset_s`, `qrs_end_s` and `t_end_s`, with a value for
        each beat. Several leads give one set: the earliest onsets and the latest ends.

    Examples
    --------
    >>> from cardiokit.analysis.samples import sample_ecg
    >>> waves = delineate(sample_ecg().read(), 360)
    >>> qt_ms = 1000 * (waves.t_end_s - waves.qrs_onset_s)
    """
    leads = np.atleast_2d(x)
    if leads.ndim != 2 or not 0 < len(leads) <= _MOST_LEADS or not leads.size:
        raise CardiokitError(
            f"The ECG has shape {np.shape(x)}; pass one lead as 1-D, or a row for each lead."
        )
    check_rate(rate_hz)
    cleans = [Cleaned(lead, rate_hz) for lead in leads]
    if beats is None:
        readings = [read_lead(clean) for clean in cleans]
        found, unusable = fuse(readings), [reading.unusable for reading in readings]
    else:
        found = _as_beats(beats, leads.shape[1], rate_hz)
        unusable = [merge_spans(clean.dead, found.unusable) for clean in cleans]
    return in_seconds(found.time_s, boundaries_in(cleans, unusable, found, networks))


def _as_beats(beats: Beats | ArrayLike, n_samples: int, rate_hz: float) -> Beats:
    at = np.asarray(beats.samples if isinstance(beats, Beats) else beats, dtype=np.float64)
    if at.ndim != 1 or not ((at >= 0) & (at < n_samples) & (at == at.round())).all():
        raise CardiokitError(f"Give the beats as whole sample numbers from 0 to {n_samples - 1:,}.")
    if (np.diff(at) <= 0).any():
        raise CardiokitError("Give the beats in ascending order, each once.")
    if not isinstance(beats, Beats):
        return Beats(at.astype(np.int64), NO_SPANS, rate_hz)
    if beats.rate_hz != rate_hz:
        raise CardiokitError(f"The beats are at {beats.rate_hz:g} Hz, the ECG at {rate_hz:g} Hz.")
    return beats
