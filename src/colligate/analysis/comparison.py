"""Comparing groups of documents by their constructions."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from colligate.analysis import statistics
from colligate.analysis.features import Features
from colligate.base.arrays import Ints
from colligate.base.errors import InputError, check_choice
from colligate.base.progress import log, several
from colligate.base.tables import Table, table
from colligate.corpus.formats.rows import name_key
from colligate.corpus.joining import unique_names

_MOST_GROUPS, _MOST_DISTANT, _CELLS_AT_ONCE, _FOLDS = 200, 5000, 1 << 22, 10
_METHOD = (
    "a group against all others; N is tokens with punctuation; overlapping constructs count; log ratio is "
    "base 2, with 0.5 for a zero; G2 has natural logs, and it and BIC have four cells unless named; p is "
    "two-sided Mann-Whitney on documents' rates; q is Benjamini-Hochberg over {:,} tests; DP is over the "
    "group's documents"
)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Documents without a group are disputed: they are placed, and take no part in any fitting."""

    features: Features
    """Raw counts, without empty rows."""
    groups: Any
    """For each row, its value as a string."""
    constructions: Sequence[str]
    seed: int

    @classmethod
    def of(
        cls, features: Features, values: Sequence[object], constructions: Sequence[str], seed: int
    ) -> "Comparison":
        """`values` are the documents'."""
        from pandas import isna

        kept = np.flatnonzero(features.rows["tokens"].to_numpy())
        labels = np.array(["" if isna(value) is True else str(value).strip() for value in values], object)
        groups = labels[features.documents[kept]]
        if not 2 <= len(set(groups) - {""}) <= _MOST_GROUPS:
            found = several(len(set(groups) - {""}), "group")
            raise InputError(
                f"the documents with text fall into {found}; choose a column with 2 to {_MOST_GROUPS}."
            )
        if empty := len(features.documents) - len(kept):
            log.info("Left out %s without text.", several(empty, "document"))
        if disputed := len(set(features.documents[kept][groups == ""])):
            log.info(
                "%s without a group: placed, but not tested or learned from.", several(disputed, "document")
            )
        rows = features.rows.iloc[kept].reset_index(drop=True)
        return cls(
            Features(features.matrix[kept], features.ids, rows, features.documents[kept]),
            groups,
            constructions,
            seed,
        )

    def keys(self) -> Table:
        """For each group, the constructions that it has more of than the others do; the surest come first."""
        from pandas import concat
        from scipy.sparse import coo_array

        known = np.flatnonzero(self.groups != "")
        _, firsts, documents = np.unique(
            self.features.documents[known], return_index=True, return_inverse=True
        )
        # The samples of one document are not independent, so tests are on whole documents.
        counts = (
            coo_array(
                (np.ones(len(known), np.int64), (documents, known)), shape=(len(firsts), len(self.groups))
            )
            @ self.features.matrix
        ).tocsc()
        sizes, groups = (
            np.bincount(documents, self.features.rows["tokens"].to_numpy()[known]).astype(np.int64),
            self.groups[known][firsts],
        )
        used, names = np.flatnonzero(np.diff(counts.indptr)), sorted(set(groups))
        parts = [
            self._keys(counts[:, used], used, sizes, groups == name).assign(group=name) for name in names
        ]
        tests = np.concatenate(
            [part["p"] for part in parts[: 1 if len(names) == 2 else None]]
        )  # two mirror each other
        rows = concat(parts, ignore_index=True)
        rows = rows.assign(
            q=np.resize(statistics.corrected(tests), len(rows)), method=_METHOD.format(len(tests))
        )
        rows = rows[rows["log_ratio"] > 0].sort_values(
            ["q", "g2", "id"], ascending=[True, False, True], ignore_index=True
        )
        return rows[["group", *rows.columns.drop("group")]]

    def _keys(self, counts: Any, used: Ints, sizes: Ints, inside: Any) -> Table:
        f1, f2, n1, n2 = (
            counts[inside].sum(axis=0),
            counts[~inside].sum(axis=0),
            sizes[inside].sum(),
            sizes[~inside].sum(),
        )
        step, tested = max(_CELLS_AT_ONCE // len(sizes), 1), [np.zeros((2, 0))]
        for first in range(0, len(used), step):
            rates = counts[:, first : first + step].toarray() / sizes[:, None]
            tested.append(np.array(statistics.mann_whitney(rates[inside], rates[~inside])))
        return table(
            {
                **self._named(used),
                "count": f1,
                "count_others": f2,
                "tokens": n1,
                "tokens_others": n2,
                **statistics.keyness(f1, f2, n1, n2),
                "documents": (counts[inside] > 0).sum(axis=0),
                **dict(
                    zip(
                        ("dp", "dp_normalised"),
                        statistics.dispersion(counts[inside], sizes[inside]),
                        strict=True,
                    )
                ),
                **dict(zip(("u", "p"), np.concatenate(tested, axis=1), strict=True)),
            }
        )

    def distances(self, delta: str = "burrows", commonest: int = 500) -> Table:
        """Delta between all rows, over the commonest constructions of those that have a group."""
        check_choice("delta", delta, ("burrows", "cosine"))
        if len(self.groups) > _MOST_DISTANT:
            raise InputError(
                f"distances take at most {_MOST_DISTANT:,} rows; give fewer documents, or longer samples."
            )
        rates = self.features.relative().matrix[:, self._commonest(commonest)].toarray()
        found, constant = statistics.delta(rates, self.groups != "", delta)
        log.info(
            "%s Delta on %d constructions, with the sample deviation; %d did not vary.",
            delta.capitalize(),
            rates.shape[1] - constant,
            constant,
        )
        names = unique_names(["doc", "group", *self.names])
        return table(dict(zip(names, [self.names, self.groups, *found], strict=True)))

    def predictions(self, commonest: int = 2000) -> Table:
        """Each row's group according to a classifier that saw nothing of its document."""
        from sklearn.model_selection import StratifiedGroupKFold

        from colligate.analysis.classifier import classifier

        rates, documents, known = self.features.relative().matrix, self.features.documents, self._learnable
        most = np.unique(self.groups[known], return_counts=True)[1].max()
        folds = StratifiedGroupKFold(
            min(_FOLDS, most, len(set(documents[known]))), shuffle=True, random_state=self.seed
        )
        with warnings.catch_warnings(
            action="ignore", category=UserWarning
        ):  # that some group is missing from some fold
            splits = [
                (known[train], known[test])
                for train, test in folds.split(known, self.groups[known], documents[known])
            ]
        predicted = np.full(len(self.groups), "", object)
        for train, test in [*splits, (known, np.setdiff1d(np.arange(len(predicted)), known))]:
            if len(test):
                predicted[test] = (
                    classifier(commonest, self.seed)
                    .fit(rates[train], self.groups[train])
                    .predict(rates[test])
                )
        largest = most / len(known)
        log.info(
            "Accuracy %.1f%% in %d folds that hold out whole documents; the largest group is %.1f%%.",
            100 * np.mean(predicted[known] == self.groups[known]),
            len(splits),
            100 * largest,
        )
        return table(
            {
                "doc": self.names,
                "group": self.groups,
                "predicted": predicted,
                "tested": np.isin(np.arange(len(predicted)), known),
            }
        )

    def signatures(self, commonest: int = 2000, count: int = 20) -> Table:
        """For each group, the constructions with the greatest weights in the classifier."""
        from pandas import concat

        from colligate.analysis.classifier import classifier

        known = self._learnable
        fitted = classifier(commonest, self.seed).fit(
            self.features.relative().matrix[known], self.groups[known]
        )
        columns, weights = fitted[0].columns_, fitted[-1].coef_
        parts = []
        for name, row in zip(
            fitted.classes_, weights if len(weights) > 1 else [-weights[0], weights[0]], strict=True
        ):
            best = np.argsort(-row, kind="stable")[: min(count, np.count_nonzero(row > 0))]
            parts.append(
                table({"group": [name] * len(best), **self._named(columns[best]), "weight": row[best]})
            )
        return concat(parts, ignore_index=True)

    @cached_property
    def names(self) -> list[str]:
        rows = self.features.rows
        samples = rows["sample"] if rows.columns[1] == "sample" else [None] * len(rows)
        return [
            doc if sample is None else f"{doc} ({sample})"
            for doc, sample in zip(rows["doc"], samples, strict=True)
        ]

    @cached_property
    def _learnable(self) -> Ints:
        """The rows of groups that have a document to learn from while another is held out."""
        documents = self.features.documents
        names = [name for name in set(self.groups) - {""} if len(set(documents[self.groups == name])) > 1]
        if len(names) < 2:
            raise InputError("a classifier needs two groups with two documents each; choose another column.")
        if lone := set(self.groups) - {"", *names}:
            log.info("The classifier leaves out %s with one document.", several(len(lone), "group"))
        return np.flatnonzero(np.isin(self.groups, names))

    def _commonest(self, count: int) -> Ints:
        return np.argsort(-self.features.matrix[self.groups != ""].sum(axis=0), kind="stable")[:count]

    def _named(self, columns: Ints) -> dict[str, list[str]]:
        return {
            "id": [self.features.ids[n] for n in columns.tolist()],
            "construction": [self.constructions[n] for n in columns.tolist()],
        }


def group_values(metadata: Sequence[Mapping[str, object]], by: str) -> list[object]:
    """The column's name may be in any letter case."""
    names = list(dict.fromkeys(name for row in metadata for name in row))
    found = [by] if by in names else [name for name in names if name_key(name) == name_key(by)]
    if not found:
        remedy = f"use one of {', '.join(map(str, names))}" if names else "give it columns, or a metadata.csv"
        raise InputError(f"the corpus has no metadata called {by!r}; {remedy}.")
    return [next((row[name] for name in found if name in row), None) for row in metadata]
