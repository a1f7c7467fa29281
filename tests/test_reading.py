import bz2
import gzip
import io
import lzma
import random
import re
import tarfile
import unicodedata
import zipfile

import pandas as pd
import pytest

import colligate
from colligate import InputError
from colligate.corpus.formats.treebank import read_forests, read_trees
from colligate.corpus.spelling import Speller

CLEAN = "A café menu\n\nThe cook didn't stay. She left at noon!\n"
SENTENCES = [
    ["A", "café", "menu"],
    ["The", "cook", "didn't", "stay", "."],
    ["She", "left", "at", "noon", "!"],
]


def sentences(texts, **options):
    return list(colligate.read(texts, **options).sentences())


def saved(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", CLEAN),
        ("README", CLEAN),
        ("A.TXT", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.txt", CLEAN.replace("\n", "\r")),
        ("a.txt", unicodedata.normalize("NFD", CLEAN)),
        ("a.txt", "A café\n menu\n \t\nThe cook\ndidn't stay.\nShe left\nat noon!"),
        ("a.txt", CLEAN.replace(" ", "\xa0").replace("cook", "co\xadok").replace("!", "\u202f!\x1a")),
        ("a.txt", CLEAN.replace("cook", "\x1b[1;32mcook\x1b[0m")),
        ("a.txt.gz", gzip.compress(CLEAN.encode())),
        ("a.TXT.XZ", lzma.compress(CLEAN.encode())),
        ("a.txt.bz2", bz2.compress(CLEAN.encode())),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, name, content):
    assert sentences(saved(tmp_path, name, content)) == SENTENCES


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(tmp_path, encoding):
    path = saved(tmp_path, "a.txt", CLEAN.encode(encoding))
    with pytest.raises(InputError, match=r"a\.txt, line 1.*--encoding"):
        sentences(path)
    assert sentences(path, encoding=encoding) == SENTENCES


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["Go now ( twice .", "Stop it here ."]),
        ({"paragraphs": True}, ["Go now ( twice .", "Stop", "it here ."]),
        ({"lines": True}, ["Go now ( twice . Stop", "it here ."]),
        ({"tokenized": True}, ["Go now(twice. Stop", "it here."]),
    ],
)
def test_layouts(options, expected):
    assert [" ".join(s) for s in sentences("Go now(twice. Stop\nit here.\n\n", **options)] == expected


@pytest.mark.parametrize(
    ("text", "lengths"),
    [
        ("Mr. J. Smith met the U.S. Navy. So did I. Good.", [11, 4, 2]),
        ("Ask Dr.\n\nNobody knows.", [3, 3]),
        ("Il part.\n— Bonjour.\n« Non », dit-il.", [3, 3, 8]),
        ("It was long\n— and dull.", [7]),
    ],
)
def test_sentence_ends(text, lengths):
    assert [len(sentence) for sentence in sentences(text)] == lengths


@pytest.mark.parametrize("seed", range(20))
def test_offsets_point_at_the_tokens_and_nothing_is_lost(seed):
    rng = random.Random(seed)
    pieces = ["word", "Él", "🎉", "𠮷", "渡船", " ", "  ", "\n", "\n\n", ". ", "(", "-", "3.5", "’"]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(40))) + " " for _ in range(4)]
    corpus = colligate.read(texts)
    offsets = corpus.sentence_offsets[corpus.document_offsets]
    for text, first, last in zip(texts, offsets, offsets[1:], strict=False):
        cut = [
            text[i:j]
            for i, j in zip(corpus.char_starts[first:last], corpus.char_ends[first:last], strict=True)
        ]
        assert cut == corpus.words(first, last)
        assert "".join(cut) == "".join(text.split())
    starts, ends = corpus.sentence_offsets[:-1], corpus.sentence_offsets[1:]
    places = zip(
        corpus.sentence_documents(), corpus.char_starts[starts], corpus.char_ends[ends - 1], strict=True
    )
    assert Speller(corpus).spans(starts, ends) == [" ".join(texts[int(d)][i:j].split()) for d, i, j in places]


def test_folders_and_archives_are_read_in_name_order_without_hidden_files(tmp_path, caplog):
    files = {
        "b.txt": "Two.",
        "a/z.txt": "One.",
        "c.txt": "",
        ".x.txt": "No.",
        "__MACOSX/b.txt": "No.",
        "d.pdf": "No.",
    }
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, text in files.items():
            archive.write(saved(tmp_path / "all", name, text), name)
    with tarfile.open(tmp_path / "all.tar.xz", "w:xz") as tar:
        tar.add(tmp_path / "all", ".")
    (tmp_path / "all/a/loop").symlink_to(tmp_path / "all")
    for name in ("all", "all.zip", "all.tar.xz"):
        caplog.clear()
        corpus = colligate.read(tmp_path / name)
        assert list(corpus.sentences()) == [["One", "."], ["Two", "."]]
        assert corpus.documents == [f"{tmp_path}/{name}/{file}" for file in ("a/z.txt", "b.txt", "c.txt")]
        assert "d.pdf" in caplog.text


