"""The report of an evaluation, laid out after TRIPOD+AI (Collins et al., 2024)."""

from collections.abc import Iterator, Sequence

from cardiokit.evaluation.metrics import TITLES
from cardiokit.evaluation.results import Evaluation, Result
from cardiokit.evaluation.summaries import HEADLINE
from cardiokit.recipes.registry import RECIPE_NAMES, get_recipe
from cardiokit.report import curves, wording
from cardiokit.report.cohort import cohort_section
from cardiokit.report.page import Page, Section, Table
from cardiokit.report.wording import interval, number

_CALIBRATION = ("calibration_slope", "calibration_intercept", "calibration_error", "brier")
_ALERTS = ("leaky_protocol", "low_sensitivity")
_INTERVALS = "Brackets give 95% intervals, by bootstrap over patients."


def evaluation_page(evaluation: Evaluation) -> Page:
    """Every section of the report."""
    results = evaluation.results
    grids = [curves.grid_figure(r.label, g) for r in results if (g := r.side_results.get("grid"))]
    sections = [
        Section(
            "Results",
            notes=list(wording.side_lines(evaluation)),
            tables=[Table("Summary", *wording.headline_table(results))],
            figures=[*curves.risk_figures(results), *map(curves.confusion_figure, results), *grids],
        ),
        Section("Findings", notes=[finding.message for finding in evaluation.findings]),
        Section("Metrics", _INTERVALS, tables=list(_metric_tables(evaluation))),
        Section("Sites and subgroups", _INTERVALS, tables=list(_group_tables(results))),
        cohort_section(evaluation),
        Section("Training", figures=[f for r in results for f in curves.training_figures(r)]),
        _methods(evaluation),
    ]
    return Page(
        f"Evaluation of {evaluation.training.name}",
        " ".join(dict.fromkeys(map(wording.setting_line, results))),
        sections,
        alerts=[f.message for f in evaluation.findings if f.kind in _ALERTS],
    )


def _metric_tables(evaluation: Evaluation) -> Iterator[Table]:
    results = evaluation.results
    labels = [result.label for result in results]

    def rows(names: Sequence[str]) -> list[list[str]]:
        held = [name for name in names if name in results[0].metrics]
        return [[TITLES[name], *(interval(r.metrics[name]) for r in results)] for name in held]

    yield Table("Discrimination", ["", *labels], rows([*HEADLINE[:-1], "pr_auc"]))
    caption = "A perfect model has a slope of 1 and an intercept of 0."
    yield Table("Calibration figures", ["", *labels], rows(_CALIBRATION), caption)
    if evaluation.comparisons:
        differences = [
            [f"{pair.recipe} minus {pair.against}"]
            + [interval(pair.differences[name], "+.3f") for name in HEADLINE[:3]]
            for pair in evaluation.comparisons
        ]
        yield Table("Paired differences", ["", *map(TITLES.__getitem__, HEADLINE[:3])], differences)
    for result in results:
        if result.per_class:
            names = list(next(iter(result.per_class.values())))
            by_class = [[name, *map(interval, e.values())] for name, e in result.per_class.items()]
            yield Table(f"By class: {result.label}", ["", *(TITLES[n] for n in names)], by_class)
        if segments := result.side_results.get("per_segment"):
            per_segment = [[TITLES[n], number(segments[n])] for n in TITLES if n in segments]
            yield Table(f"Per segment: {result.label}", ["", "Value"], per_segment, folded=True)
    caption = "With several classes, one-against-rest metrics are macro means."
    yield Table("All metrics", ["", *labels], rows(list(TITLES)), caption, folded=True)


def _group_tables(results: Sequence[Result]) -> Iterator[Table]:
    shown = [name for name in HEADLINE if name != "balanced_accuracy"]
    for column in results[0].groups:
        rows = [
            [value, result.label, f"{group['n_patients']:,}"]
            + [interval(group["metrics"][name], ".2f") for name in shown]
            for result in results
            for value, group in result.groups[column].items()
        ]
        header = [column, "Recipe", "Patients", *(TITLES[name] for name in shown)]
        yield Table(f"Results by {column}", header, sorted(rows, key=lambda row: row[0]))


def _methods(evaluation: Evaluation) -> Section:
    recipes = [
        [
            result.label,
            " → ".join(get_recipe(result.recipe).flow) if result.recipe in RECIPE_NAMES else "",
            ", ".join(f"{key}={value}" for key, value in result.settings.items()),
            f"{result.seconds:.1f}",
        ]
        for result in evaluation.results
    ]
    source = evaluation.provenance
    facts = [["Seed", source["seed"]], ["Budget", source["budget"]]]
    facts += [["Data SHA-256", source["data_sha256"]]]
    facts += [["Versions", ", ".join(f"{name} {v}" for name, v in source["versions"].items())]]
    text = (
        "Unless a result is marked leaky, patients were split before anything was fitted, and "
        "cleaning, selection, tuning, calibration and thresholds used the training patients only. "
        "Curves pool the repeats; metrics are means over them. The command below repeats this run."
    )
    tables = [
        Table("Recipes", ("Recipe", "Steps", "Settings", "Seconds"), recipes),
        Table("Provenance", ("", ""), facts),
    ]
    return Section("Methods", text, tables=tables, code=source["command"])
