"""Samples of recordings that a model must not answer from."""

import numpy as np

from cardiokit.core.arrays import Texts
from cardiokit.core.cohort import Cohort, Excerpts
from cardiokit.core.parallel import map_tasks
from cardiokit.io.waveform import Look, look_of

_DEAD: dict[Look, str] = {"flat": "a flat line", "noise": "only noise"}
_FOREIGN: dict[Look, str] = {
    "ecg": "looks like an ECG, but the model reads PPG",
    "ppg": "looks like a PPG, but the model reads ECG",
    "irregular": "only noise",
    "slow": "too slow for a heartbeat",
}


def unusable_reasons(cohort: Cohort) -> Texts:
    """Say why each sample holds nothing that a model of its kind can classify.

    The kind of signal is judged over the whole recording, since a few seconds of fibrillation or
    of resuscitation can look like anything. A flat line and noise are judged sample by sample.

    Parameters
    ----------
    cohort : Cohort
        Samples cut from recordings, which were opened as the kind that the model reads.

    Returns
    -------
    array of str, of shape (n_samples,)
        A few words, such as "a flat line", or "" where the sample is usable.
    """
    each = map_tasks(_reasons, cohort.excerpts, "Checking signals", local=True)
    return np.array([reason for reasons in each for reason in reasons], dtype=str)


def _reasons(excerpts: Excerpts) -> list[str]:
    recording = excerpts.recording

    def look(start: int, stop: int) -> Look:
        return look_of(recording.read, recording.rate_hz, start, stop, recording.gaps)

    whole = look(0, recording.n_samples)
    if whole in _FOREIGN and whole != recording.kind:
        return [_FOREIGN[whole]] * len(excerpts)
    if excerpts.context is not None:  # a beat is one sample long, and is found only in live signal
        return [_DEAD.get(whole, "")] * len(excerpts)
    spans = zip(excerpts.start.tolist(), excerpts.stop.tolist(), strict=True)
    looks = (whole if span == (0, recording.n_samples) else look(*span) for span in spans)
    return [_DEAD.get(each, "") for each in looks]
