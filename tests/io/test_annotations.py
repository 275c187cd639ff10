import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardiokit.core.beats import AAMI_CLASS
from cardiokit.core.errors import CardiokitError
from cardiokit.io.formats.wfdb_marks import read_annotations, write_annotations

MARKS = st.tuples(
    st.integers(1, 2_000) | st.integers(1, 3 * 10**9),
    st.sampled_from([*AAMI_CLASS, *"+~[]!|"]),
    st.sampled_from(["", "(N", "(AFIB"]),
)


@given(st.lists(MARKS, max_size=20))
def test_the_wfdb_package_reads_what_was_written(tmp_path_factory, marks):
    path = tmp_path_factory.getbasetemp() / "day 1.lead.II.atr"
    samples, symbols, notes = ([mark[k] for mark in marks] for k in range(3))
    write_annotations(path, samples, symbols, 512.508, notes)
    found = read_annotations(path)
    assert found.rate_hz == 512.508
    read = zip(found.samples, found.symbols, found.notes, strict=True)
    assert list(read) == sorted(marks, key=lambda mark: mark[0])


def test_beats_rhythms_and_flutter_of_a_reference_file(data):
    marks = read_annotations(data / "mitdb/207.atr")
    classes, counts = np.unique(marks.beat_classes, return_counts=True)
    assert dict(zip(classes, counts, strict=True)) == {"N": 1_543, "S": 107, "V": 210}
    assert marks.flutter_spans()[[0, -1]].tolist() == [[14_665, 18_350], [554_682, 589_926]]
    spans, rhythms = marks.rhythms(650_000)
    assert rhythms[:4].tolist() == ["B", "VT", "N", "VFL"]
    assert spans[-1, 1] == 650_000


def test_flutter_that_never_ends_runs_to_the_end(tmp_path):
    write_annotations(tmp_path / "r.atr", [5, 10, 20, 30, 40], list("][[]["), 250)
    assert read_annotations(tmp_path / "r.atr").flutter_spans(99).tolist() == [[10, 30], [40, 99]]


def test_bad_input(data, tmp_path):
    content = (data / "svdb/800.atr").read_bytes()
    (tmp_path / "r.atr").write_bytes(content)
    with pytest.raises(CardiokitError, match="--fs"):
        read_annotations(tmp_path / "r.atr")
    assert read_annotations(tmp_path / "r.atr", fs=128).rate_hz == 128
    (tmp_path / "r.atr").write_bytes(content[:1_001])
    with pytest.raises(CardiokitError, match=r"r\.atr cannot be read"):
        read_annotations(tmp_path / "r.atr", fs=128)
    with pytest.raises(CardiokitError, match="annotation symbol 'Z'"):
        write_annotations(tmp_path / "r.atr", [1], ["Z"], 250)
