from xml.etree import ElementTree

import numpy as np
import pytest

import cardiokit
from cardiokit.analysis.findings import TITLES
from cardiokit.analysis.kinds import KINDS
from cardiokit.analysis.samples import sample_ecg, simulated_ppg
from cardiokit.io.catalogue.references import DS1
from cardiokit.io.recordings import open_recording
from cardiokit.report.holter import holter_page


def page_of(recording):
    analysis = cardiokit.analyze(recording)
    page = holter_page(analysis, cardiokit.Leads((recording,)))
    for section in page.sections:
        for figure in section.figures:
            assert "nan" not in figure.svg
            ElementTree.fromstring(figure.svg)
    return analysis, page, {s.title: [f.title for f in s.figures] for s in page.sections}


def test_a_day_has_a_strip_for_each_finding_in_under_five_megabytes(data):
    leads = [open_recording(data / "mitdb" / name).read().astype("f4") for name in (*DS1, "217")]
    x = np.resize(np.concatenate(leads), 86_400 * 360)
    x[1_000_000:1_100_000] = np.nan
    analysis, page, figures = page_of(cardiokit.Recording.from_array(x, 360, "ecg"))
    present = {episode.kind for episode in analysis.episodes}
    assert present >= {"vf", "af", "pause", "ventricular_run", "bigeminy", "paced", "unusable"}
    assert "av_block" not in present
    assert {TITLES[kind] for kind in present} <= {t.partition(":")[0] for t in figures["Strips"]}
    assert figures["Trends"] == ["Heart rate", "Episodes", "Premature beats"]
    assert "Poincaré plot" in figures["Variability"]
    assert len(figures["Beat families"]) >= 3
    assert page.alerts[0].startswith(TITLES["vf"])
    assert len(page.sections[-1].tables[-1].rows) == 24
    assert len(page.html().encode()) < 5e6


def test_a_strip_is_shown_whole_and_a_ppg_speaks_of_pulses():
    strip = cardiokit.Recording.from_array(sample_ecg().read(0, 30 * 360), 360, "ecg")
    assert len(page_of(strip)[2]["Whole signal"]) == 3
    _, page, figures = page_of(simulated_ppg())
    assert len(figures["Pulse shapes"]) == 2
    assert "entricular" not in page.html().replace(KINDS["ppg"].unexamined, "")


@pytest.mark.parametrize("x", [np.zeros(9000), np.full(9000, np.nan), np.full(900, np.inf), [1.0]])
def test_a_dead_signal_gets_an_alert_and_no_figures_of_the_heart(x):
    _, page, figures = page_of(cardiokit.Recording.from_array(x, 100, "ecg"))
    assert page.alerts[0].startswith("No heartbeat")
    assert not figures["Variability"]
    assert page.sections[0].tiles == [("Beats", "0")]
