"""Choosing the channels to read: by their names, and by their waveforms where those do not tell."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, get_args

from cardiokit.core.errors import CardiokitError, listing, unknown
from cardiokit.core.findings import Finding
from cardiokit.core.recording import SignalKind
from cardiokit.io.channels import PREFERRED, hinted_kind, is_vague, stated_kind
from cardiokit.io.source import Channel
from cardiokit.io.waveform import Look

#: Returns the look of the channel at each position.
Looks = Callable[[Sequence[int]], Sequence[Look]]

_MOST_LOOKED_AT = 32  # channels
_SURE: dict[Look, SignalKind] = {"ecg": "ecg", "ppg": "ppg"}
_NEITHER: dict[Look, str] = {"slow": "breathing, drift or a trend", "irregular": "noise or an EEG"}
_DEAD: tuple[Look, ...] = ("flat", "noise")
_BEST_FIRST: dict[SignalKind | None, tuple[Look, ...]] = {
    "ecg": ("ecg", "unclear"),
    "ppg": ("ppg", "smooth", "unclear"),
    None: ("ecg", "ppg"),
}


class Choice(NamedTuple):
    """The channel to read, and what was assumed on the way."""

    position: int
    kind: SignalKind
    findings: tuple[Finding, ...] = ()


def choose_leads(
    channels: Sequence[Channel],
    file_name: str,
    kind: SignalKind | None,
    wanted: Sequence[str],
    looks: Looks,
) -> list[Choice]:
    """The `wanted` channels, else the best one and, if that is an ECG, the other named leads."""
    named = [choose_channel(channels, file_name, kind, name, looks) for name in wanted]
    main, *others = named or [choose_channel(channels, file_name, kind, None, looks)]
    if others and any(choice.kind != "ecg" for choice in named):
        raise CardiokitError("Only ECG leads are read together. Give --channel once for a PPG.")
    leads = [k for k, c in enumerate(channels) if main.kind == stated_kind(c.name, c.unit) == "ecg"]
    positions = dict.fromkeys([choice.position for choice in named] or leads)
    return [main, *(Choice(k, "ecg") for k in positions if k != main.position)]


def choose_channel(
    channels: Sequence[Channel],
    file_name: str,
    kind: SignalKind | None,
    wanted: str | None,
    looks: Looks,
) -> Choice:
    """The channel called `wanted`, else the best of `kind`: lead II, other leads, then PPG."""
    if kind is not None and kind not in get_args(SignalKind):
        raise unknown("kind of signal", kind, get_args(SignalKind))
    if not channels:
        raise CardiokitError(
            f"{file_name} holds no signal. Export it with plain numbers as samples."
        )
    names = [channel.name for channel in channels]
    stated = [stated_kind(channel.name, channel.unit) for channel in channels]
    allowed = range(len(names)) if wanted is None else [_position(names, wanted, file_name)]
    if wanted is not None and kind:
        return Choice(allowed[0], kind)
    for each in (kind,) if kind else get_args(SignalKind):
        fitting = [i for i in allowed if stated[i] == each]
        if plain := [i for i in fitting if not is_vague(names[i])]:
            return Choice(next((i for i in plain if PREFERRED.search(names[i])), plain[0]), each)
        if choice := _among_vague(fitting[:_MOST_LOOKED_AT], kind, looks):
            return choice
    if unnamed := [i for i in allowed if stated[i] is None][:_MOST_LOOKED_AT]:
        return _among_unnamed(channels, unnamed, file_name, kind, looks)
    if wanted is not None:
        raise CardiokitError(
            f"'{names[allowed[0]]}' in {file_name} is not named like an ECG or PPG channel, or "
            "does not look like one. If it is one, say which with --kind ecg or --kind ppg."
        )
    raise CardiokitError(
        f"{file_name} has no {kind.upper() if kind else 'ECG or PPG'} channel. "
        f"Name one with --channel and --kind; it has: {listing(names)}."
    )


def _among_vague(positions: Sequence[int], kind: SignalKind | None, looks: Looks) -> Choice | None:
    """A channel called "Pulse" may hold a PPG, a pulse rate, or even an ECG."""
    seen = dict(zip(positions, looks(positions), strict=True))
    for wanted in (*_BEST_FIRST["ppg"], "ecg", "irregular", *_DEAD):
        for position in (i for i, look in seen.items() if look == wanted):
            if wanted == "ecg" and kind is None:
                return Choice(position, "ecg", (_assumed("ecg"),))
            return Choice(position, "ppg")
    return None


def _among_unnamed(
    channels: Sequence[Channel],
    positions: Sequence[int],
    file_name: str,
    kind: SignalKind | None,
    looks: Looks,
) -> Choice:
    """A plain waveform outweighs what the rest of the file hints at; a doubtful one does not."""
    if kind and len(positions) == 1:
        return Choice(positions[0], kind)
    names = [channel.name for channel in channels]
    hinted = kind or hinted_kind(channels[positions[0]], names, file_name)
    seen = dict(zip(positions, looks(positions), strict=True))
    order = (*_BEST_FIRST[hinted], *(() if kind else _BEST_FIRST[None]))
    order = tuple(sorted(order, key=lambda look: look not in _SURE))
    best = next((i for look in order for i in positions if seen[i] == look), positions[0])
    look = seen[best]
    found = kind or _SURE.get(look) or hinted
    if found is None and len(positions) > 1:
        raise CardiokitError(
            f"{file_name} does not say which channel is the ECG or PPG, and none plainly looks "
            f"like one. Choose with --channel and --kind from: {listing(names)}."
        )
    if kind is None and look in _NEITHER:
        raise CardiokitError(
            f"{file_name} has no ECG or PPG channel: '{names[best]}' looks like {_NEITHER[look]}. "
            "Check the sampling rate. To read it anyway, give --kind ecg or --kind ppg."
        )
    found = found or ("ppg" if look == "smooth" else "ecg")
    findings = [] if found == hinted else [_assumed(found, plainly=look in _SURE)]
    if len(positions) > 1:
        message = (
            f"'{names[best]}' was read, of {len(positions)} channels whose names do not tell their "
            "kind; --channel picks another."
        )
        findings.append(Finding("channel_assumed", message))
    return Choice(best, found, tuple(findings))


def _assumed(kind: SignalKind, *, plainly: bool = True) -> Finding:
    other = "ppg" if kind == "ecg" else "ecg"
    reason = "which it looks like" if plainly else "though its waveform leaves doubt"
    message = (
        f"The channel's name does not say what it holds. It was read as {kind.upper()}, {reason}. "
        f"For {other.upper()}, use --kind {other}."
    )
    return Finding("kind_assumed", message)


def _position(names: Sequence[str], wanted: str, file_name: str) -> int:
    """Match the whole name, else whole words in it, else a number from 1."""
    key = wanted.strip().casefold()
    folded = [name.casefold() for name in names]
    if key in folded:
        return names.index(wanted) if wanted in names else folded.index(key)
    word = re.compile(rf"(?<![a-z0-9])(ml)?{re.escape(key)}(?![a-z0-9])")
    partial = [index for index, name in enumerate(folded) if word.search(name)]
    if len(partial) == 1:
        return partial[0]
    if key.isdecimal() and 1 <= int(key) <= len(names):
        return int(key) - 1
    raise CardiokitError(f"{file_name}: {unknown('channel', wanted, names)}")
