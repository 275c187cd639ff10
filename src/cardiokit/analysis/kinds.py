"""What differs between the kinds of signal, once their beats are found."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from cardiokit.core.recording import SignalKind


class Kind(NamedTuple):
    """`patterns` are regular expressions over the labels; `remarks` follow an episode's finding."""

    beats: str  # what they are called
    names: Mapping[str, str]  # of the labels
    premature: str  # the labels of premature beats
    origins: str  # those of them that tell where a beat began
    pause_s: float
    asystole_s: float
    patterns: Mapping[str, str]
    remarks: Mapping[str, str]
    unexamined: str


KINDS: Mapping[SignalKind, Kind] = {
    "ecg": Kind(
        beats="Beats",
        names={
            "N": "Normal beat",
            "S": "Supraventricular ectopic beat",
            "V": "Ventricular ectopic beat",
            "F": "Fusion beat",
            "Q": "Paced or unknown beat",
        },
        premature="SV",
        origins="SV",
        pause_s=2.0,
        asystole_s=4.0,
        patterns={
            "ventricular_run": "V{3,}",
            "ventricular_couplet": "(?<!V)VV(?!V)",
            "bigeminy": "(?<!V)V(NV(?!V)){2,}",
            "trigeminy": "(?<!V)V(NNV(?!V)){2,}",
            "supraventricular_run": "S{3,}",
            "supraventricular_couplet": "(?<!S)SS(?!S)",
            "supraventricular_bigeminy": "(?<!S)S(NS(?!S)){2,}",
        },
        remarks={
            "vf": " No rate includes it. Check the signal: rhythmic artefact can resemble it.",
            "atrial_flutter": " This time also counts as atrial fibrillation.",
            "av_block": " P waves come on time, and no QRS complex follows them.",
            "asystole": " Check the signal: an electrode that has come off can resemble it.",
        },
        unexamined="infarction and ischaemia, bundle branch block, hypertrophy, and whether PR, "
        "QRS and QT are normal",
    ),
    "ppg": Kind(
        beats="Pulses",
        names={"N": "Timely pulse", "Q": "Early or irregular pulse"},
        premature="Q",
        origins="",
        pause_s=2.5,  # one beat too weak to reach the skin doubles an interval
        asystole_s=math.inf,  # a lost pulse does not show that the heart stopped
        patterns={"premature_run": "Q{3,}", "premature_bigeminy": "(?<!Q)Q(NQ(?!Q)){2,}"},
        remarks={
            "af": " A pulse shows only irregularity; it takes an ECG to confirm it.",
            "pause": " Beats too weak to reach the sensor look the same.",
        },
        unexamined="where a beat begins, ventricular rhythms, infarction, conduction and all "
        "else that takes an ECG",
    ),
}
