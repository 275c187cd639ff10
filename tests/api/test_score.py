import json

import numpy as np
import pandas as pd
import pytest

from cardiokit.api.score import score
from cardiokit.core.errors import CardiokitError
from cardiokit.io.formats.wfdb_marks import read_annotations, write_annotations


@pytest.fixture
def outputs(data, tmp_path):
    """As `analyze` leaves them: record 119 without its first ten beats, and 100 with none."""
    marks = read_annotations(data / "mitdb/119.atr")
    beats = pd.DataFrame({"time_s": marks.beat_time_s + 0.02, "label": marks.beat_classes})
    for name, table in (("119", beats[10:]), ("100", beats[:0]), ("mine", beats)):
        (tmp_path / name).mkdir()
        table.to_csv(tmp_path / name / "beats.csv", index=False)
    return tmp_path


def test_a_folder_of_outputs_against_a_database(data, outputs):
    result = score(data / "mitdb", outputs)
    assert list(result.records["whole"]) == ["100", "119"]
    assert result.records["whole"]["119"].detection.missed == 10
    assert result.records["standard"]["119"].of("V").f1 == 1
    assert result.gross("whole").detection.missed == 10 + 2_273
    assert [finding.kind for finding in result.findings] == ["no_test", "no_reference"]
    standard = json.loads(json.dumps(result.to_dict(), allow_nan=False))["results"][0]
    assert standard["records"]["100"]["detection"]["positive_predictivity"] is None


def test_two_files_pair_whatever_their_names(data, outputs):
    result = score(data / "mitdb/119.atr", outputs / "mine/beats.csv", mode="whole")
    assert (list(result.records), result.gross("whole").detection.f1) == (["whole"], 1)


def test_annotation_files_at_another_rate_and_flutter(data, tmp_path):
    marks = read_annotations(data / "mitdb/207.atr")
    beats = marks.is_beat | (marks.symbols == "!")
    samples = np.rint(marks.samples[beats] / 360 * 128)
    write_annotations(tmp_path / "207.mine", samples, ["N"] * len(samples), 128)
    gross = score(data / "mitdb", tmp_path).gross("whole")
    assert (gross.detection.f1, gross.of("V").sensitivity) == (1, 0)


def test_bad_input(data, outputs):
    (outputs / "bad.csv").write_text("time_s,label\n1,N\n2,wide\n")
    for test, message in (
        (outputs / "mine", "No record is in both"),
        (outputs / "absent", "no file or folder"),
        (outputs / "bad.csv", r"no beat class \(row 3\)"),
        (data / "mitdb/119.hea", "no annotation file"),
    ):
        with pytest.raises(CardiokitError, match=message):
            score(data / "mitdb/119.atr", test)
