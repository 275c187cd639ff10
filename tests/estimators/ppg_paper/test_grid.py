import numpy as np
import pytest

from cardiokit import estimators
from cardiokit.core.parallel import workers
from cardiokit.estimators.folds import split_parts


@pytest.fixture
def rows():
    """The classes differ in sign, which an envelope loses."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=600)
    X = np.outer(2 * y - 1, np.sin(np.arange(20))) + rng.normal(size=(600, 20))
    X[0] = np.nan
    return X.astype(np.float32), y


def grid(**options):
    return estimators.PairGridClassifier(
        {"hilbert": estimators.HilbertReducer(), "cuckoo": estimators.CuckooReducer(4, 2)},
        {"dfa": estimators.DFAClassifier(), "lda": estimators.BayesianLDAClassifier()},
        **options,
    )


def test_it_predicts_with_the_best_pair_and_offers_every_pair(rows):
    fitted = grid().fit(*rows)
    variants = dict(fitted.predict_variants(rows[0]))
    assert fitted.chosen_ == ("cuckoo", "lda")
    assert len(variants) == 4
    assert variants.keys() == fitted.seconds_.keys()
    np.testing.assert_array_equal(variants[fitted.chosen_], fitted.predict_proba(rows[0]))
    assert np.mean(variants["hilbert", "lda"].argmax(axis=1) == rows[1]) < 0.65


def test_each_reducer_is_fitted_once_on_a_capped_sample(rows, monkeypatch):
    sizes, fit = [], estimators.HilbertReducer.fit
    monkeypatch.setattr(
        estimators.HilbertReducer, "fit", lambda step, X, y: sizes.append(len(X)) or fit(step, X)
    )
    parts = split_parts(*rows, None, 3, 0)
    fitted = grid(max_rows=100).fit(*rows, parts=parts)
    assert sizes == [pytest.approx(100, abs=2)]
    assert list(map(len, fitted.out_of_fold_)) == [len(part.y_valid) for part in parts]


def test_the_number_of_jobs_changes_nothing(rows):
    with workers(1):
        alone = grid().fit(*rows)
    with workers(2):
        assert grid().fit(*rows).scores_ == alone.scores_
