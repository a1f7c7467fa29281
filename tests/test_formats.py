"""Tables, JSON Lines, workbooks and XML, as people save them."""

import datetime
import io
import json
import tarfile
import zipfile

import openpyxl
import pytest
from test_reading import saved, sentences

import colligate
from colligate import InputError

TEXTS = ['He said "wait", and left; we did not.', "", "NA", "One line\nand another."]
REGIONS = ["NA", "001", "a,b", ""]
CSV = 'text,region\n"He said ""wait"", and left; we did not.",NA\n,001\nNA,"a,b"\n"One line\nand another.",\n'
SEMICOLONS = (
    'text;region\n"He said ""wait"", and left; we did not.";NA\n;001\nNA;a,b\n"One line\nand another.";\n'
)
TABS = 'text\tregion\nHe said "wait", and left; we did not.\tNA\n\t001\nNA\ta,b\n"One line\nand another."\t\n'
JSONL = "".join(json.dumps({"Text": t, "region": r}) + "\n" for t, r in zip(TEXTS, REGIONS, strict=True))
XML = (
    "<all>"
    + "".join(f"<row><region>{r}</region><text>{t}</text></row>" for t, r in zip(TEXTS, REGIONS, strict=True))
    + "</all>"
)


def workbook(*sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.rows for cell in row if cell.value in (1, 0.25)):
            cell.number_format = "000" if cell.value == 1 else "0.0%"
        sheet.cell(50, 9).number_format = "0"
    book.save(stream)
    return stream.getvalue()


def short(value):
    return value if isinstance(value, str) and len(value) < 14 else ""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.CSV", "\ufeff" + SEMICOLONS.replace("text", "TEXT ").replace("\n", "\r\n")),
        ("a.csv", "sep=;\n" + SEMICOLONS.replace("\n", "\r").rstrip()),
        ("a.csv", 'Interviews, "spring" round;\n\nText\n' + CSV + "\n\n"),
        ("a.csv", CSV.replace("NA,", "text,region\nNA,", 1)),
        ("a.csv", CSV.replace("text,region", '"text","region"').replace(",001", ",001,,")),
        ("a.csv", CSV.replace(",NA", ", NA ").replace(',"a', ', "a').replace("region", " region,")),
        ("a.csv", TABS),
        ("a.tsv", TABS),
        ("a.tsv", CSV),
        ("a.jsonl", JSONL + "\n"),
        ("a.ndjson", JSONL.replace("\n", "\r\n\ufeff").replace('""', "null", 1)),
        ("a.xml", XML),
        (
            "a.xlsx",
            workbook(
                [["Notes"]],
                [["A title"], [], ["Text", "region"], *zip(TEXTS, ["NA", 1, "a,b", None], strict=True)],
            ),
        ),
    ],
    ids=short,
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, name, content):
    corpus = colligate.read(saved(tmp_path, name, content))
    assert list(corpus.sentences()) == sentences(TEXTS)
    assert corpus.metadata == [{"region": region} for region in REGIONS]
    assert [document.rpartition(":")[2] for document in corpus.documents] == ["1", "2", "3", "4"]


def test_stray_quotes_in_tsv_merge_no_rows(tmp_path):
    rows = ['"Not today," she said.', '"Wait for me', "Nobody did.", 'It is 12"', '"Go']
    path = saved(tmp_path, "a.tsv", "id\ttext\n" + "".join(f"{n}\t{row}\n" for n, row in enumerate(rows)))
    assert sentences(path) == sentences(rows)


def test_one_column_needs_no_quotes_around_commas(tmp_path):
    path = saved(tmp_path, "a.csv", 'text\nWell, well; so.\n"Yes, too"\n"No," he said\ntext\n')
    assert sentences(path) == sentences(["Well, well; so.", "Yes, too", '"No," he said', "text"])


def test_a_workbooks_cells_are_as_shown(tmp_path):
    row = ["=SUM(B2:B4)", 1, 0.25, 3.5, 1990, True, datetime.date(2020, 1, 2)]
    corpus = colligate.read(saved(tmp_path, "a.xlsx", workbook([["text", *"abcde"], row])))
    assert "".join(corpus.words(0, 99)) == "=SUM(B2:B4)"
    assert corpus.metadata == [
        {"a": "001", "b": "25.0%", "c": "3.5", "d": "1990", "e": "TRUE", "column 7": "2020-01-02"}
    ]


TEI = """<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE TEI SYSTEM "tei.dtd">
<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="n1"><teiHeader><fileDesc>
  <titleStmt><title>The
    Ferry</title><author>Anon.</author></titleStmt><sourceDesc><date when="1850"/></sourceDesc>
</fileDesc></teiHeader><text><body><head>One</head>
  <p>The <hi>caf</hi>é<note>A note</note> was <choice><sic>shutt</sic><corr>shut</corr></choice><pb/>
     <fw>12</fw>at mid-
     <lb break="no"/>day&nbsp;<del>then</del></p><lg><l>Row on</l><l>and on</l></lg>
  <s><w>It</w><w>rained</w><pc>.</pc></s></body></text></TEI>"""


def test_tei(tmp_path):
    corpus = colligate.read(saved(tmp_path, "a.xml", TEI.encode("latin-1")))
    expected = ["One", "The café was shut at midday", "A note", "Row on and on", "It rained ."]
    assert [" ".join(sentence) for sentence in corpus.sentences()] == expected
    assert corpus.metadata == [{"id": "n1", "title": "The Ferry", "author": "Anon.", "date": "1850"}]
    body = TEI[TEI.index("<TEI ") :].replace("&nbsp;", "")
    several = colligate.read(
        saved(tmp_path, "b.xml", f"<teiCorpus><teiHeader>No</teiHeader>{body * 2}</teiCorpus>")
    )
    assert list(several.sentences()) == list(corpus.sentences()) * 2
    assert several.metadata == corpus.metadata * 2


