"""Opening a recording in any supported format."""

import math
from collections.abc import Callable
from os import PathLike
from pathlib import Path

from numpy.typing import ArrayLike

from cardiokit.core.errors import CardiokitError
from cardiokit.core.findings import Finding
from cardiokit.core.recording import Recording, SignalKind
from cardiokit.io.channels import choose_channel
from cardiokit.io.formats.array_files import array_source, matlab_source, npy_source
from cardiokit.io.formats.edf import edf_source
from cardiokit.io.formats.text.signals import text_source
from cardiokit.io.formats.wfdb_records import wfdb_source
from cardiokit.io.source import Source

BINARY_FORMATS: dict[str, Callable[[Path], Source]] = {
    ".hea": wfdb_source,
    ".edf": edf_source,
    ".bdf": edf_source,
    ".rec": edf_source,
    ".npy": npy_source,
    ".mat": matlab_source,
}


def open_recording(
    source: str | PathLike[str] | ArrayLike | Recording,
    *,
    fs: float | None = None,
    kind: SignalKind | None = None,
    channel: str | None = None,
) -> Recording:
    """Open one ECG or PPG channel. Samples are read when they are asked for.

    Parameters
    ----------
    source : path, array or Recording
        A WFDB record, an EDF, BDF, NumPy, MATLAB or delimited text file, or samples.
    fs : float, optional
        Sampling rate in Hz, needed where the source neither states nor implies one.
    kind : {"ecg", "ppg"}, optional
        By default what the source says, ECG before PPG; ECG if it says nothing.
    channel : str, optional
        A channel's name, or its number from 1. By default lead II, else the first of its kind.
    """
    if isinstance(source, Recording):
        return source
    if fs is not None and not 0 < fs < math.inf:
        raise CardiokitError(f"--fs is {fs:g}; give the sampling rate in Hz, above zero.")
    if not isinstance(source, str | PathLike):
        return _open(array_source(source, "The array"), "signal", "The array", fs, kind, channel)
    path = recording_path(Path(source))
    try:
        opened = BINARY_FORMATS.get(path.suffix.lower(), text_source)(path.absolute())
        return _open(opened, path.stem, path.name, fs, kind, channel)
    except OSError as error:
        raise CardiokitError(f"{path} cannot be read: {error.strerror or error}.") from None


def recording_path(path: Path) -> Path:
    """The file to open for `path`: for a WFDB record's name or signal file, its header."""
    if path.is_file():
        header = path.with_suffix(".hea")
        return header if path.suffix in (".dat", ".mat", ".atr") and header.is_file() else path
    if (header := Path(f"{path}.hea")).is_file():
        return header
    if path.is_dir():
        raise CardiokitError(f"{path} is a folder; name a recording in it.")
    raise CardiokitError(f"There is no file {path}. Check the path.")


def _open(
    source: Source,
    name: str,
    file_name: str,
    fs: float | None,
    kind: SignalKind | None,
    channel: str | None,
) -> Recording:
    choice = choose_channel(source.channels, file_name, kind, channel)
    trace = source.open(choice.position)
    if not trace.n_samples:
        raise CardiokitError(f"{file_name} holds no samples. Export it again, or try --channel.")
    rate_hz = trace.rate_hz if source.rate_is_certain else fs or trace.rate_hz
    if rate_hz is None:
        raise CardiokitError(
            f"{file_name} does not state its sampling rate. Give it in Hz with --fs."
        )
    findings = choice.findings + trace.findings
    if fs and trace.rate_hz and not math.isclose(fs, trace.rate_hz, rel_tol=0.01):
        message = f"The file gives {trace.rate_hz:g} Hz and --fs {fs:g}; {rate_hz:g} Hz was used."
        findings += (Finding("rate_conflict", message),)
    label = source.channels[choice.position].name
    return Recording(
        name, choice.kind, label, float(rate_hz), trace.n_samples, trace.reader, findings
    )
