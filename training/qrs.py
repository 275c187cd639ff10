"""Rebuild the QRS detector's two networks: `python -m training.qrs [--folds N]`."""

import argparse

import numpy as np

from cardiokit.evaluation import ec57
from cardiokit.signal.qrs import detector
from cardiokit.signal.qrs.context import describe_context
from training.boosting import record_folds
from training.ecg_leads import DS1_TRAINING, read_leads, svdb_records
from training.perceptron import fit_perceptron
from training.qrs_examples import UNKNOWN, cut, stressed
from training.tables import print_table
from training.weights import save_weights

N_EXCERPTS = 16_000
EASY_SHARE = 0.1  # of the peaks that need no learning, this share is kept and weighted up


def labelled_candidates(leads, rng):
    """Candidates with labels and weights: every lead whole, then stressed excerpts.

    Second leads weigh less because the reference marks beats that they do not show.
    """
    for lead in leads:
        excerpt = cut(lead)
        candidates = excerpt.candidates()
        yield candidates, excerpt.labels(candidates), 2.0 if lead.main else 0.5
    # MIT-BIH has the wider band and the more varied beats.
    pool = [lead for lead in leads for _ in range((1 + lead.main) * (1 + (lead.rate_hz > 128)))]
    for _ in range(N_EXCERPTS):
        excerpt = stressed(pool, rng)
        candidates = excerpt.candidates()
        yield candidates, excerpt.labels(candidates), 1.0


def thinned(rows, labels, weights, easy, rng):
    keep = (labels != UNKNOWN) & (~easy | (rng.random(len(labels)) < EASY_SHARE))
    return rows[keep], labels[keep], np.where(easy, weights / EASY_SHARE, weights)[keep]


def stacked(parts):
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def fit_shape(leads, rng):
    rows, labels, weights = stacked(
        (candidates.rows, labels, np.where(labels == detector.NOISE, 0.15, 1) * weight)
        for candidates, labels, weight in labelled_candidates(leads, rng)
    )
    labels[labels == detector.NOISE] = detector.OTHER_WAVE
    sample = thinned(rows, labels, weights, np.ones(len(labels), bool), rng)
    rough = fit_perceptron(*sample, (32,), epochs=6)
    easy = rough.logits(rows)[:, 0] * np.where(labels == detector.QRS, 1, -1) > 4.5
    return fit_perceptron(*thinned(rows, labels, weights, easy, rng), (64, 24), epochs=30)


def fit_context(leads, shape, rng):
    parts = []
    for candidates, labels, weight in labelled_candidates(leads, rng):
        logits = shape.logits(candidates.rows)[:, 0]
        peaks, rows = describe_context(candidates, logits)
        kept = np.searchsorted(candidates.peaks, peaks)
        easy = (logits[kept] > 6) & (labels[kept] == detector.QRS)
        parts.append(thinned(rows, labels[kept], weight, easy, rng))
    return fit_perceptron(*stacked(parts), (48, 24), epochs=30)


def fit_scorers(leads):
    rng = np.random.default_rng(0)
    shape = fit_shape(leads, rng)
    return detector.Scorers(shape, fit_context(leads, shape, rng))


def print_figures(leads, confusions):
    rows = []
    for name, records in (("DS1 without 201", DS1_TRAINING), ("svdb", svdb_records())):
        for main in (True, False):
            pairs = zip(leads, confusions, strict=True)
            total = ec57.gross(
                [c for lead, c in pairs if lead.record in records and lead.main == main]
            )
            found = total.detection
            ventricular = 100 * total.counts[2, :5].sum() / total.counts[2].sum()
            figures = f"{100 * found.f1:.3f}", found.missed, found.false, ventricular
            rows.append([name, "main" if main else "second", *figures])
    print_table(["Records", "Lead", "F1", "Missed", "False", "V beats found"], rows)


def cross_validate(leads, n_folds):
    """Print figures from networks that never saw the record."""
    fold_of = record_folds(
        [lead.rate_hz for lead in leads], [lead.record for lead in leads], n_folds
    )
    scorers = [
        fit_scorers([lead for lead in leads if fold_of[lead.record] != k]) for k in range(n_folds)
    ]
    found = (
        detector.detect_beats(lead.x, lead.rate_hz, scorers=scorers[fold_of[lead.record]])
        for lead in leads
    )
    print_figures(leads, [lead.compare(b.time_s) for lead, b in zip(leads, found, strict=True)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--folds", type=int, help="cross-validate over records, and keep the weights"
    )
    n_folds = parser.parse_args().folds
    leads = read_leads(DS1_TRAINING + svdb_records())
    if n_folds:
        cross_validate(leads, n_folds)
        return
    save_weights(detector.WEIGHTS, **fit_scorers(leads)._asdict())


if __name__ == "__main__":
    main()
