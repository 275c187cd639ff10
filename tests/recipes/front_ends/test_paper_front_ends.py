import numpy as np
import pytest

from cardiokit.core.cohort import Excerpts
from cardiokit.core.recording import Recording
from cardiokit.io.formats.wfdb_marks import read_annotations
from cardiokit.io.recordings import open_recording
from cardiokit.recipes.front_ends import beat_modes, minutes

MINUTE = 21_600


@pytest.fixture(scope="module")
def ecg(data):
    return open_recording(data / "mitdb" / "119").read(0, 4 * MINUTE)


@pytest.fixture(scope="module")
def marks(data):
    return read_annotations(data / "mitdb" / "119.atr")


def excerpts(x, start, stop):
    return Excerpts(Recording.from_array(x, 360, "ecg"), np.array(start), np.array(stop))


def test_beat_features_ignore_units_and_which_other_beats_are_samples(ecg, marks):
    beats = marks.beat_samples[:100]
    extract = beat_modes.VERSIONS[1].extract
    rows = extract(excerpts(ecg, beats, beats + 1), n_trials=4)
    few = extract(excerpts(1024 * ecg, beats[::9], beats[::9] + 1), n_trials=4)
    assert rows.values.shape == (100, len(rows.columns)) == (100, 32)
    assert np.isfinite(rows.values).all()
    np.testing.assert_allclose(few.values, rows.values[::9])
    slow_size = rows.values[:, rows.columns.index("rest_sd")]
    classes = marks.beat_classes[:100]
    assert np.median(slow_size[classes == "V"]) > 2 * np.median(slow_size[classes == "N"])


def test_minutes_have_61_features_from_detected_beats(ecg, marks):
    rows = minutes.extract(excerpts(ecg, [0, MINUTE], [MINUTE, 2 * MINUTE]))
    assert rows.values.shape == (2, len(set(rows.columns))) == (2, 61)
    assert np.isfinite(rows.values).all()
    rr_ms = np.diff(marks.beat_time_s[marks.beat_time_s < 60]) * 1000
    assert np.sinh(rows.values[0, rows.columns.index("mean_rr_ms")]) == pytest.approx(
        rr_ms.mean(), rel=0.02
    )


def test_a_long_sample_is_cut_into_minutes(ecg):
    rows = minutes.extract(excerpts(ecg, [0, MINUTE], [MINUTE // 2, 4 * MINUTE]))
    assert rows.owner.tolist() == [0, 1, 1, 1]
    alone = minutes.extract(excerpts(ecg, [2 * MINUTE], [3 * MINUTE]))
    np.testing.assert_allclose(rows.values[2], alone.values[0])


@pytest.mark.parametrize("value", [0, np.nan])
def test_a_minute_without_beats_has_missing_features(ecg, value):
    x = ecg.copy()
    x[MINUTE - 360 : 2 * MINUTE + 360] = value
    rows = minutes.extract(excerpts(x, [MINUTE, 3 * MINUTE], [2 * MINUTE, 4 * MINUTE]))
    assert np.isnan(rows.values[0]).all()
    assert np.isfinite(rows.values[1]).all()


@pytest.mark.parametrize("n_samples", [1, 100, 400])
def test_a_tiny_recording_has_no_variability_figures(ecg, n_samples):
    rows = minutes.extract(excerpts(ecg[:n_samples], [0], [n_samples]))
    assert np.isnan(rows.values[0, rows.columns.index("rmssd_ms")])
