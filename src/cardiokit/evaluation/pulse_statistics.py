"""Table 1 and the normal probability plots of Palanisamy and Rajaguru (2023), as plain data."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats
from scipy.linalg import subspace_angles
from sklearn.utils.validation import has_fit_parameter

from cardiokit.core.arrays import Floats
from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import CardiokitError
from cardiokit.estimators.sampling import stratified_sample
from cardiokit.features.complexity import sample_entropy
from cardiokit.recipes.front_ends.extraction import Extraction
from cardiokit.recipes.ppg_classifiers import RECIPE, REDUCERS, reducer
from cardiokit.recipes.problem import Problem, first_rows
from cardiokit.recipes.recipe import Plan

_PLOT_POINTS = 101


@dataclass(frozen=True)
class ClassStatistics:
    """One class's reduced segments. The first five figures are means of each segment's own."""

    reducer: str
    label: str
    mean: float
    variance: float
    skewness: float
    kurtosis: float  # excess
    sample_entropy: float
    pearson: float  # between consecutive segments
    canonical_correlation: float  # with randomly paired segments of the other classes
    normal_quantiles: list[float]  # the probability plot: these against `ordered_values`
    ordered_values: list[float]


def pulse_statistics(cohort: Cohort, plan: Plan) -> list[ClassStatistics]:
    """Describe each class after each reducer, given a plan of the `ppg-classifiers` recipe.

    The swarm reducers are fitted on all patients, so this describes the data and scores nothing.
    It uses about the plan's `max_rows` segments, drawn as whole samples to keep neighbours.
    """
    if cohort.kind != "ppg":
        raise CardiokitError(f"{cohort.name} is not PPG. Use liu2022, ppg-bp or a folder of PPG.")
    plan = replace(plan, settings={**plan.settings, "reducer": "all", "epoch_s": 0})
    problem = Problem.of(cohort, Extraction.of(RECIPE, plan, cohort).rows(cohort))
    rng, live = np.random.default_rng(plan.seed), np.flatnonzero(~np.isnan(problem.X[:, 0]))
    if len(np.unique(problem.y[live])) < 2:
        raise CardiokitError(
            f"Under two classes of {cohort.name} hold a usable segment. Check --fs and --channel."
        )
    first = live[first_rows(problem.samples[live])]
    n_samples = max(plan["max_rows"] * len(first) // max(len(live), 1), 5 * len(problem.classes))
    drawn = problem.samples[first[stratified_sample(problem.y[first], n_samples, rng)]]
    problem = problem.take(live[np.isin(problem.samples[live], drawn)])
    table = []
    for name in REDUCERS:
        step = reducer(name, plan)
        groups = {"groups": problem.patients} if has_fit_parameter(step, "groups") else {}
        reduced = step.fit(problem.X, problem.y, **groups).transform(problem.X).astype(np.float64)
        for code in np.unique(problem.y):
            own, label = problem.y == code, str(problem.classes[code])
            table.append(describe(name, label, reduced[own], reduced[~own], rng))
    return table


def describe(
    reducer: str, label: str, rows: Floats, others: Floats, rng: np.random.Generator
) -> ClassStatistics:
    """The statistics of one class's rows, in time order, beside those of the other classes."""
    scores = stats.zscore(rows, axis=1)
    entropy = sample_entropy(rows)
    consecutive = (scores[1:] * scores[:-1]).mean(axis=1)
    shares = (np.arange(_PLOT_POINTS) + 0.5) / _PLOT_POINTS
    return ClassStatistics(
        reducer,
        label,
        mean=float(rows.mean()),
        variance=float(rows.var(axis=1).mean()),
        skewness=_defined_mean((scores**3).mean(axis=1)),
        kurtosis=_defined_mean((scores**4).mean(axis=1) - 3),
        sample_entropy=_defined_mean(entropy),
        pearson=_defined_mean(consecutive),
        canonical_correlation=canonical_correlation(rng.permutation(rows), rng.permutation(others)),
        normal_quantiles=stats.norm.ppf(shares).tolist(),
        ordered_values=np.quantile(rows, shares).tolist(),
    )


def canonical_correlation(first: Floats, second: Floats) -> float:
    """The first canonical correlation of rows paired in order (Björck and Golub, 1973).

    NaN with no more pairs than the two have columns, where it would always be 1.
    """
    n_pairs = min(len(first), len(second))
    if n_pairs <= first.shape[1] + second.shape[1]:
        return np.nan
    centred = (rows[:n_pairs] - rows[:n_pairs].mean(axis=0) for rows in (first, second))
    return float(np.cos(subspace_angles(*centred).min()))


def _defined_mean(values: Floats) -> float:
    defined = values[np.isfinite(values)]
    return float(defined.mean()) if len(defined) else np.nan
