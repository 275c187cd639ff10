"""`cardiokit.reproduce`."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from cardiokit.api.evaluate import write_evaluation
from cardiokit.api.inputs import output_folder
from cardiokit.core.errors import unknown
from cardiokit.core.parallel import workers
from cardiokit.evaluation.provenance import provenance
from cardiokit.evaluation.reproduction.experiments import Experiment
from cardiokit.evaluation.reproduction.runner import Reproduction, Runner
from cardiokit.evaluation.results import Evaluation, Result
from cardiokit.recipes.recipe import Budget
from cardiokit.recipes.registry import PAPERS, get_recipe
from cardiokit.report.output import write_results
from cardiokit.report.page import slug
from cardiokit.report.reproduction import reproduction_page


def reproduce(
    recipe: str,
    *,
    budget: Budget = "standard",
    headline: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
) -> Reproduction:
    """Rerun a paper's experiments under its own protocol and on new patients.

    `headline` runs only the main results and their leaks. The folder `out` gets the report and
    keeps each finished run, so calling again with the same `out` resumes.
    """
    if recipe.casefold() not in PAPERS:
        raise unknown("paper recipe", recipe, PAPERS)
    folder = output_folder(out)

    def write_headline(experiment: Experiment, result: Result) -> None:
        if folder is not None:
            cohort = result.cohort
            command = f"cardiokit reproduce {recipe} --headline --budget {budget} --seed {seed}"
            source = provenance(cohort, budget, seed) | {"command": command}
            evaluation = Evaluation(
                (result,), (), cohort.findings + result.findings, source, cohort
            )
            write_evaluation(evaluation, folder / f"{slug(experiment.case.name)}-{result.protocol}")

    with workers(jobs, scheduler):
        done = Runner(get_recipe(recipe), budget, seed, folder, write_headline).reproduce(headline)
    if folder is None:
        return done
    tables = {
        "experiments": pd.DataFrame(done.rows()),
        "metrics": pd.DataFrame(done.rows(every_metric=True)),
    }
    return replace(
        done, report=write_results(folder, reproduction_page(done), done.to_dict(), tables)
    )
