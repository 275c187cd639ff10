import numpy as np
import pytest

from cardiokit.core.cohort import Excerpts
from cardiokit.core.recording import Recording
from cardiokit.io.recordings import open_recording
from cardiokit.recipes.front_ends import strips


def described(recording, *spans_s):
    start, stop = (np.array(spans_s) * recording.rate_hz).astype(np.int64).T
    rows = strips.extract(Excerpts(recording, start, stop))
    return dict(zip(rows.columns, rows.values.T, strict=True))


@pytest.fixture(scope="module")
def sinus(data):
    return open_recording(data / "mitdb/122")


def test_strips_of_any_length_and_order_share_one_detection(sinus, monkeypatch):
    calls, find_beats = [], strips.find_beats
    monkeypatch.setattr(strips, "find_beats", lambda r: calls.append(r) or find_beats(r))
    columns = described(sinus, (1801, 1805), (0, 300), (20, 30))
    assert len(calls) == 1
    assert len(columns) == len(strips.COLUMNS)
    alone = described(sinus, (20, 30))
    for name in ("mean_rr_ms", "step_50", "p_coherence", "qrs_ms"):
        assert columns[name][2] == pytest.approx(alone[name][0], rel=0.01)


def test_af_and_ectopy_differ_from_sinus_rhythm_where_they_should(data, sinus):
    af = open_recording(data / "formats/mimic-perform-af/mimic_perform_af_019")
    normal, af, ectopy = (
        described(r, (0, 120)) for r in (sinus, af, open_recording(data / "mitdb/119"))
    )
    assert normal["p_coherence"] > 0.8 > 0.4 > af["p_coherence"]
    assert af["step_50"] > 3 * normal["step_50"]
    assert ectopy["unlike_share"] > 0.1 > normal["unlike_share"]


def test_the_unit_does_not_matter(sinus):
    x = sinus.read(0, 10_800)
    a, b = (described(Recording.from_array(y, 360, "ecg"), (0, 30)) for y in (x, 1000 * x + 40))
    np.testing.assert_allclose(list(a.values()), list(b.values()), rtol=0.01, atol=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [0.0, np.nan])
def test_a_dead_strip_still_has_a_row(value):
    columns = described(Recording.from_array(np.full(3000, value), 300, "ecg"), (0, 10))
    assert columns["unusable_share"] == 1
    assert np.isnan([columns["mean_rr_ms"], columns["p_coherence"], columns["qrs_ms"]]).all()
