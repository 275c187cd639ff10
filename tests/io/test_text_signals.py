import subprocess
import sys
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardiokit.core.errors import CardiokitError
from cardiokit.io.formats.text import columns
from cardiokit.io.formats.text.timestamps import timeline
from cardiokit.io.recordings import open_recording

N = 3_000
X = np.round(np.sin(np.arange(N) / 9) * 90 + np.random.default_rng(0).normal(0, 9, N), 3)
T = np.arange(N) / 250
NOON = datetime(2024, 3, 1, 12, 59, 55)
MIDNIGHT = datetime(2024, 3, 1, 23, 59, 55)


def rows(*columns, sep=","):
    return "".join(sep.join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


def stamps(start, form):
    return [(start + timedelta(seconds=t)).strftime(form) for t in T]


def commas(values):
    return [f"{value:.3f}".replace(".", ",") for value in values]


def opened(tmp_path, text, name="export.csv", **options):
    (tmp_path / name).write_bytes(text.encode())
    return open_recording(tmp_path / name, **options)


@pytest.mark.parametrize(
    ("file", "channel", "kind", "rate_hz", "first", "n_samples"),
    [
        ("apple-watch/ecg_2024-01-01.csv", "column 1", "ecg", 512, -85.057, 15_360),
        ("polar/h10-ecg.txt", "ecg [uV]", "ecg", 130, -59, 3_900),
        ("polar/verity-ppg.txt", "channel 0", "ppg", 54.75, 261_545, 3_300),
        ("bidmc/bidmc_14_Signals.csv", "II", "ecg", 125, 0.015625, 7_500),
        ("empatica-e4/BVP.csv", "column 1", "ppg", 64, 0, 9_998),
        ("opensignals/bitalino-ecg.txt", "A2 ECG", "ecg", 1_000, 496, 22_350),
    ],
)
def test_device_exports_need_no_options(data, file, channel, kind, rate_hz, first, n_samples):
    recording = open_recording(data / "formats" / file)
    assert (recording.channel, recording.kind, recording.n_samples) == (channel, kind, n_samples)
    assert recording.rate_hz == pytest.approx(rate_hz, rel=1e-3)
    assert recording.read()[0] == first
    assert np.isfinite(recording.read()).all()


FORMS = {
    "seconds": "time,ecg\n" + rows(T, X),
    "no header": rows(T, X),
    "milliseconds": "time (ms),ECG\n" + rows(np.arange(N) * 4, X),
    "unnamed unit": "time,ECG\n" + rows(np.arange(N) * 4, X),
    "unix seconds": "timestamp,value\n" + rows(1.7e9 + T, X),
    "unix milliseconds": "timestamp,Sample\n" + rows(1_700_000_000_000 + np.arange(N) * 4, X),
    "unix nanoseconds": "ts,ecg\n" + rows(17 * 10**17 + np.arange(N) * 4_000_000, X),
    "spreadsheet days": "time,ecg\n" + rows(45_000 + T / 86_400, X),
    "iso dates": "when,ecg\n" + rows(stamps(MIDNIGHT, "%Y-%m-%dT%H:%M:%S.%fZ"), X),
    "local dates": "Zeit;EKG\n" + rows(stamps(MIDNIGHT, "%d.%m.%Y %H:%M:%S,%f"), X, sep=";"),
    "twelve hours": "time,ecg\n" + rows(stamps(NOON, "%m/%d/%Y %I:%M:%S.%f %p"), X),
    "minutes": "time,ecg\n" + rows(stamps(NOON, "%M:%S.%f"), X),
    "whole seconds": "time,ecg\n" + rows(stamps(NOON + timedelta(seconds=0.3), "%H:%M:%S"), X),
    "packets": "time,ecg\n" + rows(T[np.arange(N) // 73 * 73], X),
    "time last": "ecg,time\n" + rows(X, T),
    "newest first": "time,ecg\n" + rows(T[::-1], X[::-1]),
    "decimal commas": "t;ecg\n" + rows(commas(T), commas(X), sep=";"),
    "quoted commas": "t,ecg\n" + rows(*([f'"{c}"' for c in commas(v)] for v in (T, X))),
    "one column of commas": "Sample Rate,250 hertz\nUnit,µV\n\n" + rows(commas(X)),
    "aligned": "# time   ecg\n"
    + "".join(f"{t:9.3f}  {x:9.3f} \n" for t, x in zip(T, X, strict=True)),
    "units row": "'Elapsed time','V5','MLII'\n'seconds','mV','mV'\n" + rows(T, -X, X),
    "odd units": "Time,RESP,II\ns,Ohm,-\n" + rows(T, -X, X),
    "row numbers": ",time,ecg\n" + rows(range(N), T, X),
    "counter and rate": "# fs = 250\nSample,Value\n" + rows(range(N), X),
    "rate in the name": "ECG (250 Hz)\n" + rows(X),
    "interval": "Interval=\t0.004 s\n" + rows(X),
    "filter is no rate": "Notch filter: 50 Hz\nRecorded at 250Hz\n" + rows(X),
    "rate column": "ecg,sampling_rate\n" + rows(X, [250] * N),
    "windows": "\ufeff" + ("time,ecg\n" + rows(T, X)).replace("\n", "\r\n"),
    "doubled line ends": ("fs: 250\n" + rows(X)).replace("\n", "\r\r\n"),
    "footer": "time,ecg\n" + rows(T, X) + "\nEnd of export, 3000 rows, version 2\nTotal,5\n",
    "two pages": "time,ecg\n" + rows(T[:900], X[:900]) + "time,ecg\n" + rows(T[900:], X[900:]),
    "empty cells": "time,ecg,,\n" + rows(T, X, [","] * N) + ",,,\n,,,\n",
    "event text": "time,note,ecg\n" + rows(T, ["start"] + [""] * (N - 1), X),
    "minus signs": "time,ecg\n" + rows(T, X).replace("-", "−"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_samples(tmp_path, form):
    recording = opened(tmp_path, FORMS[form])
    assert recording.rate_hz == pytest.approx(250, rel=1e-4)
    np.testing.assert_array_equal(recording.read(), X)


def test_one_line_and_workbook(tmp_path):
    np.testing.assert_array_equal(opened(tmp_path, "\t".join(map(str, X)), fs=250).read(), X)
    pd.DataFrame({"time": T, "ecg": X}).to_excel(tmp_path / "a.xlsx", index=False)
    recording = open_recording(tmp_path / "a.xlsx")
    assert recording.rate_hz == 250
    np.testing.assert_array_equal(recording.read(), X)


@pytest.mark.parametrize(
    ("line", "rate_hz"),
    [
        ("Sample Rate,512.508 hertz", 512.508),
        ('Abtastrate,"512,508 Hertz"', 512.508),
        ("Sampling frequency (Hz): 1,000", 1_000),
        ("Heart rate: 72\nsample_rate=0.5 kHz", 500),
    ],
)
def test_stated_rates(tmp_path, line, rate_hz):
    assert opened(tmp_path, f"{line}\n{rows(X)}").rate_hz == rate_hz


@pytest.mark.parametrize(
    "spoil",
    [
        lambda t: t,
        lambda t: np.round(t, 2),
        lambda t: t + np.random.default_rng(1).normal(0, 0.003, len(t)),
        lambda t: np.ceil(t * 5 + 1e-6) / 5 + np.arange(len(t)) * 1e-6,
    ],
    ids=["exact", "rounded", "jittery", "bursts"],
)
def test_a_jump_in_time_is_a_gap(tmp_path, spoil):
    kept = np.r_[:1_000, 1_500:N]
    recording = opened(tmp_path, "time,ecg\n" + rows(spoil(T[kept]), X[kept]))
    assert recording.rate_hz == pytest.approx(250, rel=2e-3)
    gap = np.flatnonzero(np.isnan(recording.read()))
    assert gap[0] == 1_000
    assert len(gap) == gap[-1] - gap[0] + 1 == pytest.approx(500, abs=3)


@given(st.sets(st.integers(1, N - 2), max_size=6), st.sampled_from([100, 360, 512.5]))
def test_dropped_rows_keep_their_places(tmp_path_factory, dropped, rate_hz):
    kept = np.delete(np.arange(N), list(dropped))
    text = "time,ecg\n" + rows(np.round(kept / rate_hz, 5), X[kept])
    recording = opened(tmp_path_factory.getbasetemp(), text)
    assert recording.rate_hz == pytest.approx(rate_hz, rel=1e-5)
    np.testing.assert_array_equal(recording.read(), np.where(np.isin(range(N), kept), X, np.nan))


@pytest.mark.parametrize("decimals", [3, 6])
def test_gaps_in_a_long_time_column(decimals):
    kept = np.delete(np.arange(400_000), np.r_[5_000, 65_537:66_000, 300_000:300_003])
    found = timeline(np.round(1.7e9 + kept / 360, decimals), None, "long")
    assert found.rate_hz == 360
    assert found.run_places.tolist() == [0, 5_001, 66_000, 300_003]
    assert kept[found.run_starts].tolist() == found.run_places.tolist()


@pytest.mark.parametrize("n_rows", [30_000, 300_000])
def test_times_with_few_significant_digits_have_no_gaps(n_rows):
    found = timeline(np.array([float(f"{n / 125:.5g}") for n in range(n_rows)]), 1, "coarse")
    assert (found.rate_hz, len(found.run_starts)) == (pytest.approx(125, rel=1e-4), 1)


def test_rows_that_arrive_late_are_no_gap(tmp_path):
    late = np.where((T > 4) & (T < 4.4), 4.4, T)
    np.testing.assert_array_equal(opened(tmp_path, "time,ecg\n" + rows(late, X)).read(), X)


@pytest.mark.parametrize("marker", ["", "nan", "NA", "inf"])
def test_missing_samples_are_gaps_across_blocks(tmp_path, monkeypatch, marker):
    monkeypatch.setattr(columns, "_BLOCK_CHARACTERS", 1_000)
    missing = (T >= 2) & (T < 8)
    recording = opened(tmp_path, rows(np.where(missing, marker, X.astype(str))), fs=250)
    np.testing.assert_array_equal(recording.read(), np.where(missing, np.nan, X))


def test_a_signal_may_start_with_a_long_gap(tmp_path):
    recording = opened(tmp_path, "time,ecg\n" + rows(T, np.where(T < 4, "", X.astype(str))))
    np.testing.assert_array_equal(recording.read(), np.where(T < 4, np.nan, X))


def test_a_plain_column_is_taken_for_ecg_and_says_so(tmp_path):
    recording = opened(tmp_path, rows(X), fs=360)
    assert (recording.kind, [f.kind for f in recording.findings]) == ("ecg", ["kind_assumed"])
    assert opened(tmp_path, rows(X), fs=360, kind="ppg").findings == ()
    assert opened(tmp_path, rows(X), "wrist_ppg.csv", fs=360).kind == "ppg"


def test_fs_overrides_a_text_file_and_says_so(tmp_path):
    recording = opened(tmp_path, "time,ecg\n" + rows(T, X), fs=500)
    assert (recording.rate_hz, recording.findings[0].kind) == (500, "rate_conflict")


@pytest.mark.parametrize(
    "text",
    [
        "Ada Lovelace\n" + rows(X),
        "ECG of Ada Lovelace\n" + rows(X),
        "Name,Ada Lovelace\n" + rows(T, X),
        "Device,Watch\nAda Lovelace,1815-12-10\n" + rows(T, X),
    ],
    ids=range(4),
)
def test_a_name_above_the_samples_goes_no_further(tmp_path, text):
    shown = repr(opened(tmp_path, text, fs=250))
    assert "Ada" not in shown and "1815" not in shown


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rows(X), "--fs"),
        ("time,ecg\n" + rows(range(N), X), "--fs"),
        ("time,a,b\n" + rows(T, X, -X), "--channel.*a, b"),
        ("time,resp\n" + rows(T, X), "no ECG or PPG channel.*resp"),
        ("time,ecg\n" + rows(np.r_[T[:2_000], T[:1_000]], X), "goes back after 2,000"),
        ("time,ecg\n" + rows(np.random.default_rng(0).permutation(T), X), "time order"),
        ("time,ecg\n" + rows(T, [*X[:700], "oops", *X[701:]]), "column 2 of data row 701"),
        ("time,ecg\n" + rows(T, ["about 1", *X[1:]]), "column 2 of data row 1"),
        ("time,ecg\n" + rows(T, [*X[:700], "1,5", *X[701:]]), "broken row"),
        ("time,ecg\n" + rows(np.r_[T[:2_000], T[2_000:] + 40 * 86_400], X), "limit of 31 days"),
        ("time,ecg\n", "no column of numbers"),
        ("\n", "empty"),
        ("\0\1\2", "binary file in no format"),
        (rows(*[[1, 2]] * 10_001), "limit of 10,000 columns"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_name_the_cause(tmp_path, text, message):
    with pytest.raises(CardiokitError, match=message):
        opened(tmp_path, text)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2**32 + 1)
    with pytest.raises(CardiokitError, match="past the limit"):
        open_recording(tmp_path / "huge.csv", fs=360)


PIECES = [
    "1",
    "0",
    "-2.5",
    "1e400",
    "1e300",
    ",",
    ";",
    "\t",
    " ",
    "\n",
    "\r",
    '"',
    "#",
    "nan",
    "\\",
]
PIECES += ["time", "ecg", "12:00:01.5", "fs=", "250 Hz", '{"column": [', "é", "1700000000"]


@settings(max_examples=200)
@given(
    st.sampled_from(sorted(FORMS)),
    st.sampled_from([0, 40, 300, 2_000]),
    st.lists(st.tuples(st.integers(0, 2_000), st.sampled_from(PIECES)), max_size=12),
)
@pytest.mark.filterwarnings("error")
def test_damaged_text_opens_or_is_refused(tmp_path_factory, form, length, edits):
    text = FORMS[form][:length]
    for place, piece in edits:
        place %= len(text) + 1
        text = text[:place] + piece + text[place:]
    try:
        recording = opened(tmp_path_factory.getbasetemp(), text, fs=250, kind="ecg")
    except CardiokitError as error:
        assert "export" in str(error)
    else:
        assert len(recording.read(0, 5_000)) == min(recording.n_samples, 5_000)


def test_common_files_open_without_heavy_imports(data, tmp_path):
    (tmp_path / "dates.csv").write_text(FORMS["iso dates"] + "End\n", encoding="utf-8")
    files = [
        "mitdb/100",
        "cinc2017/A00001.hea",
        "formats/polar/h10-ecg.txt",
        tmp_path / "dates.csv",
    ]
    files += ["formats/edf/clinical-eeg-with-ecg.edf"]
    script = (
        "import sys; import cardiokit.io.formats.wfdb_marks, cardiokit.io.recordings as r;"
        "[r.open_recording(path).read() for path in sys.argv[1:]];"
        "print(*{'pandas', 'wfdb', 'scipy', 'numba'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, *(str(data / file) for file in files)]
    assert subprocess.run(command, capture_output=True, check=True, text=True).stdout == "\n"
