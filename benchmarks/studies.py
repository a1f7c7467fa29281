"""The speed of searching, and author attribution. Run it on an otherwise idle machine.

python benchmarks/studies.py DATA -o FOLDER [--only search authors]

DATA holds raw/eltec-en.tar.xz. FOLDER gets its files, an index and a model.
"""

import argparse
import tarfile
from pathlib import Path

import numpy as np
from run import command, median_seconds, report
from scipy.sparse import coo_array, hstack
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer

import colligate
from colligate.analysis.classifier import Commonest, classifier

QUERIES = ("'hand'", "'the'", "'gave' *{0,3} 'a' noun=*", "'as' * 'as'", "'*ing' 'of' *")
SAMPLE = 2000


def search(novels: Path, folder: Path) -> None:
    import spacy
    from nltk import ConcordanceIndex
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
    from spacy.matcher import Matcher

    command("index", novels, "--paragraphs", "-o", index := folder / "index")
    colligate.search("'hand'", index)  # start-up: imports and kernels
    for query in QUERIES:
        seconds = median_seconds(lambda query=query: colligate.search(query, index))
        report(
            f"`{query}` in the index, all {len(colligate.search(query, index)):,} lines", f"{seconds:.2f} s"
        )
    report(
        "`colligate search`, with its start-up",
        f"{median_seconds(lambda: command('search', QUERIES[2], index)):.2f} s",
    )

    def lines() -> list[str]:
        return [
            line for path in sorted(novels.glob("*.txt")) for line in path.read_text("utf-8").splitlines()
        ]

    def with_nltk() -> int:
        sentences, words = PunktSentenceTokenizer(), NLTKWordTokenizer()
        tokens = [token for line in lines() for s in sentences.tokenize(line) for token in words.tokenize(s)]
        return len(ConcordanceIndex(tokens, str.lower).find_concordance("hand"))

    blank = spacy.blank("en")
    matcher = Matcher(blank.vocab)
    matcher.add("hand", [[{"LOWER": "hand"}]])
    peers = {
        "colligate": lambda: len(colligate.search("'hand'", novels, paragraphs=True)),
        "spaCy's Matcher": lambda: sum(len(matcher(doc)) for doc in blank.tokenizer.pipe(lines())),
        "NLTK's concordance": with_nltk,
    }
    for name, find in peers.items():
        hits: list[int] = []
        seconds = median_seconds(
            lambda find=find, hits=hits: hits.append(find()), 3 if name == "colligate" else 1
        )
        report(f"From the files to the hits of `hand`: {name}", f"{seconds:.1f} s, {hits[0]:,} hits")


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
    report("Authors, books and samples", f"{len(set(truth))}, {len(corpus.documents)}, {len(truth):,}")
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
        report(f"Attribution by {name}", f"{right.mean():.1%} of samples; most of them in {won} books")


def main() -> None:
    parts = {"search": search, "authors": authors}
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("data", type=Path)
    options.add_argument("-o", "--output", type=Path, required=True)
    options.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    chosen = options.parse_args()
    with tarfile.open(chosen.data / "raw/eltec-en.tar.xz") as archive:
        archive.extractall(chosen.output, filter="data")
    print("| Measure | Figure |\n|---|---|")
    for name in chosen.only:
        parts[name](chosen.output / "eltec-en", chosen.output)


if __name__ == "__main__":
    main()
