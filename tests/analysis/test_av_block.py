import numpy as np
import pandas as pd
import pytest

import cardiokit
from cardiokit.core.spans import common_spans, total
from cardiokit.io import read_annotations
from tests.simulated_ecg import ecg, sinus, sinus_onsets_s

P_ONSETS_S = sinus_onsets_s(60, 0.8)
COUNT = np.arange(60)


def analysed(x, **options):
    return cardiokit.analyze(x, fs=250, kind="ecg", **options)


def test_two_to_one_block_is_an_alert_with_its_times():
    conducted = (COUNT < 20) | (COUNT > 40) | (COUNT % 2 == 0)
    found = analysed(ecg(P_ONSETS_S[conducted] + 0.17, P_ONSETS_S))
    [block] = found.episodes_of("av_block")
    assert (block.start_s, block.end_s) == pytest.approx(P_ONSETS_S[[20, 40]] + 0.21, abs=0.05)
    assert not block.doubtful
    assert (found.findings[0].kind, found.findings[0].level) == ("av_block", "alert")


def test_complete_block_has_no_pr():
    found = analysed(ecg(np.arange(1, 47, 1.73), P_ONSETS_S))
    assert sum(block.duration_s for block in found.episodes_of("av_block")) > 35
    assert found.measurements["pr_ms"] is None


def test_one_dropped_beat_is_possible_block_until_the_user_marks_a_beat_there(tmp_path):
    x = ecg(P_ONSETS_S[COUNT != 30] + 0.17, P_ONSETS_S)
    assert analysed(x).findings[0].message.startswith("Possible AV block")
    pd.DataFrame({"time_s": P_ONSETS_S + 0.21}).to_csv(tmp_path / "mine.csv", index=False)
    assert not analysed(x, beats=tmp_path / "mine.csv").episodes_of("av_block")


def test_a_sinus_pause_and_a_blocked_premature_beat_are_no_block():
    kept_s = P_ONSETS_S[COUNT % 12 != 6]
    early_s = P_ONSETS_S[COUNT % 12 == 5] + 0.56
    for p_onsets_s in (kept_s, np.append(kept_s, early_s)):
        assert not analysed(ecg(kept_s + 0.17, p_onsets_s)).episodes_of("av_block")


@pytest.mark.parametrize("rr_s", [1.1, 1.25, 1.4, 1.7])
@pytest.mark.parametrize("u_mv", [0.05, 0.1])
def test_the_u_waves_of_a_slow_heart_are_no_block(rr_s, u_mv):
    assert not analysed(sinus(rr_s=rr_s, qt_s=0.43, u_mv=u_mv)).episodes_of("av_block")


def test_block_is_followed_through_a_long_slow_stretch():
    p_onsets_s = sinus_onsets_s(1000, 0.8)
    [block] = analysed(ecg(p_onsets_s[::2] + 0.17, p_onsets_s)).episodes_of("av_block")
    assert block.duration_s > 790


def test_the_block_of_record_231_and_none_in_slow_records_with_u_waves(data):
    called = cardiokit.analyze(data / "mitdb/231").annotations.rhythms["av_block"]
    spans, names = read_annotations(data / "mitdb/231.atr").rhythms(650_000)
    both = total(common_spans(called, spans[names == "BII"]))
    assert both > 0.95 * max(total(called), total(spans[names == "BII"]))
    for name in ("101", "108", "115", "124"):
        assert not cardiokit.analyze(data / "mitdb" / name).episodes_of("av_block")
