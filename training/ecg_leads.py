"""Annotated ECG leads: what the QRS detector and beat classifier learn from and are scored on."""

from typing import NamedTuple

import numpy as np

from cardiokit.evaluation import ec57
from cardiokit.io.catalogue.references import DS1
from cardiokit.io.catalogue.registry import dataset_folder
from cardiokit.io.formats.wfdb_marks import read_annotations
from cardiokit.io.recordings import open_recording

# Record 201 is left out of all training: it is the same person as 202 in DS2.
DS1_TRAINING = tuple(name for name in DS1 if name != "201")


class Lead(NamedTuple):
    """`main` is MLII where the record has it, else the first signal."""

    record: str
    main: bool
    x: np.ndarray
    rate_hz: float
    samples: np.ndarray
    classes: np.ndarray
    flutter: np.ndarray

    def compare(self, time_s, classes=None):
        """The confusion of found beats with the reference: whole record, flutter skipped."""
        skip_s = self.flutter / self.rate_hz
        reference_s = self.samples / self.rate_hz
        return ec57.compare(reference_s, time_s, self.classes, classes, mode="whole", skip_s=skip_s)


def svdb_records():
    return tuple(sorted(path.stem for path in dataset_folder("svdb").glob("*.atr")))


def read_leads(records, both=True):
    """The main lead, and the other if `both`, of MIT-BIH (100-234) and svdb (800-894) records."""
    leads = []
    for name in records:
        path = dataset_folder("svdb" if name.startswith("8") else "mitdb") / name
        marks = read_annotations(path.with_suffix(".atr"))
        for k, channel in enumerate(("21" if name == "114" else "12")[: 1 + both]):
            recording = open_recording(path, kind="ecg", channel=channel)
            reference = marks.beat_samples, marks.beat_classes
            flutter = marks.flutter_spans(end=recording.n_samples)
            leads.append(
                Lead(name, k == 0, recording.read(), recording.rate_hz, *reference, flutter)
            )
    return leads
