"""Telling ECG and PPG channels from others by their names, and choosing one."""

import re
from collections.abc import Sequence
from typing import NamedTuple, get_args

from cardiokit.core.errors import CardiokitError, listing, unknown
from cardiokit.core.findings import Finding
from cardiokit.core.recording import SignalKind
from cardiokit.io.source import Channel


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])({pattern})(?![a-z])", re.IGNORECASE)


RATE_NAME = _words(r"fs|sf|srate|sfreq|sampl\w*.?(?:rate|freq[a-z]*)|samples.per.sec[a-z]*|^rate")
_OTHER = _words(
    r"resp\w*|ambient|abp|art|pap|cvp|icp|n?i?bp|pressure|mmhg|s[pa]o2|co2|eeg|eog|emg|eda|gsr"
    r"|temp\w*|acc(el\w*)?|gyro?\w*|flow|hr|bpm|heart.?rate|pulse.?rate|rr|ibi|quality|status"
    r"|markers?|events?|triggers?|labels?|annotations?|peaks?|battery|leads?.?off|id|age"
)
_PPG = re.compile(r"ppg|pleth|bvp", re.IGNORECASE)
_ECG = re.compile(r"e[ck]g|electrocardio", re.IGNORECASE)
_LIGHT = _words(r"pulse|green|red|ir|infrared")
_LEAD = re.compile(
    r"lead|^\W*((ml|d)?i{1,3}|av[rlf]|m?v[1-9xyz]?r?|mcl\d?|c[mcs]\d)\W*([\[(].*|[mµμu]v)?$",
    re.IGNORECASE,
)
_ELECTRICAL = _words(r"[mµμu]v|(milli|micro)volts?|lead")
_PREFERRED = re.compile(rf"(?<![a-z])(ml|d|lead)?ii(?![a-z])|{_PPG.pattern}", re.IGNORECASE)


class Choice(NamedTuple):
    """The channel to read, and what was assumed on the way."""

    position: int
    kind: SignalKind
    findings: tuple[Finding, ...]


def _mentioned_kind(text: str) -> SignalKind | None:
    """The one kind of signal that free text, such as a title or a file name, mentions."""
    ecg, ppg = _ECG.search(text), _PPG.search(text)
    return "ecg" if ecg and not ppg else "ppg" if ppg and not ecg else None


def choose_leads(
    channels: Sequence[Channel], file_name: str, kind: SignalKind | None, wanted: Sequence[str]
) -> list[Choice]:
    """The `wanted` channels, else the best one and, if that is an ECG, the other named leads."""
    named = [choose_channel(channels, file_name, kind, name) for name in wanted]
    main, *others = named or [choose_channel(channels, file_name, kind, None)]
    if others and any(choice.kind != "ecg" for choice in named):
        raise CardiokitError("Only ECG leads are read together. Give --channel once for a PPG.")
    leads = [k for k, c in enumerate(channels) if main.kind == stated_kind(c.name) == "ecg"]
    positions = dict.fromkeys([choice.position for choice in named] or leads)
    return [main, *(Choice(k, "ecg", ()) for k in positions if k != main.position)]


def choose_channel(
    channels: Sequence[Channel], file_name: str, kind: SignalKind | None, wanted: str | None
) -> Choice:
    """The channel called `wanted`, else the best of `kind`: lead II, other leads, then PPG."""
    if kind is not None and kind not in get_args(SignalKind):
        raise unknown("kind of signal", kind, get_args(SignalKind))
    if not channels:
        raise CardiokitError(
            f"{file_name} holds no signal. Export it with plain numbers as samples."
        )
    names = [channel.name for channel in channels]
    stated = [stated_kind(channel.name) for channel in channels]
    if wanted is not None:
        fitting = [_position(names, wanted, file_name)]
    else:
        by_kind = ([i for i, s in enumerate(stated) if s == k] for k in _preference(kind))
        fitting = next(filter(None, by_kind), [])
    if not fitting:
        raise CardiokitError(
            f"{file_name} has no {kind.upper() if kind else 'ECG or PPG'} channel. "
            f"Name one with --channel and --kind; it has: {listing(names)}."
        )
    position = next((i for i in fitting if _PREFERRED.search(names[i])), fitting[0])
    name = names[position]
    if stated[position] == "other" and kind is None:
        raise CardiokitError(
            f"'{name}' in {file_name} is not named like an ECG or PPG channel. "
            "If it is one, say which with --kind ecg or --kind ppg."
        )
    if stated[position] is None and len(fitting) > 1:
        found = kind or _implied_kind(channels[position], names, file_name)
        if found is None:
            raise CardiokitError(
                f"{file_name} does not say which channel is the ECG or PPG. "
                f"Choose with --channel and --kind from: {listing(names)}."
            )
        message = f"'{name}' is the first of {len(fitting)} like channels; --channel picks another."
        return Choice(position, found, (Finding("channel_assumed", message),))
    if found := kind or _implied_kind(channels[position], names, file_name):
        return Choice(position, found, ())
    message = "The file does not say what it holds, so it was read as ECG. For PPG, use --kind ppg."
    return Choice(position, "ecg", (Finding("kind_assumed", message),))


def _preference(kind: SignalKind | None) -> tuple[str | None, ...]:
    return (kind, None) if kind else ("ecg", "ppg", None)


def stated_kind(name: str) -> str | None:
    """One of "ecg", "ppg" and "other", or None if the name does not tell."""
    label = name.split(",")[0].replace("_", " ")  # a description may follow a comma
    if _OTHER.search(label):
        return "other"
    if _PPG.search(label) or _LIGHT.search(label):
        return "ppg"
    return "ecg" if _ECG.search(label) or _LEAD.search(label) else None


def _implied_kind(channel: Channel, names: Sequence[str], file_name: str) -> SignalKind | None:
    stated = stated_kind(channel.name)
    if stated in ("ecg", "ppg"):
        return "ecg" if stated == "ecg" else "ppg"
    if any("ambient" in name.casefold() for name in names):  # only optical sensors record it
        return "ppg"
    if mentioned := _mentioned_kind(f"{channel.unit} {channel.hint}") or _mentioned_kind(file_name):
        return mentioned
    return "ecg" if _ELECTRICAL.search(" ".join(channel)) else None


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
