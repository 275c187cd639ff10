"""The support vector machine."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from sklearn.utils import gen_batches

from cardiokit.core.arrays import Floats
from cardiokit.estimators.base import Classifier
from cardiokit.estimators.classifiers.linear import class_probabilities
from cardiokit.estimators.sampling import stratified_sample


class SVMClassifier(Classifier):
    """RBF machines, each class against the rest; probabilities are a softmax of their margins.

    Fitting is quadratic in the rows, so a stratified sample of `max_rows` is used.
    """

    stored = ("support_vectors_", "dual_coef_", "intercept_", "gamma_")
    holds_rows = True

    def __init__(self, C: float = 1.0, max_rows: int = 8_000, random_state: int | None = 0) -> None:
        self.C = C
        self.max_rows = max_rows
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, codes = self._labelled_rows(X, y)
        kept = stratified_sample(codes, self.max_rows, np.random.default_rng(self.random_state))
        X, codes = X[kept], codes[kept]
        self.gamma_ = 1 / (X.shape[1] * (float(X.var()) or 1.0))
        targets = [1] if len(self.classes_) == 2 else range(len(self.classes_))
        machines = [SVC(C=self.C, gamma=self.gamma_).fit(X, codes == k) for k in targets]
        dual = np.zeros((len(X), len(machines)))
        for k, machine in enumerate(machines):
            dual[machine.support_, k] = machine.dual_coef_[0]
        support = dual.any(axis=1)
        self.support_vectors_, self.dual_coef_ = X[support], dual[support]
        self.intercept_ = np.concatenate([machine.intercept_ for machine in machines])
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        X = self._new_rows(X)
        margins = [
            rbf_kernel(X[block], self.support_vectors_, self.gamma_) @ self.dual_coef_
            for block in gen_batches(len(X), 1_000)
        ]
        return class_probabilities(np.vstack(margins) + self.intercept_)