def test_other_xml_is_one_document(tmp_path):
    path = saved(
        tmp_path, "a.xml", "<story><title>One</title><part>It <x>rain</x>ed</part><part>So</part></story>"
    )
    assert sentences(path) == [["One"], ["It", "rained"], ["So"]]
    assert len(colligate.read(path, text_column="part").documents) == 2


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,answer\n1,Yes", "set --text-column to one of id, answer"),
        ("a.csv", "text,text\na,b", "2 columns are called"),
        ("a.csv", 'id,text\n1,a\n2,"Wait\n3,b\n4,"c"', "line 3: a quote opens"),
        ("a.csv", 'text\na\n"Wait\nb', "line 3: a quote opens"),
        ("a.csv", "id,text\n1,a\n2,Well, so", "line 3: 3 cells under 2"),
        ("a.csv", "id,text\n1,Cut\nin two", "line 3: 1 cell under 2"),
        ("a.csv", "id;price\n1;2,5,0", "one of id, price"),
        ("a.jsonl", '{"text": "a"}\n\n{"text": "b', "line 3: this is not JSON"),
        ("a.jsonl", '{"text": "a"}\n{"body": "b"}', "line 2: no column"),
        ("a.jsonl", '["a"]', "line 1: this is not a JSON object"),
        ("a.jsonl", '{"text": ["a"]}', "line 1: text holds a list"),
        ("a.jsonl", '{"text": "a", "by": "\\ud83d"}', "line 1.*lone surrogate"),
        ("a.jsonl", "[" * 100_000, "line 1.*nested too deeply"),
        ("a.xlsx", "text\na", "cannot be read as a workbook"),
        ("a.xlsx", workbook([["id", "answer"]]), "--text-column to one of id, answer"),
        ("a.xml", "<a>\n<b></a>", "line 2: this is not well-formed"),
        ("a.xml", "<a>" * 999, "more than 200 deep"),
        ("a.xml", f'<!DOCTYPE a [<!ENTITY e0 "ha ">{LAUGHS}]><a>&e9;</a>', "amplification"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt">]><a>&e;</a>', "undefined entity"),
    ],
    ids=short,
)
def test_faults_name_the_file_and_the_place(tmp_path, name, content, message):
    saved(tmp_path, "secret.txt", "Hidden.")
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        sentences(saved(tmp_path, name, content))


def test_metadata_describes_the_files_beside_it(tmp_path, caplog):
    files = {
        "a.txt": "One.",
        "B.TXT": "Two.",
        "c.txt": "",
        "later/a.txt": "Three.",
        "metadata.csv": "A title\nRegion;File\nNA;a.txt\n001;b\nS;later\\a.txt\nW;gone.txt\n",
    }
    with (
        zipfile.ZipFile(tmp_path / "all.zip", "w") as archive,
        tarfile.open(tmp_path / "all.tgz", "w:gz") as tar,
    ):
        for name, text in files.items():
            archive.write(path := saved(tmp_path / "all", name, text), name)
            tar.add(path, name)
    for texts in (
        tmp_path / "all",
        tmp_path / "all.zip",
        tmp_path / "all.tgz",
        sorted(tmp_path.glob("all/*")),
    ):
        caplog.clear()
        rows = colligate.documents(texts)
        assert rows["Region"].fillna("none").tolist() == ["001", "NA", "none", "S"]
        assert rows["tokens"].tolist() == [2, 2, 0, 2]
        assert "no row for 1 file, such as c.txt" in caplog.text
    saved(tmp_path / "all", "metadata.csv", "file,region\na.txt,Süd".encode("cp1252"))
    with pytest.raises(InputError, match=r"metadata\.csv, line 2.*save it in utf-8"):
        colligate.read(tmp_path / "all/a.txt")
    saved(tmp_path / "all", "metadata.csv", "file,region\na.txt,N\na.txt,S")
    with pytest.raises(InputError, match="two rows describe"):
        colligate.read(tmp_path / "all")


def test_a_folders_other_tables_and_saved_matches_are_not_text(cli, model_folder, tmp_path):
    saved(tmp_path, "a.txt", "The dog saw a gull.")
    saved(tmp_path, "sums.csv", "a,b\n1,2")
    for name in ("found.csv", "found.jsonl"):
        assert cli("match", model_folder, tmp_path, "-o", tmp_path / name).status == 0
    result = cli("tokens", tmp_path)
    assert result.out.count("\n") == 1
    assert "Read 1 file: 1 document, 1 sentence, 6 tokens" in result.err
    assert "Skipped 3 files without text" in result.err
    assert "part of the input" in cli("match", model_folder, tmp_path, "-o", tmp_path / "sums.csv").err


def test_standard_input_takes_any_format(cli):
    result = cli("documents", "-", "--read-as", "csv", "--format", "csv", stdin=CSV)
    assert result.out.splitlines()[:3] == [
        "doc,sentences,tokens,region",
        "stdin:1,1,13,NA",
        "stdin:2,0,0,001",
    ]
    assert "4 documents (1 empty)" in result.err
    assert "--read-as" in cli("tokens", "-", "--text-column", "answer", stdin=CSV).err
