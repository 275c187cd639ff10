"""`cardiokit.train`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

import numpy as np

from cardiokit.api.inputs import DataKeywords, data_options, output_file
from cardiokit.core import progress
from cardiokit.core.errors import CardiokitError
from cardiokit.core.files import plain
from cardiokit.core.parallel import single_threaded_libraries, workers
from cardiokit.estimators.columns import observed
from cardiokit.evaluation.audit import audit_cohort
from cardiokit.evaluation.protocols import check_classes
from cardiokit.evaluation.provenance import provenance
from cardiokit.evaluation.rare_outcomes import unmeasured_rarity
from cardiokit.evaluation.study import measure
from cardiokit.io.cohorts.data import Data, load_cohort
from cardiokit.models.codec import steps_within
from cardiokit.models.model import Model
from cardiokit.models.model_file import save_model
from cardiokit.recipes.front_ends.extraction import Extraction
from cardiokit.recipes.pipeline import fit_pipeline
from cardiokit.recipes.problem import Problem
from cardiokit.recipes.recipe import Budget
from cardiokit.recipes.registry import get_recipe
from cardiokit.recipes.settings import make_plan, resolve


def train(
    data: Data,
    out: str | Path | None = None,
    *,
    recipe: str = "auto",
    budget: Budget = "standard",
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    include_rows: bool = False,
    evaluate: bool = True,
    **reading: Unpack[DataKeywords],
) -> Model:
    """Train a recipe on all the data, and save the model as `out` if that is given.

    With `evaluate`, the recipe is first measured on new patients and the model keeps the figures.
    A model that consists of patients' rows, such as k-NN, needs `include_rows`. The other
    arguments are those of `cardiokit.evaluate`.
    """
    options, chosen = data_options(reading), get_recipe(recipe)
    path = output_file(out, data, options.labels)
    (values,) = resolve([chosen], settings or {}, budget)
    with workers(jobs, scheduler):
        cohort = load_cohort(data, options, chosen.tasks)
        plan = make_plan(values, cohort.kind, budget, seed)
        steps = chosen.steps(plan)
        if not include_rows and any(step.holds_rows for step in steps_within(steps)):
            raise CardiokitError(
                f"This {chosen.name} model would hold patients' rows, readable by anyone with the "
                "file. Pass --include-rows if that is acceptable, or choose another recipe."
            )
        findings = [*cohort.findings, *audit_cohort(cohort), *check_classes(cohort)]
        performance = None
        if evaluate:
            result = measure(cohort, chosen, plan)
            performance = plain({"design": result.design, "metrics": result.metrics})
            findings += result.findings
        elif cohort.positive is not None:
            findings += unmeasured_rarity(float(np.mean(cohort.labels == cohort.positive)), values)
        front_end = Extraction.of(chosen, plan, cohort)
        problem = Problem.of(cohort, front_end.rows(cohort))
        with single_threaded_libraries(), progress.task("Training on all patients", None):
            pipeline, _ = fit_pipeline(steps, problem, plan)
    sizes = {"n_samples": len(cohort), "n_patients": len(np.unique(cohort.patients))}
    model = Model(
        recipe=chosen.name,
        kind=cohort.kind,
        task=cohort.task,
        classes=tuple(problem.classes.tolist()),
        positive=cohort.positive,
        id_columns=tuple(cohort.ids.columns),
        settings=values,
        provenance=provenance(cohort, budget, seed) | sizes,
        performance=performance,
        front_end=front_end,
        reference=front_end.typical_row(observed(np.nanmedian, problem.X)),
        pipeline=pipeline,
        findings=tuple(dict.fromkeys(findings)),
    )
    if path is not None:
        save_model(model, path)
    return model
