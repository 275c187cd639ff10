"""The figures of an evaluation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from cardiokit.core.arrays import Bools, Floats
from cardiokit.evaluation.metrics import ratio
from cardiokit.evaluation.predictions import levels
from cardiokit.evaluation.results import Result
from cardiokit.report.page import Figure
from cardiokit.report.plots import UNIT, Curve, heat_map, line_plot, share_bars

#: For each curve's name: which samples are cases, and their predicted risks.
Risks = dict[str, tuple[Bools, Floats]]
_THRESHOLDS = np.arange(1, 100) / 100
_MOST_CLASSES, _MOST_BARS = 12, 40


def risk_figures(results: Sequence[Result]) -> Iterator[Figure]:
    """ROC, PR, calibration and decision curves: across recipes, or across one recipe's classes."""
    two_classes: Risks = {}
    for result in results:
        truth, risk = result.scored.truth, result.scored.probabilities
        if result.positive is not None:
            k = result.classes.index(result.positive)
            if np.ptp(truth):
                two_classes[result.label] = (truth == k, risk[:, k])
        elif len(present := np.unique(truth)[:_MOST_CLASSES]) > 1:
            risks = {result.classes[k]: (truth == k, risk[:, k]) for k in present}
            yield from _risk_figures(risks, f": {result.label}")
    if two_classes:
        yield from _risk_figures(two_classes, "")
        yield _decision_curve(two_classes)


def _risk_figures(risks: Risks, suffix: str) -> Iterator[Figure]:
    def plot(curve: Callable[[Bools, Floats], Curve], x: str, y: str, **options: Any) -> Any:
        curves = {name: curve(*pair) for name, pair in risks.items()}
        return line_plot(curves, x, y, UNIT, UNIT, **options)

    diagonal = [(UNIT, UNIT)]
    roc = plot(lambda c, r: roc_curve(c, r)[:2], "1 − specificity", "Sensitivity", guides=diagonal)
    yield Figure(f"ROC{suffix}", roc)
    pr = plot(lambda c, r: precision_recall_curve(c, r)[1::-1], "Sensitivity", "Precision")
    yield Figure(f"Precision and recall{suffix}", pr)
    fit = plot(_reliability, "Predicted risk", "Observed share", guides=diagonal, dots=True)
    yield Figure(f"Calibration{suffix}", fit, "Samples in tenths, by predicted risk.")


def _reliability(case: Bools, risk: Floats) -> Curve:
    tenth = levels(risk, 10)
    counts = np.bincount(tenth)
    return np.bincount(tenth, risk) / counts, np.bincount(tenth, case) / counts


def net_benefit(case: Bools, risk: Floats, thresholds: Floats) -> Floats:
    """Vickers and Elkin's (2006) net benefit of treating those at or above each threshold."""
    true, false = (
        side.sum() - np.searchsorted(np.sort(risk[side]), thresholds) for side in (case, ~case)
    )
    return (true - false * thresholds / (1 - thresholds)) / len(case)


def _decision_curve(risks: Risks) -> Figure:
    curves = {name: (_THRESHOLDS, net_benefit(*pair, _THRESHOLDS)) for name, pair in risks.items()}
    case = next(iter(risks.values()))[0]
    guides: list[Curve] = [
        (_THRESHOLDS, net_benefit(case, np.ones(len(case)), _THRESHOLDS)),
        (UNIT, (0, 0)),
    ]
    y_range = (-0.15 * case.mean(), 1.1 * case.mean())
    plot = line_plot(curves, "Risk threshold", "Net benefit", UNIT, y_range, guides)
    return Figure("Decision curve", plot, "Dashed: treat everyone, and treat no one.")


def confusion_figure(result: Result) -> Figure:
    """Counts, shaded by their share of the true class."""
    counts, names = result.scored.confusion(), result.classes
    cells = [[f"{count:,.0f}" for count in row] for row in counts]
    shades = ratio(counts, counts.sum(axis=1, keepdims=True))
    return Figure(
        f"Confusion matrix: {result.label}",
        heat_map(shades, cells, names, names, "True", "Predicted"),
        "Mean over the repeats." if result.scored.repeat.any() else "",
        wide=len(names) > 5,
    )


def grid_figure(label: str, grid: Sequence[Mapping[str, Any]]) -> Figure:
    """Each reducer with each classifier."""
    accuracy = {(e["reducer"], e["classifier"]): e["metrics"]["accuracy"] for e in grid}
    rows, columns = (list(dict.fromkeys(key[k] for key in accuracy)) for k in (0, 1))
    values = np.array([[accuracy[row, column] for column in columns] for row in rows])
    shades = ratio(values - values.min(), np.ptp(values))
    cells = [[f"{value:.3f}" for value in row] for row in values]
    return Figure(
        f"Accuracy of every pair: {label}",
        heat_map(shades, cells, rows, columns, "Reducer", "Classifier"),
        "The best cell is picked with hindsight. The headline uses the pair that each training "
        "fold chose.",
        wide=True,
    )


def training_figures(result: Result) -> Iterator[Figure]:
    """Selection, searches and network training, for the folds of the first repeat."""
    if shares := result.selection_shares:
        top = dict(sorted(shares.items(), key=lambda item: -item[1])[:_MOST_BARS])
        caption = "Share of the training folds that kept each feature."
        yield Figure(f"Selected features: {result.label}", share_bars(top), caption)
    traces = result.traces[: min(result.scored.fold.max() + 1, 5)]
    for step in traces[0].searches:
        title = "Tuning" if step == "classify" else f"Search to {step}"
        plot = _by_fold([t.searches.get(step) for t in traces], "Candidates", "Best inner cost")
        yield Figure(f"{title}: {result.label}", plot)
    for name in traces[0].curves:
        plot = _by_fold([t.curves.get(name) for t in traces], "Epoch", f"Training {name}")
        yield Figure(f"Training {name}: {result.label}", plot)
    checks = [trace.validation for trace in traces if trace.validation is not None]
    for row, name in enumerate(("loss", "accuracy") if checks else (), start=1):
        curves = {f"fold {k + 1}": (each[0], each[row]) for k, each in enumerate(checks)}
        plot = line_plot(curves, "Epoch", f"Validation {name}")
        caption = "On inner folds of the training patients, which tell when to stop."
        yield Figure(f"Validation {name}: {result.label}", plot, caption)


def _by_fold(series: Sequence[Floats | None], x_label: str, y_label: str) -> Any:
    curves = {
        f"fold {k + 1}": (np.arange(1, len(values) + 1), values)
        for k, values in enumerate(series)
        if values is not None
    }
    return line_plot(curves, x_label, y_label)
