"""QRS detection beside sleepecg, NeuroKit2 and wfdb: `python -m benchmarks.qrs [--ours]`."""

import argparse

import numpy as np

from benchmarks.timing import timed
from cardiokit.evaluation import ec57
from cardiokit.io.catalogue.references import DS1, DS2
from cardiokit.signal.qrs.detector import detect_beats
from training.ecg_leads import read_leads, svdb_records
from training.tables import print_table


def peers():
    import neurokit2
    import sleepecg
    from wfdb.processing import xqrs_detect

    def neurokit(x, rate_hz):
        cleaned = neurokit2.ecg_clean(x, sampling_rate=rate_hz)
        return neurokit2.ecg_findpeaks(cleaned, sampling_rate=rate_hz)["ECG_R_Peaks"]

    return {
        "sleepecg": sleepecg.detect_heartbeats,
        "NeuroKit2": neurokit,
        "wfdb XQRS": lambda x, rate_hz: xqrs_detect(x, rate_hz, verbose=False),
    }


def measure(detect, lead):
    """The confusion with the reference, and CPU seconds."""
    run = timed(lambda: detect(lead.x, int(lead.rate_hz)))
    return lead.compare(np.asarray(run.result) / lead.rate_hz), run.cpu_s


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ours", action="store_true", help="leave the peers out")
    detectors = {"cardiokit": lambda x, rate_hz: detect_beats(x, rate_hz).samples}
    detectors |= {} if parser.parse_args().ours else peers()
    sets = {"MIT-BIH, 44 records": DS1 + DS2, "DS2": DS2, "svdb": svdb_records()}
    leads = read_leads(DS1 + DS2 + sets["svdb"], both=False)
    results = {}
    for name, detect in detectors.items():
        detect(leads[0].x[:20_000], 360)  # loads or compiles
        results[name] = {lead.record: measure(detect, lead) for lead in leads}
    rows = []
    for title, records in sets.items():
        for name, by_record in results.items():
            confusions, cpu_s = zip(*(by_record[record] for record in records), strict=True)
            total = ec57.gross(confusions)
            found, ventricular = total.detection, total.counts[2, :5].sum() / total.counts[2].sum()
            figures = f"{100 * found.f1:.2f}", found.missed, found.false, f"{100 * ventricular:.1f}"
            rows.append([title, name, *figures, sum(cpu_s)])
    print_table(["Records", "Detector", "F1", "Missed", "False", "V beats found", "CPU s"], rows)


if __name__ == "__main__":
    main()
