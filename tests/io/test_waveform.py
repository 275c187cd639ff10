from collections import Counter

import edfio
import numpy as np
import pytest

from cardiokit.core.errors import CardiokitError
from cardiokit.io.channels import stated_kind
from cardiokit.io.formats.wfdb_marks import read_annotations
from cardiokit.io.recordings import open_recording
from cardiokit.io.waveform import look_of

RATE_HZ = 125
NOISE = np.random.default_rng(0).normal(size=30 * RATE_HZ)
BREATH = np.sin(np.arange(30 * RATE_HZ) / RATE_HZ * 2 * np.pi / 4) + 0.002 * NOISE
PULSE_RATE = np.repeat(np.random.default_rng(0).integers(60, 70, 30), RATE_HZ).astype(float)


@pytest.fixture(scope="module")
def real(data):
    record = data / "mimic-perform-af/mimic_perform_af_001"
    return {kind: open_recording(record, kind=kind).read(0, len(NOISE)) for kind in ("ecg", "ppg")}


def edf(path, signals):
    made = [edfio.EdfSignal(x, RATE_HZ, label=n, physical_dimension=u) for n, u, x in signals]
    edfio.Edf(made).write(path)
    return path


@pytest.mark.parametrize("kind", ["ecg", "ppg"])
def test_real_signals_are_told_apart_either_way_up(data, kind):
    for header in sorted((data / "mimic-perform-af").glob("*.hea")):
        x = open_recording(header, kind=kind).read(0, 60 * RATE_HZ)
        for shown in (x, 2_000 - 300 * x):
            recording = open_recording(shown, fs=RATE_HZ)
            assert (recording.kind, recording.findings[0].kind) == (kind, "kind_assumed")


def test_wide_paced_and_fibrillating_ecgs_stay_ecgs(data):
    records = [data / f"mitdb/{name}.hea" for name in (102, 104, 107, 109, 118, 207, 217)]
    records += [*(data / "cudb").glob("*.hea"), *(data / "vfdb").glob("*.hea")]
    for record in records:
        named = open_recording(record)
        assert open_recording(named.read(), fs=named.rate_hz).kind == "ecg", record


def test_stretches_of_ventricular_rhythms_stay_ecgs(data):
    looks = Counter()
    for header in (data / "vfdb").glob("*.hea"):
        recording = open_recording(header)
        spans, names = read_annotations(header.with_suffix(".atr")).rhythms(recording.n_samples)
        for start, stop in spans[np.isin(names, ["VT", "VF", "VFIB", "VFL", "PM"])]:
            if stop - start > 10 * recording.rate_hz:
                looks[look_of(recording.read, recording.rate_hz, start, stop)] += 1
    assert looks["ecg"] + looks["unclear"] >= 0.97 * looks.total() > 30


@pytest.mark.parametrize(
    ("x", "message"),
    [(BREATH, "breathing"), (PULSE_RATE, "a trend"), (NOISE.cumsum(), "noise|drift")],
)
def test_other_signals_are_refused_unless_named(x, message):
    with pytest.raises(CardiokitError, match=f"no ECG or PPG.*({message}).*--kind"):
        open_recording(x, fs=RATE_HZ)
    assert open_recording(x, fs=RATE_HZ, kind="ppg").findings == ()


def test_unnamed_channels_are_chosen_by_their_waveforms(real):
    columns = np.column_stack([BREATH, NOISE, real["ppg"], real["ecg"]])
    for kind, expected in ((None, "channel 4"), ("ecg", "channel 4"), ("ppg", "channel 3")):
        assert open_recording(columns, fs=RATE_HZ, kind=kind).channel == expected
    assert open_recording(columns[:, :3], fs=RATE_HZ).kind == "ppg"
    assert open_recording(columns, fs=RATE_HZ, channel="3").kind == "ppg"


def test_a_plain_waveform_outweighs_a_unit_of_volts(tmp_path, real):
    assert open_recording(edf(tmp_path / "a.edf", [("Input", "mV", real["ppg"])])).kind == "ppg"


def test_the_ecg_of_an_eeg_machine_is_found(tmp_path, real):
    signals = [("EEG FP1-REF", NOISE), ("PHOTIC-REF", NOISE), ("EEG EKG1-REF", real["ecg"])]
    path = edf(tmp_path / "a.edf", [(name, "uV", x) for name, x in signals])
    assert open_recording(path).channel == "EEG EKG1-REF"


def test_files_with_neither_kind_are_refused(tmp_path, real):
    for signals in (
        [("SpO2", "%", NOISE), ("Pulse", "bpm", real["ppg"])],
        [("SpO2", "%", NOISE), ("Pulse", "", PULSE_RATE)],
        [(name, "uV", real["ecg"]) for name in ("Fp1", "C3-A2", "O2")],
    ):
        with pytest.raises(CardiokitError, match="no ECG or PPG channel"):
            open_recording(edf(tmp_path / "a.edf", signals))
    assert open_recording(edf(tmp_path / "a.edf", [("Pulse", "", real["ppg"])])).kind == "ppg"


@pytest.mark.parametrize("name", ["A1", "A2", "CH3", "value", "CM5", "V3", "CC5", "Chest", "P1"])
def test_ordinary_names_are_not_taken_for_other_signals(name):
    assert stated_kind(name) != "other"
