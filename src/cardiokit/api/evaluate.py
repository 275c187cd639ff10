"""`cardiokit.evaluate`."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Unpack

from cardiokit.api.inputs import (
    DataKeywords,
    data_options,
    one_or_more,
    options_for_test,
    output_folder,
    spare_inputs,
)
from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import CardiokitError, unknown
from cardiokit.core.findings import Finding
from cardiokit.core.options import DataOptions
from cardiokit.core.parallel import workers
from cardiokit.evaluation.audit import audit_cohort
from cardiokit.evaluation.audit.overlap import without_overlap
from cardiokit.evaluation.audit.shifts import shift_findings
from cardiokit.evaluation.protocols import PROTOCOLS
from cardiokit.evaluation.provenance import provenance
from cardiokit.evaluation.results import Evaluation, Result
from cardiokit.evaluation.study import covariate_baseline, measure, paper_plan
from cardiokit.evaluation.summaries import compare, subgroup_values
from cardiokit.io.cohorts.data import Data, load_cohort, load_test_cohort
from cardiokit.recipes.recipe import Budget, Plan, Recipe
from cardiokit.recipes.registry import get_recipe
from cardiokit.recipes.settings import make_plan, resolve


def evaluate(
    data: Data,
    *,
    recipe: str | Sequence[str] = "auto",
    protocol: str = "patient",
    test: Data | None = None,
    test_labels: str | Path | None = None,
    subgroup: str | Sequence[str] = (),
    budget: Budget = "standard",
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    **reading: Unpack[DataKeywords],
) -> Evaluation:
    """Measure how well recipes detect disease in new patients.

    Parameters
    ----------
    data : path, catalogue name or data frame
    recipe : one name or several, from `list_recipes`
    protocol : "patient", "site", "ds1-ds2", or the leaky "paper"
    test : an outside set, scored by a model trained on all of `data`
    test_labels : the label file of `test`, if that is a folder of recordings
    subgroup : columns to give results by
    settings : as `--set`
    out : a folder for the report, tables and figures; nothing is written without it
    **reading : `target`, `positive`, `group`, `site`, `drop`, `sheet`, `categorical`, `missing`,
        `labels`, `task`, `fs`, `kind` and `channel`, as on the command line
    """
    options, folder = data_options(reading), output_folder(out)
    if folder is not None:
        from cardiokit.report.output import replaced_files

        inputs = (data, options.labels, test, test_labels)
        spare_inputs(replaced_files(folder, ("predictions", "metrics")), inputs)
    recipes = [get_recipe(name) for name in one_or_more(recipe) or ("auto",)]
    resolved = resolve(recipes, settings or {}, budget)
    subgroups = one_or_more(subgroup)
    if protocol not in PROTOCOLS:
        raise unknown("protocol", protocol, PROTOCOLS)
    if test is not None and protocol != "patient":
        raise CardiokitError(f"--test and --protocol {protocol} each choose the split. Give one.")

    results: list[Result] = []
    findings: list[Finding] = []
    with workers(jobs, scheduler):
        # A recipe with no labelling of its own follows the first that has one.
        usual = next((each.tasks for each in recipes if each.tasks), ())
        loaded = {
            tasks: _load(data, options, test, test_labels, tasks, subgroups, findings)
            for tasks in dict.fromkeys(each.tasks or usual for each in recipes)
        }

        def run(cohort: Cohort, outside: Cohort | None, recipe: Recipe, plan: Plan) -> Result:
            plan = paper_plan(recipe, plan) if protocol == "paper" else plan
            name = protocol if outside is None else "test"
            return measure(cohort, recipe, plan, name, outside, subgroups)

        for each, values in zip(recipes, resolved, strict=True):
            cohort, outside = loaded[each.tasks or usual]
            results.append(run(cohort, outside, each, make_plan(values, cohort.kind, budget, seed)))
        if cohort.baseline and (outside is None or outside.baseline):
            baseline = replace(get_recipe("logistic"), name=f"{' and '.join(cohort.baseline)} only")
            plan = make_plan(values, "table", budget, seed)
            tested = outside and covariate_baseline(outside)
            results.append(run(covariate_baseline(cohort), tested, baseline, plan))

    training = next(iter(loaded.values()))[0]
    arguments = {"recipe": [each.name for each in recipes], **asdict(options)}
    arguments |= {"protocol": protocol, "test": test, "test-labels": test_labels}
    arguments |= {"subgroup": subgroups, "budget": budget}
    arguments |= {
        "set": [f"{key}={value}" for key, value in (settings or {}).items()],
        "seed": seed,
    }
    evaluation = Evaluation(
        results=tuple(results),
        comparisons=compare(results),
        findings=tuple(dict.fromkeys([*findings, *(f for r in results for f in r.findings)])),
        provenance=provenance(training, budget, seed) | {"command": _command(data, arguments)},
        training=training,
    )
    return evaluation if folder is None else write_evaluation(evaluation, folder)


def write_evaluation(evaluation: Evaluation, folder: Path) -> Evaluation:
    """Write the report, its figures and tables, the predictions and the JSON."""
    from cardiokit.report.evaluation import evaluation_page
    from cardiokit.report.output import write_results

    tables = {"predictions": evaluation.predictions(), "metrics": evaluation.metrics()}
    report = write_results(folder, evaluation_page(evaluation), evaluation.to_dict(), tables)
    return replace(evaluation, report=report)


def _load(
    data: Data,
    options: DataOptions,
    test: Data | None,
    test_labels: str | Path | None,
    tasks: Sequence[str],
    subgroups: Sequence[str],
    findings: list[Finding],
) -> tuple[Cohort, Cohort | None]:
    """The training cohort and the outside set, if any. What they show is added to `findings`."""
    cohort, outside = load_cohort(data, options, tasks), None
    findings += [*cohort.findings, *audit_cohort(cohort)]
    if test is not None:
        outside = load_test_cohort(test, options_for_test(options, test_labels), cohort)
        cohort, overlap = without_overlap(cohort, outside)
        findings += [Finding(f.kind, f"Test set: {f.message}") for f in outside.findings] + overlap
        findings += shift_findings(cohort, outside)
    for name in subgroups:
        subgroup_values(outside or cohort, name)  # a wrong name fails before any fitting
    return cohort, outside


def _command(data: object, arguments: Mapping[str, Any]) -> str:
    def word(value: object) -> str:
        return str(value) if isinstance(value, str | Path | int | float) else "TABLE"

    words = ["cardiokit", "evaluate", word(data)]
    for name, value in arguments.items():
        for each in value if isinstance(value, list | tuple) else [value]:
            words += [] if each is None else [f"--{name}", word(each)]
    return shlex.join(words)
