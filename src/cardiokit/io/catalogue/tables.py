"""The catalogue's clinical tables, read with what is known of their codes and faults."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from cardiokit.core.cohort import Cohort
from cardiokit.core.errors import CardiokitError, unknown
from cardiokit.core.findings import Finding
from cardiokit.core.options import DataOptions
from cardiokit.core.table import Table
from cardiokit.io.catalogue.dataset import Dataset, Remote
from cardiokit.io.cohorts.tables import table_cohort
from cardiokit.io.tables.cells import as_numbers
from cardiokit.io.tables.reading import read_table

_UCI = "https://archive.ics.uci.edu"
_KAGGLE = "https://www.kaggle.com/datasets"
_UCI_CREDIT = "Janosi, Steinbrunn, Pfisterer and Detrano (1988)"
_HEART_COLUMNS = "age sex cp trestbps chol fbs restecg thalach exang oldpeak slope ca thal num"
_SITES = ("cleveland", "hungarian", "switzerland", "va")
_KAGGLE_FILES = ("heart-920", "heart-918", "heart-303", "heart-1025")
_DEMO = Path(__file__).parent / "heart_disease_uci.csv"


def _headerless(path: Path, names: Sequence[str]) -> pd.DataFrame:
    cells = read_table(path)
    if cells.shape[1] != len(names):
        raise CardiokitError(
            f"{path} has {cells.shape[1]} columns, and UCI's file of that name has {len(names)}. "
            "Download it again, or rename it if it is another table."
        )
    return cells.set_axis(list(names), axis=1)


def _zeros_missing(table: Table, *names: str) -> Table:
    zero = table.cells[list(names)].apply(as_numbers) == 0
    if not zero.any(axis=None):
        return table
    counts = ", ".join(f"{count} of {name}" for name, count in zero.sum().items() if count)
    finding = Finding("zeros_read_as_missing", f"Zeros are read as missing: {counts}.")
    cells = table.cells.assign(**{name: table.cells[name].mask(zero[name]) for name in names})
    return replace(table, cells=cells, findings=(*table.findings, finding))


def _relabelled(table: Table, diseased: pd.Series) -> Table:
    target = str(table.target)
    labels = diseased.map({True: "disease", False: "healthy"})
    labels = labels.where(as_numbers(table.cells[target]).notna())
    return replace(table, cells=table.cells.assign(**{target: labels}), positive="disease")


def _graded(table: Table, task: str | None, healthy: int = 0) -> Table:
    """Keep the grades, or by default merge all but the healthy one."""
    if task not in (None, "disease", "grades"):
        raise unknown("task", task, ("disease", "grades"))
    if task == "grades":
        return table
    return _relabelled(table, as_numbers(table.cells[str(table.target)]) != healthy)


def _uci_heart(path: Path, task: str | None) -> Table:
    if path.is_file():
        table = Table(path.name, _headerless(path, _HEART_COLUMNS.split()), "num")
    else:
        sites = [
            _headerless(file, _HEART_COLUMNS.split()).assign(site=file.name.split(".")[1])
            for file in sorted(path.glob("processed.*.data"))
        ]
        cells = pd.concat(sites, ignore_index=True)
        partial = Finding("partial_copy", f"{len(sites)} of the 4 sites are in {path}.")
        findings = (partial,) if len(sites) < len(_SITES) else ()
        table = Table("uci-heart", cells.set_axis(cells.index + 1), "num", None, "site", findings)
    return _graded(_zeros_missing(table, "chol", "trestbps"), task)


def _statlog(path: Path, task: str | None) -> Table:
    return _graded(Table("statlog", _headerless(path, _HEART_COLUMNS.split()), "num"), task, 1)


def _arrhythmia(path: Path, task: str | None) -> Table:
    known = ["age", "sex", "height", "weight", "qrs_ms", "pr_ms", "qt_ms", "t_ms", "p_ms"]
    names = [*known, *(f"feature_{number}" for number in range(len(known) + 1, 280)), "class"]
    return _graded(Table("uci-arrhythmia", _headerless(path, names), "class"), task, 1)


def _heart_920(path: Path, name: str) -> Table:
    table = Table(name, read_table(path), "num", site="dataset")
    return _graded(_zeros_missing(table, "chol", "trestbps"), None)


def _kaggle(folder: Path, task: str | None) -> Table:
    name = task or _KAGGLE_FILES[0]
    if name not in _KAGGLE_FILES:
        raise unknown("task", task, _KAGGLE_FILES)
    path = folder / f"{name}.csv"
    if name == "heart-920":
        return _heart_920(path, name)
    cells = read_table(path)
    if name == "heart-918":
        return _zeros_missing(Table(name, cells, "HeartDisease"), "Cholesterol", "RestingBP")
    cells = cells.assign(ca=cells["ca"].mask(as_numbers(cells["ca"]) == 4))
    table = _zeros_missing(Table(name, cells, "target"), "thal")
    return _relabelled(table, as_numbers(cells["target"]) == 0)  # these files invert the label


def _labelled_by(target: str, *zero_is_missing: str) -> Callable[[Path, str | None], Table]:
    def read(path: Path, task: str | None) -> Table:
        if task is not None:
            raise CardiokitError(f"{path.name} has one labelling. Leave out --task.")
        return _zeros_missing(Table(path.stem, read_table(path), target), *zero_is_missing)

    return read


def demo_table() -> Table:
    """The 920 patients of UCI's four hospitals, which ship with cardiokit (CC BY 4.0)."""
    return _heart_920(_DEMO, f"UCI heart disease, by {_UCI_CREDIT}, CC BY 4.0")


