"""Rebuild the beat classifier and print its out-of-fold figures: python -m training.beat_types"""

import numpy as np

from cardiokit.analysis.beat_types import WEIGHTS, vote
from cardiokit.core.beats import BEAT_CLASSES
from cardiokit.evaluation import ec57
from cardiokit.io.catalogue.references import PACED
from training.beat_examples import UNKNOWN, examples_of
from training.boosting import record_folds
from training.ecg_leads import DS1_TRAINING, read_leads, svdb_records
from training.perceptron import fit_perceptron
from training.tables import print_table
from training.weights import save_weights

N_MEMBERS = 5
SOURCE_WEIGHTS = {"recorded": 1.0, "altered": 1.0, "strip": 2.0, "spliced": 0.7}
ECTOPIC_WEIGHT = 1.5
FULL_WEIGHT_BEATS = 150  # of one class in one patient; more count by their square root


def gather_examples(records):
    """Examples, and a weight for each beat, so that no one patient defines a class."""
    examples, weights = [], []
    for record in records:
        leads = read_leads([record])
        counts = np.array([np.sum(leads[0].classes == name) for name in BEAT_CLASSES])
        by_class = ECTOPIC_WEIGHT * np.sqrt(FULL_WEIGHT_BEATS / counts.clip(FULL_WEIGHT_BEATS))
        by_class[0] = 1
        for example in filter(None, examples_of(leads, np.random.default_rng(int(record)))):
            own = 1 if example.source == "spliced" else by_class[example.labels]
            examples.append(example)
            weights.append(SOURCE_WEIGHTS[example.source] * own * (example.labels != UNKNOWN))
    return examples, weights


def fit_committee(examples, weights):
    """A rough network finds the easy beats. Each member sees a few of those, weighted up."""
    rows = np.concatenate([example.rows for example in examples])
    labels = np.concatenate([example.labels for example in examples])
    weights, rng = np.concatenate(weights), np.random.default_rng(0)

    def fit(chance, **settings):
        kept = (rng.random(len(labels)) < chance) & (weights > 0)
        sample = rows[kept], labels[kept], (weights / chance)[kept]
        return fit_perceptron(*sample, (64, 32), dropout=0.15, **settings)

    rough = [fit(np.where(labels > 0, 0.5, 0.15), epochs=4)]
    doubt = 1 - vote(rough, rows)[np.arange(len(labels)), labels]
    chance = np.minimum(0.06 + 0.2 * (labels > 0) + 10 * doubt, 1)
    return [fit(chance, epochs=8, decay=0.05, seed=k) for k in range(N_MEMBERS)]


def cross_validate(examples, weights, sets):
    """Each example's probabilities from a committee that never saw its record."""
    strata, records = zip(*((name, r) for name in sets for r in sets[name]), strict=True)
    fold_of = record_folds(strata, records)
    folds = np.array([fold_of[example.lead.record] for example in examples])
    committees = [
        fit_committee(
            *([part[i] for i in np.flatnonzero(folds != k)] for part in (examples, weights))
        )
        for k in range(folds.max() + 1)
    ]
    return [vote(committees[k], e.rows) for k, e in zip(folds, examples, strict=True)]


def print_figures(examples, probabilities, sets):
    confusions = {
        (e.lead.record, e.lead.main): e.lead.compare(e.time_s, np.take(BEAT_CLASSES, p.argmax(1)))
        for e, p in zip(examples, probabilities, strict=True)
        if e.source == "recorded"
    }
    rows = []
    for name, records in sets.items():
        for main in (True, False):
            total = ec57.gross(confusions[record, main] for record in records)
            rows.append([name, "main" if main else "second", *(total.of(k).f1 for k in "NSVFQ")])
    print_table(["Records", "Lead", *(f"F1 of {name}" for name in BEAT_CLASSES)], rows)


def main():
    sets = {"svdb": svdb_records(), "DS1 without 201": DS1_TRAINING, "paced": PACED}
    examples, weights = gather_examples([record for name in sets for record in sets[name]])
    print_figures(examples, cross_validate(examples, weights, sets), sets)
    members = fit_committee(examples, weights)
    save_weights(WEIGHTS, **{f"member{k}": member for k, member in enumerate(members)})


if __name__ == "__main__":
    main()
