import pickle
import shutil

import edfio
import numpy as np
import pytest
import wfdb
from hypothesis import given
from hypothesis import strategies as st

import cardiokit
from cardiokit.analysis.samples import sample_ecg
from cardiokit.core.errors import CardiokitError
from cardiokit.io import open_leads, open_recording

X = np.rint(100 * np.sin(np.arange(3_000) / 9))


def kinds(recording):
    return [finding.kind for finding in recording.findings]


def edf(path, fields=None, cut=None, extra=b"", annotations=None):
    """Ten records of 300 samples. `fields` overwrite the header, by their first byte."""
    signal = edfio.EdfSignal(X, 300, label="ECG", physical_range=(-32_768, 32_767))
    content = bytearray(edfio.Edf([signal], annotations=annotations).to_bytes())
    for first, text in (fields or {}).items():
        content[first : first + 8] = text.ljust(8).encode()
    path.write_bytes(content[:cut] + extra)
    return path


def record(folder, form, stated, checksum=0, extra=b""):
    stored = (X + 128).astype("u1") if form == 80 else X.astype("<i2")
    (folder / "r.dat").write_bytes(stored.tobytes() + extra)
    (folder / "r.hea").write_text(f"r 1 300 {stated}\nr.dat {form} 1 8 0 0 {checksum} 0 II\n")
    return open_recording(folder / "r.hea")


@pytest.mark.parametrize(
    ("damage", "n_samples", "found"),
    [
        ({}, 3_000, []),
        ({"extra": bytes(1_024)}, 3_000, []),
        ({"fields": {236: "-1"}}, 3_000, []),
        ({"fields": {236: "3"}}, 3_000, ["length_understated"]),
        ({"fields": {236: "99999999"}}, 3_000, ["cut_short"]),
        ({"cut": -100}, 2_700, ["cut_short"]),
    ],
)
def test_an_edf_file_is_read_to_its_true_end(tmp_path, damage, n_samples, found):
    recording = open_recording(edf(tmp_path / "r.edf", **damage))
    np.testing.assert_array_equal(recording.read(), X[:n_samples])
    assert kinds(recording) == found


def test_an_annotation_signal_may_be_empty(tmp_path):
    path = edf(tmp_path / "r.edf", {696: "0"}, 768, X.astype("<i2").tobytes(), annotations=[])
    np.testing.assert_array_equal(open_recording(path).read(), X)


def test_an_absurd_rate_is_named_and_gives_way_to_fs(tmp_path):
    path = edf(tmp_path / "r.edf", {244: "1e-9"})
    with pytest.raises(CardiokitError, match=r"rate of 3e\+11 Hz.*--fs"):
        open_recording(path)
    assert open_recording(path, fs=300).duration_s == 10
    with pytest.raises(CardiokitError, match=r"1e\+09 Hz"):
        open_recording(X, fs=1e9)


@pytest.mark.parametrize("form", [16, 80])
@pytest.mark.parametrize(
    ("header", "n_samples", "found"),
    [
        ({"stated": 3_000}, 3_000, []),
        ({"stated": 3_000, "extra": bytes(144)}, 3_000, []),
        ({"stated": 0}, 3_000, []),
        ({"stated": 1_000, "checksum": int(X.sum())}, 3_000, ["length_understated"]),
        ({"stated": 1_000, "checksum": int(X[:1_000].sum())}, 1_000, ["header_excerpt"]),
        ({"stated": 9_000}, 3_000, ["cut_short"]),
    ],
)
def test_a_wfdb_record_is_read_to_its_true_end(tmp_path, form, header, n_samples, found):
    recording = record(tmp_path, form, **header)
    np.testing.assert_array_equal(recording.read(), X[:n_samples])
    assert kinds(recording) == found


def test_a_second_lead_that_cannot_be_opened_costs_a_finding(data, tmp_path):
    for suffix in (".hea", ".dat"):
        shutil.copy(data / f"formats/wfdb/s0010_re{suffix}", tmp_path)
    leads = open_leads(tmp_path / "s0010_re")
    assert (len(leads.names), set(kinds(leads.main))) == (12, {"lead_unreadable"})
    with pytest.raises(CardiokitError, match="missing"):
        open_leads(tmp_path / "s0010_re", channels=["ii", "vx"])


@pytest.mark.parametrize("name", ["r.dat", "r.bin", "r.csv"])
def test_an_unknown_binary_file_is_called_one(tmp_path, name):
    (tmp_path / name).write_bytes(X.astype("<i2").tobytes())
    with pytest.raises(CardiokitError, match=r"binary file.*EDF") as refusal:
        open_recording(tmp_path / name, fs=300)
    assert "UTF-8" not in str(refusal.value)


@pytest.fixture(scope="module")
def overflowed():
    """True counts, and a recording of them in ten bits."""
    counts = np.rint(400 * sample_ecg().read(0, 20_000))
    return counts, open_recording((counts + 512) % 1_024 - 512, fs=360, kind="ecg")


def test_wrapped_samples_are_restored(overflowed):
    counts, recording = overflowed
    assert kinds(recording) == ["wrapped_samples"]
    np.testing.assert_allclose(pickle.loads(pickle.dumps(recording)).read(), counts, atol=1e-6)


@given(st.integers(0, 19_999), st.integers(1, 9_000))
def test_restored_samples_are_the_same_in_any_piece(overflowed, start, length):
    counts, recording = overflowed
    piece = recording.read(start, start + length)
    np.testing.assert_allclose(piece, counts[start : start + length], atol=1e-6)


def test_wrapped_noise_is_a_gap(overflowed):
    stored = (overflowed[0] + 512) % 1_024 - 512
    stored[5_000:6_000] = np.random.default_rng(0).integers(-512, 512, 1_000)
    restored = open_recording(stored, fs=360, kind="ecg").read()
    assert np.isnan(restored[5_050:5_950]).mean() > 0.9
    np.testing.assert_allclose(restored[6_300:], overflowed[0][6_300:], atol=1e-6)


def test_the_wrapped_leads_of_a_real_record_agree(data):
    path = data / "formats/wfdb/v102s"
    counts = [len(cardiokit.analyze(path, channel=name).labels) for name in ("II", "V")]
    assert counts == pytest.approx([515, 515], abs=10)
    stored = wfdb.read_record(path, layout="uniform").signals.values[:, 0]
    turns = (open_recording(path).read() - stored) * 2_281 / 4_096
    np.testing.assert_allclose(turns, np.rint(turns), atol=1e-9)


def test_ordinary_signals_are_never_unwrapped(data):
    counts = np.rint(800 * sample_ecg().read(0, 20_000))
    spiked = np.clip(counts, -400, 400)
    spiked[100::300], spiked[101::300] = 511, -512
    square = np.where(np.arange(20_000) // 180 % 2, 511, -512)
    noise = np.random.default_rng(0).integers(-512, 512, 20_000)
    for x in (np.clip(counts, -512, 511), np.clip(counts[::6], -512, 511), spiked, square, noise):
        assert kinds(open_recording(x, fs=360, kind="ecg")) == []
    for header in [*data.glob("cudb/*.hea"), *data.glob("vfdb/*.hea"), *data.glob("svdb/*.hea")]:
        assert [kinds(lead) for lead in open_leads(header).recordings] in ([[]], [[], []])
