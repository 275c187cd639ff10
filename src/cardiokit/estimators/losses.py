"""How good out-of-fold probabilities are, and whether one set clearly beats another."""

from collections.abc import Sequence

import numpy as np

from cardiokit.core.arrays import Floats, Ints

#: Added to a probability before its log is taken, to keep a unanimous vote finite.
PROBABILITY_FLOOR = 1e-3
_SLOPES = (0.25, 0.35, 0.5, 0.7, 1.0, 1.4)
_STANDARD_ERRORS, _LEAST_GAIN = 1.0, 0.01


def calibrated_losses(probabilities: Sequence[Floats], truth: Ints) -> Floats:
    """Each row's log loss, once the folds' `probabilities` are roughly calibrated.

    Recipes calibrate what a classifier gives. So overconfidence, and class shares that differ from
    those of training, should not count against it.
    """
    floored = np.vstack(probabilities) + PROBABILITY_FLOOR
    evidence = np.log(floored / floored.mean(axis=0)).T
    prior = np.log(np.bincount(truth, minlength=len(evidence)) + 0.5)[:, None]

    def losses(slope: float) -> Floats:
        logits = slope * evidence + prior
        return np.log(np.exp(logits).sum(axis=0)) - logits[truth, np.arange(len(truth))]

    return min(map(losses, _SLOPES), key=np.sum)


def clearly_lower(losses: Floats, than: Floats) -> bool:
    """Whether the same rows' mean loss falls by 1%, and by more than its standard error."""
    gain = than - losses
    chance = _STANDARD_ERRORS * gain.std() / np.sqrt(len(gain))
    return bool(gain.mean() > max(chance, _LEAST_GAIN * than.mean()))
