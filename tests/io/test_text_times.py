from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardiokit.core.errors import CardiokitError
from cardiokit.io import open_leads
from cardiokit.io.formats.text import signals
from tests.signal.synthetic_ppg import ppg

N = 2_000
T = np.arange(N) / 250
X = np.round(90 * np.sin(T * 28) + np.random.default_rng(0).normal(0, 9, N), 2)


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "export.csv"

    def write_and_open(*columns, header="time,ecg", separator=",", end="\n", **options):
        lines = [header, *(separator.join(map(str, row)) for row in zip(*columns, strict=True))]
        path.write_bytes((end.join(lines) + end).encode())
        return open_leads(path, **options)

    return write_and_open


def kinds(leads):
    return [finding.kind for finding in leads.main.findings]


def stamps(start, form, time_s=T):
    return [(start + timedelta(seconds=t)).strftime(form) for t in time_s]


@given(
    st.lists(st.sampled_from([100, 125, 180, 250, 256, 360]), min_size=2, max_size=3, unique=True),
    st.sampled_from([4, 6]),
    st.sampled_from([0, 3]),
)
def test_a_change_of_rate_keeps_every_sample_on_time(opened, rates_hz, decimals, gap_s):
    parts = [k * (8 + gap_s) + np.arange(8 * rate) / rate for k, rate in enumerate(rates_hz)]
    time_s = np.concatenate(parts)
    leads = opened(time_s.round(decimals), np.sin(3 * time_s).round(5))
    found, rate_hz = leads.main.read(), leads.main.rate_hz
    assert (kinds(leads), rate_hz) == (["rate_change"], pytest.approx(max(rates_hz), rel=1e-4))
    assert np.isfinite(found).sum() / rate_hz == pytest.approx(8 * len(parts), abs=0.03)
    assert np.nanmax(np.abs(found - np.sin(3 * np.arange(len(found)) / rate_hz))) < 0.05


@pytest.mark.parametrize("lost", [0.02, 0.1, 0.2])
def test_lost_rows_are_no_change_of_rate(opened, lost):
    kept = (T < 4) | (np.random.default_rng(0).random(N) > lost)
    kept[-1] = True
    leads = opened(T[kept], X[kept])
    np.testing.assert_array_equal(leads.main.read(), np.where(kept, X, np.nan))
    assert kinds(leads) == []


@pytest.mark.parametrize("spoilt", ["########", "Invalid Date", "#VALUE!", "?"])
@pytest.mark.parametrize("rows", [slice(1_500, None), slice(900, 1_000), slice(-2, None)])
@pytest.mark.parametrize(
    "times", [T, stamps(datetime(2024, 3, 1), "%H:%M:%S.%f")], ids=["s", "hms"]
)
def test_samples_with_unreadable_times_are_kept(opened, times, rows, spoilt):
    cells = np.array(times, dtype=object)
    cells[rows] = spoilt
    leads = opened(cells, X)
    np.testing.assert_array_equal(leads.main.read(), X)
    assert (leads.main.rate_hz, kinds(leads)) == (250, ["times_unreadable"])


def test_unreadable_first_times_and_samples_keep_their_places(opened):
    np.testing.assert_array_equal(opened(["#####"] * 50 + list(T[50:]), X).main.read(), X)
    found = opened([*X[:900], "#####", *X[901:]], header="ecg", fs=250).main.read()
    np.testing.assert_array_equal(found, np.where(np.arange(N) == 900, np.nan, X))


def test_odd_rows_below_the_header_cost_no_sample(opened):
    for times, samples in (
        (["about 0", *T[1:]], X),
        (["-", *T], ["-", *X]),
        (["-", *stamps(datetime(2024, 3, 1), "%F %T.%f")], ["-", *X]),
    ):
        recording = opened(times, samples).main
        assert recording.channel == "ecg"
        np.testing.assert_array_equal(recording.read(), X)


