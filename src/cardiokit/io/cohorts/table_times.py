"""Columns of numbers that tell when things happened, and so are not known at the visit."""

import re

import numpy as np
import pandas as pd

from cardiokit.core.arrays import Bools, Floats
from cardiokit.io.cohorts.table_columns import words

_DATE_NAME = re.compile(
    r"dat(e|um)\b|\b(date|fecha|data|dt|dttm|dob|timestamp|yyyy|yymm|admit|admission|discharge)"
    r"|dt$| (on|at)$|\b(born|birth ?day)\b"
)
_YEAR_NAME = re.compile(r"year|\byr\b|jahr|année|año")
_BIRTH = re.compile(r"birth|born|geburt|naissance|nacimiento")
_DAY, _MONTH, _YEAR = r"(0[1-9]|[12]\d|3[01])", r"(0[1-9]|1[0-2])", r"(19\d\d|20[0-4]\d)"
_DIGITS_OF_A_DATE = re.compile(
    rf"{_YEAR}{_MONTH}({_DAY}(\d{{4}}|\d{{6}})?)?|({_DAY}{_MONTH}|{_MONTH}{_DAY}){_YEAR}"
)
#: The years 2000 to 2035 in a spreadsheet's days, and in Unix seconds, milliseconds and beyond.
_CLOCKS = ((36_526, 49_310), *((9.46e8 * 1_000**k, 2.06e9 * 1_000**k) for k in range(4)))
#: Under a date's name, a number this large counts days or seconds from some epoch.
_SMALLEST_SERIAL = 5_000
_SURE_SHARE, _SAMPLED_CELLS, _FEWEST_VALUES = 0.95, 500, 10

_TIME_UNIT = (
    r"time|t|days?|d|weeks?|wks?|months?|mos?|mths?|m|years?|yrs?|y|duration|dur|period|length"
    r"|tage|monate|jahre|zeit|dauer|jours|mois|temps|d[ií]as|meses|tiempo|tempo"
)
_FOLLOW_UP = (
    r"follow(ed)? ?up|followed|f ?u|fup|surv(ival|ived)?|censor(ing|ed)?|tte|os|pfs|dfs|efs|lenfol"
    r"|at risk|person|(in|on) study|nachbeobachtungs?|überlebens?|suivi|seguimiento"
)
_EVENT = r"event|death|dth|outcome|endpoint|mace|end|exit|last (contact|seen|visit|follow ?up)"
_OUTCOME = r"mi|stroke|strk|chd|cvd|hf|af|readmission|rehospitali[sz]ation|relapse|recurrence"
_FILLER = rf"(?:(?:{_TIME_UNIT}|of|in|to|until|till|total|overall|free|last|or) ?)*"
_NAMED_FOLLOW_UP = re.compile(
    rf"{_FILLER}({_FOLLOW_UP}) ?(({_EVENT}|{_OUTCOME}) ?)?{_FILLER}"
    rf"|({_TIME_UNIT}) ?(to|2|until|till)? ?(first )?({_EVENT})\b.*"
    rf"|({_TIME_UNIT}) ?(to|2|until|till) ?(first )?({_OUTCOME})\b.*"
    rf"|({_EVENT}) (free )?({_TIME_UNIT})( ({_TIME_UNIT}))?"
)
_NAMED_TIME = re.compile(rf"\b({_TIME_UNIT}|{_FOLLOW_UP})\b|^(time|days)|(time|days)$")
_AT_THE_VISIT = re.compile(
    r"exer|treadmill|bruce|walk|stress|\btest|symptom|pain|onset|\bago\b|\bage\b|prior|previous"
    r"|history|since(?! (enrol|baseline|index|random|inclusion|entry))|smok|pack|diabet"
    r"|sleep|\bper\b|educ|school|qrs|\bqt|\bpr\b|wave|peak|door|clamp|bypass"
    r"|thrombin|decel|recovery|activ"
)
#: Events come at any time, so the earliest twentieth fall under this share of the others' median.
_EARLY_EVENTS = 0.2
#: The study's end stops everyone else, whose top twentieth stay under this multiple of it.
_STUDY_END = 2.5
_SIGNIFICANT_Z, _FEWEST_EVENTS, _MOST_ZEROS = 3.5, 10, 0.1


def is_date(name: str, values: Floats) -> bool:
    """Whether the `values` of the column `name` are dates, such as 20240131 or a day count."""
    sample = values[~np.isnan(values)]
    sample = sample[:: 1 + len(sample) // _SAMPLED_CELLS]
    if not len(sample) or sample.max() < 1_900:
        return False
    said, n_values = words(name), len(np.unique(sample))
    if _YEAR_NAME.search(said) and not _BIRTH.search(said) and _within(sample, 1_900, 2_100):
        return True
    if _DATE_NAME.search(said) and _within(sample, _SMALLEST_SERIAL, np.inf):
        return True
    if n_values < _FEWEST_VALUES or np.mean(sample % 100 == 0) > 0.5 > np.mean(sample > 1e8):
        return False
    digits = (f"{value:.0f}".zfill(8 if value > 1e6 else 0) for value in sample if value % 1 == 0)
    spelt = sum(_DIGITS_OF_A_DATE.fullmatch(text) is not None for text in digits)
    return spelt >= _SURE_SHARE * len(sample) or any(_within(sample, *clock) for clock in _CLOCKS)


def is_follow_up(name: str, values: Floats, cases: Bools | None) -> bool:
    """Whether a column is the time from the visit to the outcome, or to the end of the study.

    Parameters
    ----------
    name, values : the column
    cases : the rows of the positive class, where there is one

    Returns
    -------
    True if its name says so, or if it is some time that `ends_with_the_event` and its name does
    not say that it was measured at the visit.
    """
    said = words(name)
    if _NAMED_FOLLOW_UP.fullmatch(said):
        return len(np.unique(values[~np.isnan(values)])) > 2
    timed = _NAMED_TIME.search(said) and not at_the_visit(name)
    return bool(timed) and cases is not None and ends_with_the_event(values, cases)


def at_the_visit(name: str) -> bool:
    """Whether a column's `name` says that its duration is known at the visit."""
    return _AT_THE_VISIT.search(words(name)) is not None


def ends_with_the_event(values: Floats, cases: Bools) -> bool:
    """Whether `values` are cut short among the `cases`, at any point, as follow-up time is."""
    seen = ~np.isnan(values)
    ended, others = values[seen & cases], values[seen & ~cases]
    if min(len(ended), len(others)) < _FEWEST_EVENTS or values[seen].min() < 0:
        return False
    middle, top = np.quantile(others, [0.5, 0.95])
    if not (np.quantile(ended, 0.05) < _EARLY_EVENTS * middle and top < _STUDY_END * middle):
        return False
    if middle < 1 or np.mean(ended == 0) > _MOST_ZEROS or len(np.unique(ended)) < _FEWEST_VALUES:
        return False
    z = -pd.Series(values[seen]).rank().corr(pd.Series(cases[seen])) * seen.sum() ** 0.5
    return bool(z > _SIGNIFICANT_Z)


def _within(sample: Floats, low: float, high: float) -> bool:
    return bool(np.mean((sample >= low) & (sample <= high)) >= _SURE_SHARE)
