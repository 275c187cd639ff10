"""Selection and tuning are used only where they help new patients."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from cardiokit.estimators import (
    ConfirmedSelector,
    InformationGainSelector,
    LogisticClassifier,
    SwarmFeatureSelector,
    SwarmSearchCV,
)
from cardiokit.estimators.folds import split_parts
from cardiokit.estimators.losses import calibrated_losses
from cardiokit.estimators.search.subset_ridge import SubsetRidge
from cardiokit.swarm.spaces import Subset


def table(n_rows, n_useful, n_noise, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_useful + n_noise)).clip(-3, 3)
    return X, (1.2 * X[:, :n_useful].sum(axis=1) + rng.logistic(size=n_rows) > 0).astype(int)


def selector():
    return ConfirmedSelector([SwarmFeatureSelector(fitness="ridge")], LogisticClassifier())


def test_the_ridge_cost_is_scikit_learns():
    X, y = table(200, 3, 5)
    parts, mask = split_parts(X, y, None, 3, 0), np.arange(8) % 3 != 1
    errors = total = 0
    for X_train, y_train, X_valid, y_valid in parts:
        train, valid = ((x - X_train.mean(0)) / X_train.std(0) for x in (X_train, X_valid))
        predicted = Ridge(30).fit(train[:, mask], y_train).predict(valid[:, mask])
        errors += ((predicted - y_valid) ** 2).sum()
        total += ((y_train.mean() - y_valid) ** 2).sum()
    (cost,) = SubsetRidge(parts, np.arange(2)).costs(mask[None])
    assert cost == pytest.approx(np.log(errors / total) + 2 * mask.sum() / 200)


def test_noise_columns_go_and_the_useful_ones_stay():
    kept = selector().fit(*table(400, 4, 100)).support_
    assert kept[:4].all()
    assert kept[4:].sum() < 15


def test_a_selection_that_loses_signal_is_not_used():
    halving = ConfirmedSelector([InformationGainSelector(0.5)], LogisticClassifier())
    halving.fit(*table(400, 8, 0))
    assert (halving.proposed_.sum(), halving.support_.sum()) == (4, 8)
    assert halving.set_params(estimator=None).fit(*table(400, 8, 0)).support_.sum() == 4


@pytest.mark.parametrize(("given_c", "kept"), [(1.0, True), (1e-7, False)])
def test_a_tuned_value_replaces_the_given_one_only_if_it_wins(given_c, kept):
    options = {"scoring": "calibrated_log_loss", "max_parts": 1, "confirm": True}
    search = SwarmSearchCV(LogisticClassifier(given_c), {"C": (0.3, 30.0, "log")}, **options)
    assert (given_c == search.fit(*table(300, 3, 2)).best_estimator_.C) == kept


def test_overconfidence_and_other_class_shares_cost_little():
    X, y = table(4000, 1, 0)

    def loss(log_odds):
        risk = 1 / (1 + np.exp(-log_odds))
        return calibrated_losses([np.column_stack([1 - risk, risk])], y).mean()

    truth = 1.2 * X[:, 0]
    assert loss(2 * truth) == pytest.approx(loss(truth), abs=0.005)
    assert loss(truth - 1) == pytest.approx(loss(truth), abs=0.01)
    assert loss(0 * truth) > loss(truth) + 0.1


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.floats(0.01, 0.99), st.floats(0.001, 0.999))
def test_a_mirrored_coordinate_changes_sides_and_stays_in_the_cube(chance, value):
    space, bar = Subset(1, chance), 1 - chance
    (moved,) = space.mirrored(np.array([value]), np.array([0]))
    assert 0 <= moved <= 1
    assert (moved - bar) * (value - bar) <= 1e-12
