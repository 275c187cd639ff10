"""What `analyze` finds in MIT-BIH DS2, which no shipped model is trained on.

python -m benchmarks.beat_accuracy
"""

import cardiokit
from cardiokit.core.beats import BEAT_CLASSES
from cardiokit.evaluation import ec57
from cardiokit.io.catalogue.references import DS2
from cardiokit.io.catalogue.registry import dataset_folder
from training.scoring import SCORES, compared, scores
from training.tables import print_table


def main():
    for leads, channel in (("Both leads", None), ("MLII alone", "MLII")):
        confusions, af, grave = {}, {}, {}
        for name in DS2:
            found = cardiokit.analyze(path := dataset_folder("mitdb") / name, channel=channel)
            confusions[name], af[name] = compared(path, found)
            grave[name] = " ".join(f.kind for f in found.findings if f.level == "alert")
        total = ec57.gross(confusions.values())
        figures = {"QRS": total.detection, **{name: total.of(name) for name in "NSVF"}}
        figures["S without 232"] = ec57.gross(confusions[r] for r in DS2 if r != "232").of("S")
        rows = [[name, f.sensitivity, f.positive_predictivity, f.f1] for name, f in figures.items()]
        print_table([leads, *SCORES], [*rows, ["AF by duration", *scores(sum(af.values()))]])
        names = [*BEAT_CLASSES, "No beat"]
        rows = [[name, *row] for name, row in zip(names, total.counts, strict=True)]
        print_table(["Reference", *BEAT_CLASSES, "Missed"], rows)
        rows = [[name, *af[name], grave[name]] for name in DS2 if af[name].any() or grave[name]]
        print_table(["Record", "AF found, s", "Missed, s", "False, s", "Alerts"], rows)


if __name__ == "__main__":
    main()
