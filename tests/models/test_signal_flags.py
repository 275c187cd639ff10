import numpy as np
import pytest

from cardiokit.core.cohort import Excerpts
from cardiokit.core.recording import Recording
from cardiokit.io.catalogue.ppg_files import liu_files, liu_members, ppg_bp_files
from cardiokit.io.cohorts.recordings import Member, assemble
from cardiokit.io.recordings import open_recording
from cardiokit.models.signal_flags import unusable_reasons


def reasons(recordings):
    members = [Member.whole(str(k), recording, str(k)) for k, recording in enumerate(recordings)]
    return unusable_reasons(assemble("test", members, "")).tolist()


@pytest.mark.parametrize("kind", ["ecg", "ppg"])
@pytest.mark.parametrize(("rate_hz", "duration_s"), [(50, 30), (300, 10), (1_000, 2)])
def test_junk_gets_a_reason(kind, rate_hz, duration_s):
    n, rng = rate_hz * duration_s, np.random.default_rng(0)
    junk = [np.zeros(n), np.full(n, 0.1), np.full(n, np.nan), rng.normal(size=n), rng.random(n)]
    found = reasons(Recording.from_array(x, rate_hz, kind) for x in junk)
    assert found == ["a flat line"] * 3 + ["only noise"] * 2


@pytest.mark.parametrize(("true", "read"), [("ppg", "ecg"), ("ecg", "ppg")])
def test_the_wrong_kind_gets_a_reason(data, true, read):
    signal = open_recording(data / "mimic-perform-af/mimic_perform_af_001", kind=true)
    [reason] = reasons([Recording.from_array(signal.read(0, 4_000), 125, read)])
    assert f"{true.upper()}, but the model reads {read.upper()}" in reason
    assert reasons([signal]) == [""]


def test_only_the_dead_windows_of_a_recording_get_a_reason(data):
    x = open_recording(data / "cudb/cu01").read().copy()  # fibrillation from 214 s
    x[2_000:4_000], x[6_000:8_000] = 0, np.random.default_rng(0).normal(size=2_000)
    starts = np.arange(0, len(x) - 2_000, 2_000)
    windows = Excerpts(Recording.from_array(x, 250, "ecg"), starts, starts + 2_000)
    found = unusable_reasons(assemble("test", [Member("a", windows, "a")], "")).tolist()
    assert found == ["", "a flat line", "", "only noise"] + [""] * (len(starts) - 4)


def test_what_models_are_meant_to_classify_gets_no_reason(data):
    strips = [open_recording(path) for path in sorted((data / "cinc2017").glob("*.hea"))[:100]]
    pulses = [m.excerpts.recording for m in liu_members(liu_files(data / "liu2022")[0])]
    for path in ppg_bp_files(data / "ppg-bp")[::6]:
        pulses.append(Recording.from_array(np.loadtxt(path), 1_000, "ppg"))
    assert not any(reasons(strips) + reasons(pulses))
