"""Signals in NumPy arrays, `.npy` files and MATLAB files."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cardiokit.core import limits
from cardiokit.core.arrays import Floats
from cardiokit.core.errors import CardiokitError
from cardiokit.io.channels import RATE_NAME
from cardiokit.io.source import Channel, Source, Trace

_NOT_A_SIGNAL = re.compile(r"(^|/)(t|tm|time\w*|labels?)(/|$)", re.I)
_FEWEST_SAMPLES = 100  # shorter MATLAB variables are settings


def array_source(samples: ArrayLike, name: str) -> Source:
    """One channel, or several along the shorter axis of a matrix."""
    rows = _by_channel(np.asarray(samples), name)
    return Source(_numbered("channel", len(rows)), lambda index: Trace.of(rows[index], None))


def npy_source(path: Path) -> Source:
    """As `array_source`, but read from the file piece by piece."""
    n_channels, n_samples = _mapped(path).shape
    return Source(
        _numbered("channel", n_channels),
        lambda index: Trace(None, n_samples, partial(_read_npy, path, index)),
    )


def matlab_source(path: Path) -> Source:
    """Each long numeric variable is a channel, and a number named like `fs` is the rate."""
    variables = matlab_variables(path)
    rates = {
        name: float(value.item())
        for name, value in variables.items()
        if value.size == 1 and RATE_NAME.search(name)
    }
    channels: list[Channel] = []
    signals: list[Floats] = []
    for name, value in variables.items():
        if value.size >= _FEWEST_SAMPLES and value.ndim <= 2 and not _NOT_A_SIGNAL.search(name):
            rows = _by_channel(value, path.name)
            channels += _numbered(name, len(rows))
            signals += list(rows)

    def open_channel(index: int) -> Trace:
        parts = channels[index].name.split("/")
        own = {rate for name, rate in rates.items() if name.split("/")[-1] in parts}
        stated = own or set(rates.values())
        return Trace.of(signals[index], stated.pop() if len(stated) == 1 else None)

    return Source(channels, open_channel)


def matlab_variables(path: Path) -> dict[str, NDArray[Any]]:
    """The numeric arrays of a MATLAB file of any version; a struct's fields are `name/field`."""
    import h5py

    try:
        if h5py.is_hdf5(path):
            with h5py.File(path) as file:
                return dict(_numeric(file, path))
        from scipy.io import loadmat

        return dict(_numeric(loadmat(path, simplify_cells=True), path))
    except CardiokitError:
        raise
    except Exception as error:  # a damaged file can fail anywhere in the parser
        raise CardiokitError(
            f"{path.name} cannot be read as a MATLAB file ({error}). Save or copy it again."
        ) from None


def _numeric(
    group: Mapping[str, Any], path: Path, prefix: str = ""
) -> Iterator[tuple[str, NDArray[Any]]]:
    for name, value in group.items():
        if isinstance(value, Mapping):
            yield from _numeric(value, path, f"{prefix}{name}/")
        elif getattr(value, "attrs", {}).get("MATLAB_empty"):
            yield prefix + name, np.empty(0)
        elif getattr(value, "attrs", {}).get("MATLAB_class") != b"char":
            limits.UNPACKED_BYTES.check(getattr(value, "nbytes", 0), path.name)
            if (array := np.asarray(value)).dtype.kind in "iuf":
                yield prefix + name, array.T.squeeze() if hasattr(value, "attrs") else array


def _by_channel(values: NDArray[Any], name: str) -> Floats:
    if values.dtype.kind not in "iuf" or values.ndim not in (1, 2):
        raise CardiokitError(
            f"{name} holds {values.dtype} values of shape {values.shape}; "
            "give real numbers, as one channel or as samples by channels."
        )
    rows = np.atleast_2d(values)
    rows = rows.T if 0 < rows.shape[1] < rows.shape[0] else rows
    limits.COLUMNS.check(len(rows), name)
    return rows


def _numbered(name: str, count: int) -> list[Channel]:
    return [Channel(name if count == 1 else f"{name} {n}") for n in range(1, count + 1)]


def _mapped(path: Path) -> Floats:
    try:
        values = np.lib.format.open_memmap(path, mode="r")
    except Exception as error:  # a damaged header can fail anywhere in the parser
        raise CardiokitError(
            f"{path.name} is not a whole .npy file of numbers ({error}). Save it with numpy.save."
        ) from None
    return _by_channel(values, path.name)


def _read_npy(path: Path, index: int, start: int, stop: int) -> Floats:
    """Maps the file anew, since a lasting map would keep every page that was read in memory."""
    return np.array(_mapped(path)[index, start:stop], dtype=np.float64)
