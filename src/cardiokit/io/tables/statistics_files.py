"""Reading the files of SPSS, Stata and SAS."""

from pathlib import Path

import pandas as pd

from cardiokit.core import limits

#: pyreadstat's reader for each suffix.
READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def read_statistics_file(path: Path) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Read the stored values, with those that the file declares missing as NaN.

    Parameters
    ----------
    path : a file with one of the suffixes in `READERS`

    Returns
    -------
    The table, and its nominal columns: three or more codes, all labelled, and not marked ordinal.
    """
    import pyreadstat

    read = getattr(pyreadstat, READERS[path.suffix.casefold()])
    about = read(path, metadataonly=True)[1]
    limits.check_table(about.number_rows or 0, about.number_columns, path)
    most = min(limits.ROWS.most, limits.CELLS.most // max(about.number_columns, 1))
    frame, about = read(path, row_limit=int(most) + 1)  # some formats do not count their rows
    nominal = tuple(
        name
        for name, labels in about.variable_value_labels.items()
        if about.variable_measure.get(name) != "ordinal"
        and 2 < frame[name].nunique() <= limits.CATEGORIES.most
        and frame[name].dropna().isin(list(labels)).all()
    )
    whole = [name for name, cells in frame.select_dtypes("float").items() if _is_whole(cells)]
    return frame.astype(dict.fromkeys(whole, "Int64")), nominal


def _is_whole(cells: pd.Series) -> bool:
    """These programs store IDs and codes as floats too."""
    present = cells.dropna()
    return bool(((present % 1 == 0) & (present.abs() < 2**53)).all())
