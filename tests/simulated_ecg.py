"""An ECG whose waves begin and end at known times."""

import numpy as np

import cardiokit
from cardiokit.core.recording import Recording

P_S, QRS_S = 0.11, 0.09


def _add(x, rate_hz, starts_s, length_s, height, power=1.5):
    for start_s in starts_s:
        at = np.arange(
            max(int(start_s * rate_hz), 0), min(int((start_s + length_s) * rate_hz) + 1, len(x))
        )
        x[at] += height * np.sin(np.pi * ((at / rate_hz - start_s) / length_s).clip(0, 1)) ** power


def ecg(onsets_s, p_onsets_s, rate_hz=250, qt_s=0.39, u_mv=0.0, st_mv=0.0, noise_mv=0.004):
    """Millivolts, given where the QRS complexes and the P waves begin. R is 1.2 and T 0.3 high."""
    onsets_s = np.asarray(onsets_s)
    x = np.random.default_rng(0).normal(0, noise_mv, round((onsets_s[-1] + 0.7) * rate_hz))
    _add(x, rate_hz, p_onsets_s, P_S, 0.13)
    _add(x, rate_hz, onsets_s, 0.024, -0.1, power=1)
    _add(x, rate_hz, onsets_s + 0.016, 0.05, 1.2)
    _add(x, rate_hz, onsets_s + 0.056, QRS_S - 0.056, -0.3, power=1)
    _add(x, rate_hz, onsets_s + QRS_S - 0.02, 0.16, st_mv, power=0.3)
    _add(x, rate_hz, onsets_s + qt_s - 0.2, 0.2, 0.3)
    _add(x, rate_hz, onsets_s + qt_s, 0.17, u_mv)
    return x


def sinus_onsets_s(n_beats=24, rr_s=0.85):
    """QRS onsets that follow breathing a little."""
    return (rr_s * (1 + 0.02 * np.sin(1.3 * np.arange(n_beats)))).cumsum()


def sinus(rate_hz=250, n_beats=24, rr_s=0.85, pr_s=0.16, **shape):
    onsets_s = sinus_onsets_s(n_beats, rr_s)
    return ecg(onsets_s, onsets_s - pr_s, rate_hz, **shape)


def leads_of(signals, rate_hz=250, unit="mV"):
    """`Leads` from samples by name."""
    return cardiokit.Leads(
        tuple(
            Recording("made", "ecg", name, rate_hz, len(x), lambda a, b, x=x: x[a:b], unit=unit)
            for name, x in signals.items()
        )
    )