def test_points_that_may_group_thousands_are_refused(opened):
    counts = np.rint(12 * X).astype(int)
    with pytest.raises(CardiokitError, match="may group thousands"):
        opened(T, [f"{count:,}".replace(",", ".") for count in counts])
    for ordinary in (counts, counts // 2, counts / 2, counts / 1_000):
        np.testing.assert_array_equal(opened(T, ordinary).main.read(), ordinary)


def test_a_footer_is_no_sample(opened):
    leads = opened([*T, "Mean", "Max", "# rows"], [*X, 1, 2, N])
    assert (leads.main.n_samples, kinds(leads)) == (N, [])


@pytest.mark.parametrize("form", ["%Y-%m-%dT%H:%M:%S.%f%z", "%d.%m.%Y %H:%M:%S.%f %Z", "%F %T.%f"])
@pytest.mark.parametrize("hours", [(1, 2), (2, 1), (-5, -4)])
def test_a_change_of_the_clocks_is_no_gap(opened, form, hours):
    zones = [timezone(timedelta(hours=h), "CEST" if h == max(hours) else "CET") for h in hours]
    start = datetime(2024, 3, 31, 1, 59, 56, tzinfo=zones[0])
    moments = [(start + timedelta(seconds=t)).astimezone(zones[int(t >= 4)]) for t in T]
    leads = opened([moment.strftime(form) for moment in moments], X)
    np.testing.assert_array_equal(leads.main.read(), X)
    assert kinds(leads) == ([] if "%z" in form.lower() else ["clock_change"])
    assert leads.start_time == (start if "%z" in form else start.replace(tzinfo=None))


@pytest.mark.parametrize("gap_s", [3_600, 2 * 86_400])
@pytest.mark.parametrize("form", ["%F %T.%f", "%m/%d/%Y %T.%f", "%d-%b-%Y %T.%f"])
def test_a_true_gap_stays_one(opened, form, gap_s):
    leads = opened(stamps(datetime(2024, 3, 1, 13, 59, 56), form, T + gap_s * (T >= 4)), X)
    assert leads.main.gaps.tolist() == [[1_000, 1_000 + 250 * gap_s]]


START = datetime(2024, 3, 14, 9, 30)
UNIX_S = START.replace(tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (stamps(START, "%F %T.%f")[::-1], START),
        (stamps(START, "%m/%d/%Y %T.%f"), START),
        (stamps(START.replace(day=4), "%m/%d/%Y %T.%f"), None),
        (stamps(START, "%T.%f"), None),
        (np.rint(1_000 * (UNIX_S + T)), START.replace(tzinfo=UTC)),
        (25_569 + (UNIX_S + T) / 86_400, START),
        (T, None),
    ],
    ids=range(7),
)
def test_the_start_is_given_where_the_times_tell_it(opened, times, expected):
    assert opened(times, X).start_time == expected


def test_the_start_may_stand_beside_the_clock(opened):
    leads = opened(stamps(START, "%F %T"), np.arange(N) * 4, X, header="when,time [ms],ecg")
    assert leads.start_time == START


@pytest.mark.parametrize(
    ("header", "millivolts"),
    [
        ("time,ecg [uV]", 1e-3),
        ("time,ECG_mV", 1),
        ("time,Lead I (V)", 1e3),
        ("Unit,µV\ntime,ecg", 1e-3),
        ("time,V", None),
        ("time,MV1", None),
    ],
)
def test_a_header_gives_the_unit(opened, header, millivolts):
    assert opened(T, X, header=header).main.millivolts == millivolts


def test_all_leads_share_one_pass_over_the_file(opened, monkeypatch):
    passes, read_columns = [], signals.read_columns
    monkeypatch.setattr(signals, "read_columns", lambda *a: passes.append(a) or read_columns(*a))
    leads = opened(T, -X, X, [*X[:700], "oops", *X[701:]], header="time,I,II,III")
    assert (leads.names, kinds(leads), len(passes)) == (("II", "I"), ["lead_unreadable"], 1)
    np.testing.assert_array_equal(leads.recordings[1].read(), -X)


def test_the_kind_is_judged_from_what_lies_between_long_gaps(opened):
    x = ppg(np.arange(0.5, 40, 0.8)).round(4)
    time_s = np.arange(len(x)) / 100 + 20 * 86_400 * (np.arange(len(x)) >= 2_000)
    assert opened(time_s.round(2), x, header="time,value").main.kind == "ppg"


CLOCKS = {
    "time": T,
    "Time (ms)": np.arange(N) * 4,
    "timestamp": UNIX_S + T,
    "date": stamps(datetime(2024, 2, 1, 23, 59, 57), "%d/%m/%Y %T.%f"),
    "when": stamps(datetime(2024, 2, 1, 23, 59, 57, tzinfo=UTC), "%FT%T.%f%z"),
    "clock": stamps(datetime(2024, 2, 1, 23, 59, 57), "%T.%f"),
}


@settings(max_examples=60)
@given(
    clock=st.sampled_from(sorted(CLOCKS)),
    separator=st.sampled_from([",", ";", "\t", ", "]),
    mark=st.sampled_from(".,"),
    quote=st.sampled_from(["", '"']),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(["", "\ufeff", "Ward 4 export\n\n", "# device: X1\n"]),
    columns=st.sampled_from([1, -1]),
    rows=st.sampled_from([1, -1]),
)
def test_any_spelling_gives_the_clean_samples_or_a_named_refusal(
    opened, clock, separator, mark, quote, end, title, columns, rows
):
    names = separator.join([clock, "ecg"][::columns])
    cells = [
        [f"{quote}{str(cell).replace('.', mark)}{quote}" for cell in column][::rows]
        for column in (CLOCKS[clock], X)
    ]
    try:
        leads = opened(*cells[::columns], header=title + names, separator=separator, end=end)
    except CardiokitError as error:
        assert "export.csv" in str(error) and mark in separator
    else:
        assert leads.main.rate_hz == pytest.approx(250)
        np.testing.assert_array_equal(leads.main.read(), X)
