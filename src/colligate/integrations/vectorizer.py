"""A scikit-learn transformer from texts to counts of constructions."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from colligate.api.commands import learn, load
from colligate.base.errors import InputError
from colligate.model.model import Model


class ConstructionVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Each text gives a sparse row. Without a `model` or its folder, `fit` learns one from its own texts.

    `learning` holds further arguments of `colligate.learn`, and `reading` the options for reading text.
    """

    def __init__(
        self,
        model: Model | str | os.PathLike[str] | None = None,
        *,
        counts: str = "tokens",
        relative: bool = True,
        best: bool = False,
        learning: Mapping[str, Any] | None = None,
        reading: Mapping[str, Any] | None = None,
    ) -> None:
        self.model, self.counts, self.relative, self.best = model, counts, relative, best
        self.learning, self.reading = learning, reading

    def fit(self, X: Iterable[str], y: object = None) -> Self:
        if self.model is None:
            options = {"parser": "none", "effort": "quick", **(self.learning or {}), **(self.reading or {})}
            self.model_ = learn(_documents(X), **options)
        else:
            self.model_ = self.model if isinstance(self.model, Model) else load(self.model)
        return self

    def transform(self, X: Iterable[str]) -> Any:
        check_is_fitted(self)
        options = {
            "counts": self.counts,
            "relative": self.relative,
            "best": self.best,
            **(self.reading or {}),
        }
        return self.model_.feature_matrix(_documents(X), **options).matrix

    def get_feature_names_out(self, input_features: object = None) -> Any:
        check_is_fitted(self)
        return np.array(self.model_.constructions()["id"], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _documents(texts: Iterable[str]) -> Any:
    """In a data frame, where no text is taken for a path."""
    if isinstance(texts, str):
        raise InputError("the texts are one string; give a list of them.")
    return texts if isinstance(texts, pd.DataFrame) else pd.Series(list(texts), dtype=object)
