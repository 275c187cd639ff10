"""Turning a classifier's output into calibrated probabilities and a decision."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from cardiokit.core.arrays import Floats, Ints
from cardiokit.estimators.losses import PROBABILITY_FLOOR

_SLOPE_SCALE = 0.2


@dataclass(frozen=True, eq=False)
class Calibration:
    """softmax(slope * log(p + 0.001) + offsets): Platt scaling, for any number of classes.

    The predicted class has the largest calibrated probability times its `preference`.
    """

    slope: float
    offsets: Floats
    preference: Floats

    @classmethod
    def fit(cls, raw: Floats, truth: Ints) -> Calibration:
        """Fit to out-of-fold output.

        The slope stays positive, and has a heavy-tailed prior about 1: chance departures in a small
        sample are shrunk, while a clearly overconfident classifier is corrected in full.
        """
        logs, target = np.log(raw + PROBABILITY_FLOOR), np.eye(raw.shape[1])[truth]

        def cost(point: Floats) -> tuple[float, Floats]:
            log_slope, offsets = point[0], point[1:]
            log_p = log_softmax(np.exp(log_slope) * logs + offsets, axis=1)
            excess = np.exp(log_p) - target
            prior = 1.5 * np.log(_SLOPE_SCALE**2 + log_slope**2) + 0.025 * offsets @ offsets
            pull = 3 * log_slope / (_SLOPE_SCALE**2 + log_slope**2)
            slope_gradient = np.exp(log_slope) * np.vdot(excess, logs) + pull
            gradient = np.array([slope_gradient, *(excess.sum(axis=0) + 0.05 * offsets)])
            return prior - np.vdot(target, log_p), gradient

        start = np.zeros(1 + raw.shape[1])
        bounds = [(-4, 3)] + [(None, None)] * raw.shape[1]
        best = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds).x
        return cls(float(np.exp(best[0])), best[1:], np.ones(raw.shape[1]))

    def probabilities(self, raw: Floats) -> Floats:
        return softmax(self.slope * np.log(raw + PROBABILITY_FLOOR) + self.offsets, axis=1)

    def decide(self, probabilities: Floats) -> Ints:
        return (probabilities * self.preference).argmax(axis=1)


def balanced_preference(truth: Ints, n_classes: int) -> Floats:
    """One over each class's prevalence. A class under 0.5% counts as that, or noise would win."""
    shares = np.bincount(truth, minlength=n_classes) / len(truth)
    return np.where(shares > 0, 1 / np.maximum(shares, 0.005), 0.0)


def sensitive_preference(risks: Floats, positive: int, sensitivity: float) -> Floats:
    """Preferences whose threshold a new case passes with that chance, given known cases' risks."""
    threshold = np.quantile(risks, 1 - sensitivity, method="weibull") * (1 - 1e-9)
    return np.where(np.arange(2) == positive, 1 - threshold, threshold)
