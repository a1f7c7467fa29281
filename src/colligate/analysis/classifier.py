"""The classifier of groups: a linear support vector machine on scaled rates."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

_MOST_DENSE_CELLS = 50_000_000


class Commonest(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The columns with the greatest sums, as z-scores. Many rows stay sparse, and are not centred."""

    def __init__(self, count: int) -> None:
        self.count = count

    def fit(self, rates: Any, groups: object = None) -> Self:
        self.columns_ = np.argsort(-np.asarray(rates.sum(axis=0)).ravel(), kind="stable")[: self.count]
        self.scaler_ = StandardScaler(with_mean=rates.shape[0] * len(self.columns_) <= _MOST_DENSE_CELLS)
        self.scaler_.fit(self._chosen(rates))
        return self

    def transform(self, rates: Any) -> Any:
        return self.scaler_.transform(self._chosen(rates))

    def _chosen(self, rates: Any) -> Any:
        return rates[:, self.columns_].toarray() if self.scaler_.with_mean else rates[:, self.columns_]


def classifier(commonest: int, seed: int) -> Any:
    """Choosing and scaling the columns are part of it, so that they see no held-out row."""
    return make_pipeline(
        Commonest(commonest), LinearSVC(C=0.01, class_weight="balanced", max_iter=10_000, random_state=seed)
    )
