"""What the name and the unit of a channel say about its kind."""

import re
from collections.abc import Sequence

from cardiokit.core.recording import SignalKind
from cardiokit.io.source import Channel


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])({pattern})(?![a-z])", re.IGNORECASE)


RATE_NAME = _words(r"fs|sf|srate|sfreq|sampl\w*.?(?:rate|freq[a-z]*)|samples.per.sec[a-z]*|^rate")
_OTHER = _words(
    r"resp\w*|ambient|abp|art|pap|cvp|icp|n?i?bp|pressure|mmhg|s[pa]o2|(et)?co2|eda|gsr|pcg"
    r"|temp\w*|acc(el\w*)?|gyro?\w*|\w*flow|hr|bpm|heart.?rate|pulse.?rate|rr|ibi|quality|status"
    r"|markers?|events?|triggers?|labels?|annotations?|peaks?|battery|leads?.?off|id|age"
    r"|photic|snor\w*|thor(ax|acic)?|abd(o|om\w+)?|effort|nasal|position"
)
_BRAIN_OR_MUSCLE = _words(r"eeg|eog|emg|chin|[lr]oc")
#: Sites of the 10-20 system, alone or against a reference. A1 and A2 are also analogue inputs.
_SCALP = re.compile(
    r"^\W*(fp[12z]|f[3478z]|c[34z]|p[3478z]|t[3-8]|o[12z]|(af|f[ct]|[ct]p|po)(\d|z))"
    r"([\s.:/-]+(ref|le|avg?|[a-z]{1,2}[\dz]))?\W*([\[(].*)?$",
    re.IGNORECASE,
)
_OTHER_UNIT = re.compile(r"bpm|(1|beats|b)?/min|mm ?hg|cm ?h2o|kpa|°c|deg ?c|ohms?", re.IGNORECASE)
_PPG = re.compile(r"ppg|pleth|bvp", re.IGNORECASE)
_ECG = re.compile(r"e[ck]g|electrocardio", re.IGNORECASE)
_LIGHT = _words(r"pulse|green|red|ir|infrared")
_LEAD = re.compile(
    r"lead|^\W*((ml|d)?i{1,3}|av[rlf]|m?v[1-9xyz]?r?|mcl\d?|c[mcs]\d)\W*([\[(].*|[mµμu]v)?$",
    re.IGNORECASE,
)
_ELECTRICAL = _words(r"[mµμu]v|(milli|micro)volts?|lead")
PREFERRED = re.compile(rf"(?<![a-z])(ml|d|lead)?ii(?![a-z])|{_PPG.pattern}", re.IGNORECASE)


def stated_kind(name: str, unit: str = "") -> str | None:
    """One of "ecg", "ppg" and "other", or None if neither the name nor the unit tells."""
    label = name.split(",")[0].replace("_", " ")  # a description may follow a comma
    if _OTHER.search(label) or _OTHER_UNIT.fullmatch(unit.strip("[]() ")):
        return "other"
    if _PPG.search(label):
        return "ppg"
    if _ECG.search(label):  # an EEG machine puts "EEG" before every name, its ECG's too
        return "ecg"
    if _BRAIN_OR_MUSCLE.search(label) or _SCALP.search(label):
        return "other"
    return "ppg" if _LIGHT.search(label) else "ecg" if _LEAD.search(label) else None


def is_vague(name: str) -> bool:
    """Whether a name that suggests a PPG, such as "Pulse", is also given to other signals."""
    return stated_kind(name) == "ppg" and not _PPG.search(name)


def hinted_kind(channel: Channel, names: Sequence[str], file_name: str) -> SignalKind | None:
    """The kind that the rest of the file suggests, for a channel whose name does not tell."""
    if any("ambient" in name.casefold() for name in names):  # only optical sensors record it
        return "ppg"
    if mentioned := _mentioned_kind(f"{channel.unit} {channel.hint}") or _mentioned_kind(file_name):
        return mentioned
    return "ecg" if _ELECTRICAL.search(" ".join(channel)) else None


def _mentioned_kind(text: str) -> SignalKind | None:
    """The one kind of signal that free text, such as a title or a file name, mentions."""
    ecg, ppg = _ECG.search(text), _PPG.search(text)
    return "ecg" if ecg and not ppg else "ppg" if ppg and not ecg else None
