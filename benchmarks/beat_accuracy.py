"""The labels of `analyze` on MIT-BIH DS2, which no shipped model is trained on.

python -m benchmarks.beat_accuracy
"""

import cardiokit
from cardiokit.core.beats import BEAT_CLASSES
from cardiokit.evaluation import ec57
from cardiokit.io.catalogue.references import DS2
from training.ecg_leads import read_leads
from training.tables import print_table


def main():
    confusions = {}
    for lead in read_leads(DS2, both=False):
        found = cardiokit.analyze(lead.x, fs=lead.rate_hz, kind="ecg")
        confusions[lead.record] = lead.compare(found.time_s, found.labels)
    total = ec57.gross(confusions.values())
    figures = {name: total.of(name) for name in "NSVF"}
    figures["S without 232"] = ec57.gross(confusions[r] for r in DS2 if r != "232").of("S")
    rows = [[name, f.sensitivity, f.positive_predictivity, f.f1] for name, f in figures.items()]
    print_table(["Class", "Sensitivity", "Positive predictivity", "F1"], rows)
    rows = [
        [name, *row] for name, row in zip([*BEAT_CLASSES, "No beat"], total.counts, strict=True)
    ]
    print_table(["Reference", *BEAT_CLASSES, "Missed"], rows)


if __name__ == "__main__":
    main()
