import pickle
import shutil
import tracemalloc

import edfio
import numpy as np
import pytest
import wfdb
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from cardiokit.core.errors import CardiokitError
from cardiokit.io.channel_choice import choose_channel
from cardiokit.io.recordings import open_recording
from cardiokit.io.source import Channel

X = np.sin(np.arange(2_000) / 7) * 3


def edf_bytes(bdf=False):
    File, Signal = (edfio.Bdf, edfio.BdfSignal) if bdf else (edfio.Edf, edfio.EdfSignal)
    signals = [Signal(X[:500], 50, label="EEG Fp1"), Signal(X, 200, label="EKG")]
    return File(signals, patient=edfio.Patient(name="Ada_Lovelace"), annotations=[]).to_bytes()


def wfdb_record(folder, n_frames, stored_frames):
    (folder / "r.hea").write_text(f"r 1 360 {n_frames}\nr.dat 212 200 11 0 0 0 0 MLII\n")
    with (folder / "r.dat").open("wb") as file:
        file.truncate(stored_frames * 3 // 2)
    return folder / "r.hea"


@pytest.mark.parametrize(
    "record",
    [
        *(
            "mitdb/114",
            "cudb/cu02",
            "cinc2017/A00001",
            "formats/mimic-perform-af/mimic_perform_af_019",
        ),
        *(
            f"formats/wfdb/{name}"
            for name in ("041s/041s", "3000003_0003", "a103l", "a103l-no-len")
        ),
        *(f"formats/wfdb/{name}" for name in ("mixedsignals", "s0010_re")),
        *(f"formats/wfdb/test01_00s{form}" for form in ("", "_frame", "_skew", "_skewframe")),
    ],
)
def test_every_channel_equals_the_wfdb_package(data, record):
    expected = wfdb.read_record(data / record, layout="expanded")
    duration_s = expected.metadata.n_frames / expected.metadata.fs
    for signal, values in zip(expected.metadata.signals, expected.signals.values, strict=True):
        recording = open_recording(data / record, channel=signal.name, kind="ecg")
        recording = pickle.loads(pickle.dumps(recording))
        assert recording.duration_s == pytest.approx(duration_s)
        middle = len(values) // 2
        for start, stop in ((0, None), (middle - 101, middle + 103), (len(values) - 1, None)):
            np.testing.assert_array_equal(recording.read(start, stop), values[start:stop])


def test_format_212_with_an_odd_number_of_signals_and_frames(tmp_path):
    (tmp_path / "r.hea").write_text(
        "r 3 250 101\n" + "".join(f"r.dat 212 100(7)/mV 12 0 0 0 0 V{n}\n" for n in (1, 2, 3))
    )
    (tmp_path / "r.dat").write_bytes(np.random.default_rng(0).bytes(455))
    expected = wfdb.read_record(tmp_path / "r", layout="uniform").signals.values
    found = [open_recording(tmp_path / "r.dat", channel=f"V{n}").read() for n in (1, 2, 3)]
    np.testing.assert_array_equal(np.transpose(found), expected)


@pytest.mark.parametrize(
    ("names", "options", "expected"),
    [
        ("V5 MLII", {}, (1, "ecg")),
        ("i iii ii", {}, (2, "ecg")),
        ("RESP PLETH V", {}, (2, "ecg")),
        ("RESP PLETH V", {"kind": "ppg"}, (1, "ppg")),
        ("Pulse Pleth", {}, (1, "ppg")),
        ("ambient ch0", {}, (1, "ppg")),
        ("ECG_quality ecg_raw", {}, (1, "ecg")),
        ("V5 MLII", {"wanted": "ii"}, (1, "ecg")),
        ("III II I", {"wanted": "i"}, (2, "ecg")),
        ("II Pleth", {"wanted": "2"}, (1, "ppg")),
        ("II ABP", {"wanted": "abp", "kind": "ppg"}, (1, "ppg")),
    ],
)
def test_choice_of_channel(names, options, expected):
    channels = [Channel(name) for name in names.split()]
    kind, wanted = options.get("kind"), options.get("wanted")
    choice = choose_channel(channels, "r", kind, wanted, lambda at: ["unclear"] * len(at))
    assert choice[:2] == expected


def test_an_unknown_lead_lists_those_present(data):
    with pytest.raises(CardiokitError, match=r"102\.hea.*'MLII'.*V5, V2"):
        open_recording(data / "mitdb/102", channel="MLII")
    with pytest.raises(CardiokitError, match=r"no PPG channel.*V5, V2"):
        open_recording(data / "mitdb/102", kind="ppg")


def test_a_header_keeps_its_rate_against_fs(data):
    recording = open_recording(data / "mitdb/100", fs=250)
    assert (recording.rate_hz, recording.findings[0].kind) == (360, "rate_conflict")


def test_a_header_without_a_rate_gets_no_default(tmp_path):
    (tmp_path / "r.hea").write_text("r 1\nr.dat 16\n")
    (tmp_path / "r.dat").write_bytes(bytes(200))
    with pytest.raises(CardiokitError, match="--fs"):
        open_recording(tmp_path / "r")
    assert open_recording(tmp_path / "r", fs=50).duration_s == 2


@pytest.mark.parametrize(
    ("record", "signal"),
    [
        ("v102s", "v102s.dat"),
        ("3000003_0003", "3000003_0003.dat"),
        ("mixedsignals", "mixedsignals_e.dat"),
    ],
)
def test_a_missing_or_short_signal_file_is_named(data, tmp_path, record, signal):
    header = shutil.copy(data / f"formats/wfdb/{record}.hea", tmp_path)
    with pytest.raises(CardiokitError, match=f"{signal}, which is missing"):
        open_recording(header)
    whole = (data / "formats/wfdb" / signal).read_bytes()
    compressed = record == "mixedsignals"  # half of any other file is read, with a finding
    (tmp_path / signal).write_bytes(whole[: len(whole) // 2 if compressed else 1])
    with pytest.raises(CardiokitError, match=f"{record}.*cut short"):
        open_recording(header)


def test_two_weeks_open_and_read_in_flat_memory(tmp_path):
    n_frames = 14 * 86_400 * 360
    header = wfdb_record(tmp_path, n_frames, n_frames)
    tracemalloc.start()
    piece = open_recording(header).read(n_frames - 100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(piece) == 100_000
    assert peak < 4 * piece.nbytes


def test_a_recording_past_the_limit_is_refused(tmp_path):
    n_frames = 32 * 86_400 * 360
    with pytest.raises(CardiokitError, match="limit of 31 days"):
        open_recording(wfdb_record(tmp_path, n_frames, n_frames))


@pytest.mark.parametrize(("name", "read"), [("r.edf", edfio.read_edf), ("r.BDF", edfio.read_bdf)])
def test_edf_and_bdf_equal_edfio(tmp_path, name, read):
    (tmp_path / name).write_bytes(edf_bytes(bdf=read is edfio.read_bdf))
    recording = pickle.loads(pickle.dumps(open_recording(tmp_path / name)))
    expected = read(tmp_path / name).signals[1].data
    assert (recording.channel, recording.kind, recording.rate_hz) == ("EKG", "ecg", 200)
    np.testing.assert_allclose(recording.read(), expected, atol=1e-12)
    np.testing.assert_allclose(recording.read(199, 603), expected[199:603], atol=1e-12)
    assert "Ada" not in repr(recording)


def test_discontinuous_edf_has_gaps(tmp_path):
    content = edf_bytes().replace(b"EDF+C", b"EDF+D")
    for onset in range(9, 3, -1):  # the last six records start three seconds later
        content = content.replace(
            b"+%d\x14\x14\0\0" % onset, (b"+%d\x14\x14\0\0" % (onset + 3))[:6]
        )
    (tmp_path / "r.edf").write_bytes(content)
    recording = open_recording(tmp_path / "r.edf")
    expected = np.insert(X, 800, np.full(600, np.nan))
    np.testing.assert_allclose(recording.read(), expected, atol=1e-3)
    np.testing.assert_allclose(recording.read(1_300, 1_500), expected[1_300:1_500], atol=1e-3)


def test_an_edf_without_a_whole_record_is_refused(tmp_path):
    (tmp_path / "r.edf").write_bytes(edf_bytes()[:1_100])
    with pytest.raises(CardiokitError, match=r"r\.edf is cut short"):
        open_recording(tmp_path / "r.edf")


def test_arrays_and_their_files(tmp_path):
    np.save(tmp_path / "r.npy", np.column_stack([-X, X]))
    savemat(tmp_path / "r.mat", {"t": np.arange(len(X)), "data": {"ppg": X, "Fs": 100}})
    for recording in (
        open_recording(X.tolist(), fs=100, kind="ppg"),
        open_recording(tmp_path / "r.npy", fs=100, kind="ppg", channel="2"),
        open_recording(tmp_path / "r.mat"),
    ):
        assert (recording.kind, recording.rate_hz) == ("ppg", 100)
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(recording)).read(5), X[5:])


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (X, {}, "--fs"),
        (X, {"fs": 0}, "above zero"),
        (X, {"fs": 100, "kind": "eeg"}, "ecg, ppg"),
        (X + 1j, {"fs": 100}, "real numbers"),
        ([], {"fs": 100}, "no samples"),
        ("absent.hea", {}, "no file absent.hea"),
    ],
)
def test_bad_arguments(source, options, message):
    with pytest.raises(CardiokitError, match=message):
        open_recording(source, **options)


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    np.save(folder / "r.npy", X)
    return folder, {
        "r.hea": wfdb_record(folder, 1_000, 1_000).read_bytes(),
        "r.edf": edf_bytes().replace(b"EDF+C", b"EDF+D"),
        "r.npy": (folder / "r.npy").read_bytes(),
    }


@settings(max_examples=300)
@given(
    name=st.sampled_from(["r.hea", "r.edf", "r.npy"]),
    edits=st.lists(st.tuples(st.integers(0, 1_023), st.sampled_from(b"019-.e /x\n\0\xff"))),
    length=st.none() | st.integers(0, 1_500),
)
def test_damaged_headers_open_or_are_refused(originals, name, edits, length):
    folder, contents = originals
    content = bytearray(contents[name])
    for place, byte in edits:
        content[place % len(content)] = byte
    (folder / name).write_bytes(content[:length])
    try:
        recording = open_recording(folder / name, fs=100, kind="ecg")
        assert len(recording.read(0, 5_000)) == min(recording.n_samples, 5_000)
    except CardiokitError as error:
        assert str(error).endswith(".")
