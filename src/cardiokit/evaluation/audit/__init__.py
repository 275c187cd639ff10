"""Finding what makes a result false. Every rule is general; none recognises a file."""

import numpy as np
import pandas as pd

from cardiokit.core.cohort import Cohort
from cardiokit.core.findings import Finding
from cardiokit.evaluation.audit import clinical, duplicates, giveaways
from cardiokit.io.cohorts.table_patients import too_coarse

_FEWEST_EVENTS_PER_FEATURE = 5
#: The statistical rules look at a seeded sample of this many rows.
_MOST_ROWS = 20_000


def audit_cohort(cohort: Cohort) -> list[Finding]:
    """The problems in a labelled table. Copies among recordings are found as they are read."""
    if not isinstance(cohort.samples, pd.DataFrame):
        return []
    features = cohort.samples
    # Copies would pass for evidence, but strangers who coincide are evidence.
    distinct = ~features.duplicated().to_numpy() | too_coarse(features)
    drawn = np.random.default_rng(0).permutation(len(cohort)) < _MOST_ROWS
    sample = cohort.take(distinct & drawn)
    return [
        *duplicates.identical_rows(cohort, features),
        *duplicates.near_duplicates(sample),
        *giveaways.label_giveaways(sample),
        *giveaways.unnamed_follow_up(sample),
        *giveaways.site_giveaways(sample),
        *clinical.zeros_for_missing(features),
        *clinical.impossible_values(features),
        *clinical.inverted_target(sample),
        *_too_few_events(cohort, features.shape[1]),
    ]


def _too_few_events(cohort: Cohort, n_features: int) -> list[Finding]:
    patients = pd.Series(cohort.patients).groupby(np.asarray(cohort.labels)).nunique()
    if patients.min() >= _FEWEST_EVENTS_PER_FEATURE * n_features:
        return []
    message = (
        f"Only {patients.min()} patients have the class '{patients.idxmin()}', for {n_features} "
        f"features; under {_FEWEST_EVENTS_PER_FEATURE} a feature, models and their figures are "
        "unstable. Add patients, or --drop columns on clinical grounds."
    )
    return [Finding("too_few_events", message)]
