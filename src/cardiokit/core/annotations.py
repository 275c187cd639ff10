"""What a detector, or a person, has marked in a recording. Plain data, with no signal."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cardiokit.core.arrays import Floats, Ints, Texts
from cardiokit.core.beats import Beats
from cardiokit.core.findings import Finding
from cardiokit.core.recording import SignalKind
from cardiokit.core.waves import TypicalBeats


@dataclass(frozen=True, eq=False)
class BeatTypes:
    """A family is a set of beats with one label and one shape; family 0 is the largest."""

    probabilities: Floats  # (n_beats, 5), in the order of BEAT_CLASSES
    families: Ints  # -1 for a beat in none
    waveforms: Floats  # each family's mean beat at 0.6 to 40 Hz, in the recording's unit
    waveform_time_s: Floats  # from the middle of the QRS complex


@dataclass(frozen=True, eq=False)
class Annotations:
    """Labelled beats, and spans of rhythm as (n, 2) [start, stop) samples.

    `rhythms` has a key, such as "af" or "vf", for each rhythm that could be judged.
    `beats.unusable` also covers "vf" and any beatless part of "vt": no interval is taken there.
    """

    kind: SignalKind
    n_samples: int
    beats: Beats
    labels: Texts
    rhythms: Mapping[str, Ints] = field(default_factory=dict)
    doubtful: Mapping[str, Ints] = field(default_factory=dict)  # where a rhythm may not be real
    types: BeatTypes | None = None  # where the shipped classifier gave the labels
    findings: tuple[Finding, ...] = ()  # about the file or the signal
    boundaries_ms: Floats | None = None  # of an ECG's waves: see `core.waves.BOUNDARIES`
    typical: TypicalBeats | None = None
