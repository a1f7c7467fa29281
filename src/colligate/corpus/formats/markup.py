"""TEI, and other XML. A file that another names is never opened."""

import re
from collections.abc import Iterator
from functools import partial
from html.entities import html5
from itertools import chain
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLParser, XMLPullParser

from colligate.base.errors import InputError
from colligate.corpus.document import Passage
from colligate.corpus.formats.rows import name_key, no_column
from colligate.corpus.options import Reading
from colligate.corpus.sources import Source

MOST_DEPTH = 200

_ROOTS = ("tei", "tei.2")
_BLOCKS = frozenset(
    [
        "ab",
        "argument",
        "byline",
        "caption",
        "cell",
        "closer",
        "dateline",
        "div",
        "div1",
        "div2",
        "div3",
        "div4",
        "docauthor",
        "doctitle",
        "epigraph",
        "h1",
        "h2",
        "h3",
        "h4",
        "head",
        "item",
        "label",
        "lg",
        "li",
        "list",
        "opener",
        "p",
        "para",
        "row",
        "s",
        "salute",
        "signed",
        "sp",
        "speaker",
        "td",
        "titlepart",
        "trailer",
        "u",
    ]
)
_SPACED = frozenset(["br", "cb", "l", "lb", "pb", "pc", "space", "gap", "tok", "w"])
_INLINE = frozenset(["a", "b", "c", "em", "hi", "i", "name", "span", "strong", *_SPACED])
_ASIDES = frozenset(["note", "stage", "figure"])
# In TEI these are about the text, or are readings that its editor has set aside.
_NOT_TEXT = frozenset(["teiheader", "facsimile", "standoff", "fw", "del", "rdg", "desc", "figdesc"])
_AS_FOUND = frozenset(["sic", "orig", "abbr"])
_HEADER_FIELDS = {"title": "titlestmt", "author": "titlestmt", "date": "sourcedesc"}
_BREAK, _JOIN = "\x01", "\x02"  # XML cannot hold these
_AROUND_JOIN = re.compile(r"(?:[-‐¬\xad] ?| )?\x02 ?")
_WHITE = re.compile(r"[ \t\r\n]+")


def read_markup(source: Source, reading: Reading) -> Iterator[Passage]:
    """A document for each `TEI` element, or else for each with the text column's name, or else the file."""
    wanted, count = name_key(reading.text_column), 0
    for root, child in _children(source, reading):
        if _name(root) in _ROOTS:
            found = [] if child is not root else [(root, root)]
        elif child is root:
            found = [] if count else [(root, root)]
            if found and wanted != "text":
                raise no_column(source.name, reading.text_column, dict.fromkeys(map(_name, root.iter())))
        elif found := list(_documents(root, child, wanted)):
            root.remove(child)
        for parent, element in found:
            count, is_tei = count + 1, _name(element) in _ROOTS
            metadata = _header(element) if is_tei else _fields(parent, element)
            blocks = _AROUND_JOIN.sub("", _WHITE.sub(" ", _text(element, is_tei))).split(_BREAK)
            text = "\n\n".join(filter(None, (_WHITE.sub(" ", block).strip() for block in blocks)))
            yield from reading.passages(
                source.name if element is root else f"{source.name}:{count}", text, metadata
            )


def _children(source: Source, reading: Reading) -> Iterator[tuple[Element, Element]]:
    """The root with each of its children as that closes, and last with itself.

    The file's own declaration gives its encoding, unless the user has named one.
    """
    parser = XMLParser()
    parser.entity.update({name[:-1]: text for name, text in html5.items() if name.endswith(";")})
    events: Any = XMLPullParser(("start", "end"), _parser=parser)
    opened = list[Element]()
    blocks = source.chunks() if reading.encoding == "utf-8" else source.blocks(reading.encoding)
    try:
        for step in chain((partial(events.feed, block) for block in blocks), [events.close]):
            step()
            for event, element in events.read_events():
                if event == "start":
                    opened.append(element)
                    if len(opened) > MOST_DEPTH:
                        raise InputError(
                            f"{source.name}: elements lie more than {MOST_DEPTH} deep; flatten them."
                        )
                elif len(opened) > 2:
                    opened.pop()
                else:
                    yield opened[0], opened.pop()
    except InputError:
        raise
    except (ParseError, ValueError, LookupError) as error:
        place = f", line {error.position[0]}" if isinstance(error, ParseError) else ""
        raise InputError(
            f"{source.name}{place}: this is not well-formed XML ({str(error).partition(': line')[0]}); "
            "mend it, or name its encoding with --encoding."
        ) from None


def _documents(parent: Element, element: Element, wanted: str) -> Iterator[tuple[Element, Element]]:
    if _name(element) in (wanted, *_ROOTS):
        yield parent, element
    elif _name(element) != "teiheader":
        for child in element:
            yield from _documents(element, child, wanted)


def _text(root: Element, is_tei: bool) -> str:
    """A note comes after the block that it interrupts."""
    out, asides = list[str](), list[str]()

    def walk(element: Element, is_block: bool, out: list[str]) -> None:
        name = _name(element)
        is_block = is_block or name in _BLOCKS
        edge = (
            _BREAK if is_block else _JOIN if element.get("break") == "no" else " " if name in _SPACED else ""
        )
        children = list(element)
        if is_tei and name == "choice" and children:
            walk(min(children, key=lambda child: _name(child) in _AS_FOUND), False, out)
            return
        mixed = any((text or "").strip() for text in (element.text, *(child.tail for child in children)))
        out += [edge, element.text or ""]
        for child in children:
            if _name(child) in _ASIDES:
                walk(child, True, aside := list[str]())
                asides.extend(aside)
            elif not (is_tei and _name(child) in _NOT_TEXT):
                walk(
                    child,
                    not is_tei
                    and not mixed
                    and name not in _BLOCKS | _INLINE
                    and _name(child) not in _INLINE,
                    out,
                )
            out.append(child.tail or "")
        if is_block:
            out += [_BREAK, *asides]
            asides.clear()
        elif edge == " ":
            out.append(edge)

    walk(root, True, out)
    return "".join(out)


def _header(tei: Element) -> dict[str, str]:
    """Its attributes, and the first title, author and date of its header."""
    fields = {_local(name): value for name, value in tei.items()}
    sections = [part for header in tei if _name(header) == "teiheader" for part in header.iter()]
    for field, section in _HEADER_FIELDS.items():
        found = (e for part in sections if _name(part) == section for e in part.iter() if _name(e) == field)
        if (element := next(found, None)) is not None:
            fields[field] = _plain(element) or element.get("when", "")
    return fields


def _fields(parent: Element, element: Element) -> dict[str, str]:
    """Its and its parent's attributes, and the plain elements beside it."""
    beside = [] if element is parent else [e for e in parent if not len(e) and _name(e) != _name(element)]
    attributes = {_local(name): value for name, value in (*parent.items(), *element.items())}
    return {_local(other.tag): _plain(other) for other in beside} | attributes


def _plain(element: Element) -> str:
    return _WHITE.sub(" ", "".join(element.itertext())).strip()


def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


def _name(element: Element) -> str:
    return _local(element.tag).lower()
