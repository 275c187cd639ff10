import os
import subprocess
import sys

import numpy as np
import pytest
import wfdb

import cardiokit
from cardiokit.analysis.samples import sample_ecg
from cardiokit.analysis.variability import variability
from cardiokit.core.beats import Beats
from cardiokit.core.spans import NO_SPANS
from cardiokit.io.formats.wfdb_marks import write_annotations


def test_score_counts_the_rare_beats_as_bxb_does(tmp_path):
    samples = 360 * np.arange(1, 6)
    write_annotations(tmp_path / "r.atr", samples, list("NBrn?"), 360)
    write_annotations(tmp_path / "r.tst", samples, list("NNVSQ"), 360)
    counts = cardiokit.score(tmp_path / "r.atr", tmp_path / "r.tst").gross("whole").counts
    np.testing.assert_array_equal(counts, np.diag([2, 1, 1, 0, 1, 0]))


def test_lost_signal_is_marked_with_subtype_minus_one(tmp_path):
    x = sample_ecg().read(0, 10_800).copy()
    x[3_600:5_400] = np.nan
    cardiokit.analyze(
        cardiokit.Recording.from_array(x, 360, "ecg", name="a"), tmp_path, report=False
    )
    marks = wfdb.read_annotations(tmp_path / "a/a.ann")
    is_quality = np.array(marks.symbol) == "~"
    assert marks.subtype[is_quality].tolist() == [-1, 0]
    assert not marks.subtype[~is_quality].any()


@pytest.mark.parametrize(
    ("duration_s", "has_hf", "has_lf"),
    [
        (30, False, False),
        (55, False, False),
        (60, True, False),
        (115, True, False),
        (120, True, True),
    ],
)
def test_hf_needs_a_minute_and_lf_two(duration_s, has_hf, has_lf):
    time_s = np.cumsum(np.random.default_rng(0).normal(0.8, 0.02, 200))
    beats = Beats(np.rint(1_000 * time_s[time_s < duration_s]).astype(int), NO_SPANS, 1_000)
    figures = variability(beats, np.ones(len(beats.samples) - 1, bool))
    assert np.isfinite(figures["hf_ms2"]) == has_hf and np.isfinite(figures["rmssd_ms"])
    for name in ("lf_ms2", "lf_plus_hf_ms2", "lf_hf_ratio", "lf_share"):
        assert np.isfinite(figures[name]) == has_lf


def test_a_name_that_the_terminal_cannot_show_is_escaped(tmp_path):
    np.save(tmp_path / "Łukasz.npy", sample_ecg().read(0, 3_600))
    command = [
        sys.executable,
        "-m",
        "cardiokit",
        "analyze",
        "Łukasz.npy",
        "--fs=360",
        "--no-report",
    ]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert done.stdout.startswith(rb"\u0141ukasz: ")
