from datetime import date, datetime, time

import edfio
import numpy as np
import pytest

import cardiokit
from cardiokit.io import open_leads

X = np.sin(np.arange(2_000) / 9)


def test_every_ecg_lead_is_opened_with_the_main_one_first(data):
    leads = open_leads(data / "formats/wfdb/s0010_re")
    assert leads.names[:3] == ("ii", "i", "iii") and len(leads.names) == 15
    assert {lead.millivolts for lead in leads.recordings} == {1}
    assert open_leads(data / "formats/wfdb/a103l").names == ("II", "V")
    assert open_leads(data / "formats/wfdb/a103l", kind="ppg").names == ("PLETH",)


def test_named_channels_keep_their_order_and_must_be_leads(data):
    path = data / "formats/wfdb/a103l"
    assert open_leads(path, channels=["V", "II", "v"]).names == ("V", "II")
    with pytest.raises(cardiokit.CardiokitError, match="Only ECG leads"):
        open_leads(path, channels=["II", "PLETH"])


@pytest.mark.parametrize("day", [date(2024, 3, 9), date(1999, 12, 31), None])
def test_an_edf_file_gives_its_units_and_start(tmp_path, day):
    signals = [
        edfio.EdfSignal(X, 200, label="ECG I", physical_dimension="uV"),
        edfio.EdfSignal(X[::2], 100, label="ECG III", physical_dimension="uV"),
    ]
    recording = edfio.Recording(startdate=day)
    edfio.Edf(signals, recording=recording, starttime=time(22, 5)).write(tmp_path / "a.edf")
    leads = open_leads(tmp_path / "a.edf")
    assert leads.names == ("ECG I",) and leads.main.millivolts == 1e-3
    assert leads.start_time == (day and datetime.combine(day, time(22, 5)))
    with pytest.raises(cardiokit.CardiokitError, match="differ in rate"):
        open_leads(tmp_path / "a.edf", channels=["1", "2"])


def test_a_wfdb_header_gives_its_start(tmp_path):
    (200 * X).astype("<i2").tofile(tmp_path / "a.dat")
    header = "a 1 200 2000 8:05:03.5 25/04/1989\na.dat 16 200 16 0 0 0 0 II\n"
    (tmp_path / "a.hea").write_text(header)
    assert cardiokit.analyze(tmp_path / "a").to_dict()["start_time"] == "1989-04-25T08:05:03.500000"