@dataclass(frozen=True)
class TableFiles:
    """A table dataset's files, and the reader of one of them or, if `several`, of their folder."""

    pattern: str
    open: Callable[[Path, str | None], Table]
    several: bool = False
    headerless: bool = False

    def matches(self, folder: Path) -> bool:
        return any(folder.glob(self.pattern))

    def table(self, folder: Path, task: str | None) -> Table:
        return self.open(folder if self.several else folder / self.pattern, task)

    def __call__(self, folder: Path, options: DataOptions, tasks: Sequence[str]) -> Cohort:
        return table_cohort(self.table(folder, options.task), options)


def _entry(name: str, title: str, files: TableFiles, **about: Any) -> Dataset:
    if "remotes" not in about:
        about["manual"] = f"Sign in at {about['page']} and download {files.pattern}."
    return Dataset(name, title, "table", matches=files.matches, read=files, **about)


def _from_uci(number: int, slug: str, folder: str, names: Sequence[str]) -> dict[str, Any]:
    base = f"{_UCI}/ml/machine-learning-databases/{folder}"
    return {
        "licence": "CC BY 4.0",
        "page": f"{_UCI}/dataset/{number}/{slug}",
        "remotes": lambda fetch: [Remote(f"{base}/{name}", name) for name in names],
    }


DATASETS = (
    _entry(
        "uci-heart",
        "Heart disease in four hospitals, 920 patients",
        TableFiles("processed.*.data", _uci_heart, several=True, headerless=True),
        credit=_UCI_CREDIT,
        tasks=("disease", "grades"),
        **_from_uci(45, "heart+disease", "heart-disease", [f"processed.{s}.data" for s in _SITES]),
    ),
    _entry(
        "statlog",
        "Statlog heart, 270 of the Cleveland patients",
        TableFiles("heart.dat", _statlog, headerless=True),
        credit="UCI Machine Learning Repository",
        **_from_uci(145, "statlog+heart", "statlog/heart", ["heart.dat"]),
    ),
    _entry(
        "uci-arrhythmia",
        "Arrhythmia from 279 ECG measurements, 452 patients",
        TableFiles("arrhythmia.data", _arrhythmia, headerless=True),
        credit="Guvenir, Acar and Muderrisoglu (1998)",
        tasks=("disease", "grades"),
        **_from_uci(5, "arrhythmia", "arrhythmia", ["arrhythmia.data"]),
    ),
    _entry(
        "heart-1190",
        "The UCI heart tables pooled, 1,190 rows with duplicates",
        TableFiles(
            "heart_statlog_cleveland_hungary_final.csv",
            _labelled_by("target", "cholesterol", "resting bp s"),
        ),
        credit="Siddhartha (2020)",
        licence="unconfirmed",
        page="https://doi.org/10.21227/dz4t-cm36",
    ),
    _entry(
        "kaggle",
        "Four re-uploads of the UCI heart tables; --task picks one",
        TableFiles("heart-[0-9]*[0-9].csv", _kaggle, several=True),
        credit=_UCI_CREDIT,
        licence="unconfirmed",
        page=f"{_KAGGLE}/redwankarimsony/heart-disease-data",
        tasks=_KAGGLE_FILES,
        remotes=None,
        manual=f"Sign in at {_KAGGLE} and save redwankarimsony/heart-disease-data as "
        "heart-920.csv, fedesoriano/heart-failure-prediction as heart-918.csv, "
        "ronitf/heart-disease-uci as heart-303.csv or johnsmith88/heart-disease-dataset as "
        "heart-1025.csv.",
    ),
    _entry(
        "framingham",
        "Ten-year coronary disease, 4,240 people",
        TableFiles("framingham.csv", _labelled_by("TenYearCHD")),
        credit="Framingham Heart Study",
        licence="no redistribution",
        page=f"{_KAGGLE}/aasheesh200/framingham-heart-study-dataset",
    ),
    _entry(
        "cardio-train",
        "Cardiovascular disease at examination, 70,000 people",
        TableFiles("cardio_train.csv", _labelled_by("cardio")),
        credit="collector unknown",
        licence="no redistribution",
        page=f"{_KAGGLE}/sulianova/cardiovascular-disease-dataset",
    ),
)
