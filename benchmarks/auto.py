"""`auto` against four default models, on the same folds of every public table.

Our time leaves out reading and auditing the table, and includes calibration and the intervals.
Usage: python -m benchmarks.auto
"""

from functools import partial

import numpy as np
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import cardiokit
from benchmarks.timing import timed
from cardiokit.io.catalogue.registry import dataset_folder
from cardiokit.recipes.front_ends.table import Column, encode
from training.tables import print_table

FILL = SimpleImputer(strategy="median", keep_empty_features=True)
PEERS = {
    "logistic": make_pipeline(FILL, StandardScaler(), LogisticRegression(max_iter=1000)),
    "forest": make_pipeline(FILL, RandomForestClassifier(random_state=0, n_jobs=-1)),
    "LightGBM": LGBMClassifier(verbose=-1),
    "CatBoost": CatBoostClassifier(verbose=0, allow_writing_files=False),
}
SITES = ("cleveland", "hungarian", "switzerland", "va")
TABLES = {
    **{site: (dataset_folder("uci-heart") / f"processed.{site}.data", {}) for site in SITES},
    "four sites pooled": ("uci-heart", {}),
    "hospital left out": ("uci-heart", {"protocol": "site"}),
    **{f"heart-{n}": ("kaggle", {"task": f"heart-{n}"}) for n in (303, 918, 920, 1025)},
    **{name: (name, {}) for name in ("statlog", "heart-1190", "framingham", "uci-arrhythmia")},
    "cardio-train": ("cardio-train", {}),
}


def peer_risks(model, X, y, scored):
    risks = np.zeros(len(y))
    for repeat, fold in set(zip(scored.repeat, scored.fold, strict=True)):
        test = (scored.repeat == repeat) & (scored.fold == fold)
        train = (scored.repeat == repeat) & ~test
        risks[test] = clone(model).fit(X[train], y[train]).predict_proba(X[test])[:, 1]
    return risks


def figures(result, y, risks):
    """ROC AUC as the mean over the repeats, or over the sites left out; and the Brier score."""
    part = result.scored.fold if result.protocol == "site" else result.scored.repeat
    auc = np.mean([roc_auc_score(y[part == k], risks[part == k]) for k in np.unique(part)])
    return auc, brier_score_loss(y, risks)


def main():
    cardiokit.evaluate("statlog", budget="quick")  # imports and kernels
    rows, scores = [], []
    for name, (data, options) in TABLES.items():
        result = cardiokit.evaluate(data, budget="quick", **options).results[0]
        features, scored = result.cohort.features, result.scored
        X = encode(tuple(Column.of(c) for _, c in features.items()), features).values[scored.sample]
        y = (scored.truth == 1).astype(int)
        peers = [timed(partial(peer_risks, model, X, y, scored)) for model in PEERS.values()]
        risks = [scored.probabilities[:, 1], *(peer.result for peer in peers)]
        scores.append([figures(result, y, each) for each in risks])
        auc, brier = np.transpose(scores[-1])
        cells = [f"{value:.3f}" for value in (*auc, brier[0], brier[1:].min())]
        seconds = result.seconds, peers[-1].wall_s
        rows.append([name, *cells, *(f"{s:.1f}" for s in seconds)])
    header = ["Table", "auto", *PEERS, "Brier, auto", "Brier, best peer", "auto s", "CatBoost s"]
    print_table(header, rows)
    auc, brier = np.mean(scores, axis=0).T
    print_table(["Mean", "auto", *PEERS], [["ROC AUC", *auc], ["Brier", *brier]])


if __name__ == "__main__":
    main()
