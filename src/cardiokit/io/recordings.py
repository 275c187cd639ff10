"""Opening a recording in any supported format."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from os import PathLike
from pathlib import Path

from numpy.typing import ArrayLike

from cardiokit.core.errors import CardiokitError
from cardiokit.core.findings import Finding
from cardiokit.core.leads import Leads
from cardiokit.core.recording import Recording, SignalKind
from cardiokit.io.channel_choice import Choice, choose_leads
from cardiokit.io.formats.array_files import array_source, matlab_source, npy_source
from cardiokit.io.formats.edf import edf_source
from cardiokit.io.formats.text.signals import text_source
from cardiokit.io.formats.wfdb_records import wfdb_source
from cardiokit.io.source import Source, Trace
from cardiokit.io.waveform import Look, look_of
from cardiokit.io.wrapping import unwrapped

BINARY_FORMATS: dict[str, Callable[[Path], Source]] = {
    ".hea": wfdb_source,
    ".edf": edf_source,
    ".bdf": edf_source,
    ".rec": edf_source,
    ".npy": npy_source,
    ".mat": matlab_source,
}
_HIGHEST_RATE_HZ = 200_000  # above a sound card's, with which some record an ECG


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
        By default what the source says, ECG before PPG; else what the waveform looks like.
    channel : str, optional
        A channel's name, or its number from 1. By default lead II, else the first of its kind.
    """
    return open_leads(source, fs=fs, kind=kind, channels=[channel] if channel else (), most=1).main


def open_leads(
    source: str | PathLike[str] | ArrayLike | Recording | Leads,
    *,
    fs: float | None = None,
    kind: SignalKind | None = None,
    channels: Sequence[str] = (),
    most: int | None = None,
) -> Leads:
    """Open every ECG lead of a file, or its PPG.

    Parameters
    ----------
    source, fs, kind
        As in `open_recording`, which chooses the main lead.
    channels : sequence of str, optional
        The channels to open, the main one first. By default the main lead, and all that are named
        as ECG leads and share its sampling rate.
    most : int, optional
        Open no more leads than this.
    """
    if isinstance(source, Recording | Leads):
        return source if isinstance(source, Leads) else Leads((source,))
    if fs is not None and not 0 < fs < math.inf:
        raise CardiokitError(f"--fs is {fs:g}; give the sampling rate in Hz, above zero.")
    read = partial(_open_leads, fs=fs, kind=kind, wanted=channels, most=most)
    if not isinstance(source, str | PathLike):
        return read(array_source(source, "The array"), "signal", "The array")
    path = recording_path(Path(source))
    try:
        opened = BINARY_FORMATS.get(path.suffix.lower(), text_source)(path.absolute())
        return read(opened, path.stem, path.name)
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


def _open_leads(
    source: Source,
    name: str,
    file_name: str,
    fs: float | None,
    kind: SignalKind | None,
    wanted: Sequence[str],
    most: int | None,
) -> Leads:
    trace_of = cache(lambda position: unwrapped(source.open(position)))
    rate_of = partial(_rate_hz, source, file_name, fs)

    def look(position: int) -> Look:
        try:
            trace = trace_of(position)
        except CardiokitError:  # it is raised again if this channel is chosen
            return "flat"
        if not trace.n_samples:
            return "flat"
        return look_of(trace.reader, rate_of(trace), 0, trace.n_samples, trace.gaps)

    def looks(positions: Sequence[int]) -> list[Look]:
        source.preload(positions)
        return list(map(look, positions))

    def lead(choice: Choice) -> Recording:
        trace, (label, unit, _) = trace_of(choice.position), source.channels[choice.position]
        rate_hz = rate_of(trace)
        findings = choice.findings + trace.findings + _rate_conflict(trace, fs, rate_hz)
        samples = trace.n_samples, trace.reader
        return Recording(name, choice.kind, label, rate_hz, *samples, findings, unit, trace.gaps)

    choices = choose_leads(source.channels, file_name, kind, wanted, looks)[:most]
    source.preload([choice.position for choice in choices])
    main, others, left_out = lead(choices[0]), [], []
    for choice in choices[1:]:
        try:
            other = lead(choice)
        except CardiokitError as error:
            if wanted:
                raise
            message = f"Lead '{source.channels[choice.position].name}' was left out. {error}"
            left_out.append(Finding("lead_unreadable", message))
            continue
        if (other.rate_hz, other.n_samples) == (main.rate_hz, main.n_samples):
            others.append(other)
        elif wanted:
            raise CardiokitError(
                f"Those channels of {file_name} differ in rate or length. Name one --channel."
            )
    main = replace(main, findings=(*main.findings, *left_out))
    return Leads((main, *others), trace_of(choices[0].position).start_time)


def _rate_hz(source: Source, file_name: str, fs: float | None, trace: Trace) -> float:
    if not trace.n_samples:
        raise CardiokitError(f"{file_name} holds no samples. Export it again, or try --channel.")
    stated_hz = trace.rate_hz
    if source.rate_is_certain and stated_hz is not None and not 0 < stated_hz <= _HIGHEST_RATE_HZ:
        if fs is None:
            raise CardiokitError(
                f"{file_name} states a sampling rate of {stated_hz:g} Hz, which no ECG or PPG has. "
                "Its header is damaged: export it again, or give the true rate with --fs."
            )
        stated_hz = None
    rate_hz = stated_hz or fs if source.rate_is_certain else fs or stated_hz
    if rate_hz is None:
        raise CardiokitError(
            f"{file_name} does not state its sampling rate. Give it in Hz with --fs."
        )
    if not 0 < rate_hz <= _HIGHEST_RATE_HZ:
        raise CardiokitError(
            f"{file_name} cannot be read at {rate_hz:g} Hz, a rate that no ECG or PPG has. "
            f"Give the true rate with --fs, up to {_HIGHEST_RATE_HZ:,} Hz."
        )
    return float(rate_hz)


def _rate_conflict(trace: Trace, fs: float | None, rate_hz: float) -> tuple[Finding, ...]:
    if not (fs and trace.rate_hz) or math.isclose(fs, trace.rate_hz, rel_tol=0.01):
        return ()
    message = f"The file gives {trace.rate_hz:g} Hz and --fs {fs:g}; {rate_hz:g} Hz was used."
    return (Finding("rate_conflict", message),)
