"""Author attribution by constructions and by words, for docs/studies.md.

python benchmarks/studies.py DATA -o FOLDER

DATA holds raw/eltec-en.tar.xz. FOLDER gets its files and a model.
"""

import argparse
import tarfile
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array, hstack
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer
from timing import row

import colligate
from colligate.analysis.classifier import Commonest, classifier

SAMPLE = 2000


def authors(novels: Path, folder: Path) -> None:
    """The grammar is learned from the authors who have one book, and the others' books are attributed."""
    books = colligate.documents(novels, paragraphs=True)
    several = books.duplicated("author", keep=False)
    if not (folder / "model/model.json").exists():
        colligate.learn(list(books["doc"][~several]), paragraphs=True, output=folder / "model")
    corpus = colligate.read(list(books["doc"][several]), paragraphs=True)
    features = colligate.load(folder / "model").feature_matrix(corpus, sample=SAMPLE, relative=True)
    starts = corpus.sentence_offsets[corpus.document_offsets][features.documents] + SAMPLE * (
        features.rows["sample"].to_numpy() - 1
    )
    positions = starts[:, None] + np.arange(SAMPLE)
    rows, _ = np.nonzero(is_word := ~corpus.punctuation[positions])
    words = coo_array((np.full(len(rows), 1 / SAMPLE), (rows, corpus.folded[1][positions][is_word]))).tocsr()

    both, n = hstack([features.matrix, words], "csr"), len(features.ids)
    kinds = {"constructions": (slice(n), 2000), "words": (slice(n, None), 500)}
    truth, documents = features.rows["author"].to_numpy(), features.documents
    row("Authors, books and samples", f"{len(set(truth))}, {len(corpus.documents)}, {len(truth):,}")
    for chosen in (["constructions"], ["words"], list(kinds)):
        columns = (
            make_pipeline(FunctionTransformer(lambda x, span=kinds[k][0]: x[:, span]), Commonest(kinds[k][1]))
            for k in chosen
        )
        pipeline = make_pipeline(make_union(*columns), classifier(0, 1)[-1])
        right = (
            cross_val_predict(pipeline, both, truth, groups=documents, cv=LeaveOneGroupOut(), n_jobs=-1)
            == truth
        )
        won = sum(right[documents == book].mean() > 0.5 for book in set(documents))
        name = " and ".join(f"the {kinds[kind][1]:,} commonest {kind}" for kind in chosen)
        row(f"Attribution by {name}", f"{right.mean():.1%} of samples; most of them in {won} books")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("data", type=Path)
    options.add_argument("-o", "--output", type=Path, required=True)
    chosen = options.parse_args()
    with tarfile.open(chosen.data / "raw/eltec-en.tar.xz") as archive:
        archive.extractall(chosen.output, filter="data")
    print("| Measure | Figure |\n|---|---|")
    authors(chosen.output / "eltec-en", chosen.output)


if __name__ == "__main__":
    main()
