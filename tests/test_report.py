"""The report, in a real browser."""

import itertools
import os
import shutil
from dataclasses import replace

import pandas as pd
import pytest
import toy
from playwright.sync_api import expect, sync_playwright

import colligate
from colligate.grammar.constructicon import Constructicon, Entry
from colligate.grammar.construction import Construction, Words

HOSTILE = "</script><script>window.ran=1</script><img/src=x/onerror=window.ran=1><!--"
TEXTS = pd.DataFrame(
    {
        "text": [
            "\n".join(f"{HOSTILE} {' '.join(t.words[:-1])} Zanzibar" for t in toy.trees(30, seed))
            for seed in range(4)
        ],
        "place": [HOSTILE, "quay"] * 2,
    },
    index=[f"<b>{n}" for n in range(4)],
)


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ("chromium", "google-chrome"))), None
    )
    if program is None:
        pytest.skip("Chromium is not installed; put it on the PATH, or in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def report(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    colligate.write_report(model, TEXTS, path, title=HOSTILE, tokenized=True)
    return path


@pytest.fixture
def visit(browser):
    pages, troubles = [], []

    def visit(path, width=1300):
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}, offline=True))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda message: troubles.append(message.text))
        page.on(
            "request", lambda request: request.url.startswith(path.as_uri()) or troubles.append(request.url)
        )
        page.goto(path.as_uri())
        return page

    yield visit
    for page in pages:
        page.close()
    assert troubles == []


def test_every_entry_shows_what_match_finds_and_text_stays_text(visit, report, model):
    page, found = visit(report), model.match(TEXTS, tokenized=True)
    assert page.title() == HOSTILE
    seen = ""
    for row in model.constructions().to_dict("records"):
        page.evaluate("id => location.hash = id", row["id"])
        expect(page.locator("#entry code").first).to_have_text(f"@{row['id']}")
        own = found[found["id"] == row["id"]]
        assert page.locator(".figures b").first.inner_text() == str(len(own))
        marked = page.eval_on_selector_all(
            ".example", "all => all.map(p => [...p.querySelectorAll('mark')].map(m => m.textContent))"
        )
        assert len(marked) == min(len(own), 4)
        assert {" | ".join(marks) for marks in marked} <= set(own["fillers"])
        links = set(page.eval_on_selector_all(".links a", "all => all.map(a => a.hash.slice(1))"))
        assert set(row["parents"].split()) <= links
        seen += page.inner_text("#entry")
    assert seen.count(HOSTILE) > 10 and "<b>1" in seen and "PARTS THAT CAN FILL" in seen
    assert page.evaluate("window.ran") is None


def test_searching_sorting_and_the_keyboard(visit, report, model):
    page, listed = visit(report), model.constructions()
    expect(page.locator("#list a")).to_have_count(listed["variant_of"].tolist().count(""))
    page.check("#variants")
    expect(page.locator("#list a")).to_have_count(len(listed))
    page.select_option("#order", "count")
    counts = [int(text) for text in page.locator("#list a > small:nth-child(2)").all_inner_texts()]
    assert counts == sorted(counts, reverse=True)
    page.select_option("#order", "rank")
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#entry code").first).to_have_text(f"@{listed['id'][1]}")
    page.keyboard.press("/")
    page.keyboard.type(listed["id"][2].upper())
    expect(page.locator("#found")).to_have_text(f"1 of {len(listed)}")
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#entry")).to_be_focused()
    expect(page.locator("#entry code").first).to_have_text(f"@{listed['id'][2]}")


def test_a_folded_construction_is_found_by_search_and_from_its_entry(visit, report, model):
    page, rows = visit(report), model.constructions()
    variant = rows[rows["variant_of"] != ""].iloc[0]
    expect(page.locator(f"#list a[href='#{variant['id']}']")).to_have_count(0)
    page.click(f"#list a[href='#{variant['variant_of']}']")
    expect(page.locator(f"h3:text('Near-duplicates') + ul a[href='#{variant['id']}']")).to_have_count(1)
    page.fill("#search", variant["id"])
    expect(page.locator(f"#list a[href='#{variant['id']}']")).to_have_count(1)


def test_on_a_phone_one_pane_shows_at_a_time(visit, report):
    page = visit(report, width=360)
    expect(page.locator("#entry")).to_be_hidden()
    page.click("#list a")
    expect(page.locator("#list")).to_be_hidden()
    assert page.evaluate("entry.scrollWidth") <= 360
    page.click("#back")
    expect(page.locator("#list")).to_be_visible()
    for name in ("classes", "trees", "summary"):
        page.click(f"nav a[href='#{name}']")
        expect(page.locator(f"#{name}")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_ten_thousand_constructions_are_listed_a_page_at_a_time(visit, model, tmp_path):
    runs = itertools.islice(itertools.product(model.lexicon.words[1:], repeat=3), 10_000)
    many = [Construction(tuple(Words((word,)) for word in run), "full") for run in runs]
    grammar = model.constructicon.grammar.select([]).extended(many, 1)
    large = replace(model, constructicon=Constructicon(grammar, [Entry(1, 1, 1, None, ["x"])] * 10_000))
    colligate.write_report(large, toy.prose(30), tmp_path / "large.html")
    page = visit(tmp_path / "large.html")
    page.check("#variants")
    expect(page.locator("#found")).to_have_text("10,000 of 10,000")
    expect(page.locator("#list a")).to_have_count(60)
    page.evaluate("list.scrollTop = list.scrollHeight")
    expect(page.locator("#list a")).to_have_count(120)


def test_sentences_can_be_left_out(cli, visit, report, model_folder, tmp_path):
    TEXTS[["text"]].to_csv(tmp_path / "texts.csv")
    arguments = ("report", model_folder, tmp_path / "texts.csv", "--tokenized", "-o", tmp_path / "bare.html")
    assert "leaves out" in cli(*arguments, "--no-examples").err
    full, bare = (path.read_text("utf-8").lower() for path in (report, tmp_path / "bare.html"))
    phrases = {
        " ".join(pair)
        for seed in range(4)
        for t in toy.trees(30, seed)
        for pair in itertools.pairwise(t.words[:-1])
    }
    assert "zanzibar" in full and any(phrase in full for phrase in phrases)
    assert "<svg" not in bare and not any(phrase in bare for phrase in phrases)
    expect(visit(tmp_path / "bare.html").locator("#entry h2")).to_be_visible()


def test_an_empty_corpus_gives_a_page(visit, model, tmp_path):
    colligate.write_report(model, [""], tmp_path / "empty.html")
    expect(visit(tmp_path / "empty.html").locator(".figures b").first).to_have_text("0")