def conllu(*rows):
    return "\n".join("\t".join([*row.split("|"), *"______"]) if "|" in row else row for row in rows)


def test_conllu(tmp_path):
    text = conllu(
        *("# newdoc id = a", "1-2|al|_|_", "1|a|a|ADP", "2|el|el|DET", "2.1|va|ir|VERB", "", ""),
        *("1|10 000|10 000|NUM", "1|#|#|SYM", "", "# newdoc id = a", "1|_|_|X"),
    )
    corpus = colligate.read(saved(tmp_path, "a.conllu", text))
    assert list(corpus.sentences()) == [["a", "el"], ["10 000"], ["#"], ["_"]]
    assert corpus.sentence_documents() == ["a", "a", "a", "a#2"]
    tags, ids = corpus.layers["tag"]
    assert [tags[i] for i in ids] == ["ADP", "DET", "NUM", "SYM", "X"]


def test_brackets():
    text = (
        "( (S (NP-SBJ (-NONE- *))\n  (VP (V cost) (NP (CD 0) (-NONE- 0)) (-LRB- -LRB-))) (. .))\n\n(UH Yes)"
    )
    (line, first), (next_line, second) = read_trees(text, "a.mrg")
    assert (line, next_line) == ("a.mrg, line 1", "a.mrg, line 4")
    assert first.words == ["cost", "0", "(", "."]
    assert str(first) == "( (S (VP (V cost) (NP (CD 0)) (-LRB- -LRB-))) (. .))"
    assert str(second) == "(UH Yes)"


def test_brackets_read_the_same_wherever_the_blocks_end():
    text = "(S (NP (-NONE- *) (D a) dog)\n(V ran))\n(X (-NONE- *))\n\n( (UH Yes) )(N n)"
    whole = list(read_trees(text, "a"))
    assert [place[-1] for place, _ in whole] == ["1", "5", "5"]
    for size in range(1, 12):
        forests = read_forests(re.findall(f"(?s).{{1,{size}}}", text), "a")
        assert [pair for f in forests for pair in zip(f.places, f.trees(), strict=True)] == whole


def test_a_very_deep_tree_is_read_and_written():
    text = "(X (T a) " * 5000 + "(T b)" + ")" * 5000
    assert [str(tree) for _, tree in read_trees(text, "deep")] == [text]


def broken_tar():
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as tar:
        member = tarfile.TarInfo("a.txt")
        member.size = 2000
        tar.addfile(member, io.BytesIO(b"a " * 1000))
    return stream.getvalue()[:1000]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.mrg", "(S (T a))\n(S (T b)\n(S (T c))", "line 2: the tree that opens here never closes"),
        ("a.mrg", "(S (T a))\n\n(S (T b)))", "line 3: a closing bracket"),
        ("a.mrg", "(S (T a))\nplain text", "line 2: 'plain' is outside"),
        ("a.conllu", conllu("1|a|a|X", "2 b b X _ _ _ _ _ _"), "line 2: CoNLL-U has 10 columns"),
        ("a.conllu", conllu("one|a|a|X"), "line 1: 'one' is not a word number"),
        ("a.txt", b"one\ntwo\n\xff", "line 3: the bytes are not utf-8"),
        ("a.txt.gz", gzip.compress(CLEAN.encode())[:-9], "cannot be unpacked"),
        ("a.txt.xz", "plain", "cannot be unpacked"),
        ("a.txt.bz2", "plain", "cannot be unpacked"),
        ("a.zip", "plain", "cannot be unpacked"),
        ("a.tar", broken_tar(), "cannot be unpacked"),
        ("a.docx", "PK", "not among the formats"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_faults_name_the_file_and_the_place(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        sentences(saved(tmp_path, name, content))


@pytest.mark.parametrize(
    "path", ["speeches/", "notes.txt", "texts.tar.xz", "./corpus", "data/corpus", ["a.txt"]]
)
def test_a_mistyped_path_is_not_taken_for_text(path):
    with pytest.raises(InputError, match="no such file"):
        colligate.read(path)


def test_strings_token_lists_and_frames(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, "news/a.txt", "From a file.")
    assert (
        sentences("news") == sentences(["news/"]) == sentences(["news/a.txt"]) == [["From", "a", "file", "."]]
    )
    assert sentences(["news", "a.txt", "A text"]) == [["news"], ["a.txt"], ["A", "text"]]
    assert sentences([["New York", "."], ("a(b",)]) == [["New York", "."], ["a(b"]]

    frame = pd.DataFrame({"Text": ["news/a.txt", None, "Hi."], "region": ["NA", "N", "S"]}, index=list("xyz"))
    corpus = colligate.read(frame)
    assert (corpus.documents, corpus.sentence_documents()) == (["x", "y", "z"], ["x", "z"])
    assert corpus.metadata[0] == {"region": "NA"}
    assert sentences(frame["Text"]) == list(corpus.sentences()) == [["news", "/", "a.txt"], ["Hi", "."]]
    with pytest.raises(InputError, match="Text, region"):
        colligate.read(frame, text_column="answer")
    with pytest.raises(InputError, match="sentence 1"):
        colligate.read([["a"], ["b", " "]])
