"""How text is to be read."""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

from colligate.base.cluster import Cluster
from colligate.base.errors import InputError
from colligate.base.threads import Jobs
from colligate.corpus.characters import line_feeds
from colligate.corpus.document import Passage
from colligate.corpus.tokenizer import Layout, Tokenizer

_PASSAGE_CHARACTERS = 1 << 20


class ReadingOptions(TypedDict, total=False):
    """The keyword arguments of everything that reads text; `Reading` describes them."""

    lines: bool
    paragraphs: bool
    tokenized: bool
    encoding: str
    text_column: str
    read_as: str | None
    language: str | None
    letters: str | None
    joiners: str | None
    case: str | None
    scheduler: str | None


@dataclass(frozen=True, kw_only=True)
class Reading:
    lines: bool = False
    """Each line is one sentence."""
    paragraphs: bool = False
    """Each line is a paragraph."""
    tokenized: bool = False
    """Each line is one sentence, with white space between its tokens."""
    encoding: str = "utf-8"
    text_column: str = "text"
    """The column, field or element that holds the text, in any letter case."""
    read_as: str | None = None
    """The format of standard input and of files that are named one by one, in place of their extension."""
    language: str | None = None
    """Sets the locale and the abbreviations, and splits clitics."""
    letters: str | None = None
    joiners: str | None = None
    case: str | None = None
    """These three are an `Orthography`'s."""
    scheduler: str | None = None
    """The address of a Dask cluster, for the reading and for the work that follows."""
    threads: int | None = None
    usual: Tokenizer = Tokenizer()  # noqa: RUF009 (frozen)
    """The rules for what is not stated: a model's own."""

    def __post_init__(self) -> None:
        if self.paragraphs and (self.lines or self.tokenized):
            raise InputError(
                "--paragraphs lets a line hold many sentences, and --lines or --tokenized one; choose."
            )
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except LookupError:
            raise InputError(f"--encoding {self.encoding} is unknown; try utf-8, cp1252 or utf-16.") from None
        self.declared(self.usual)  # as a check

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return self.declared(self.usual)

    @cached_property
    def jobs(self) -> Jobs:
        return self.threads if self.scheduler is None else Cluster(self.scheduler, self.threads)

    @property
    def layout(self) -> Layout:
        return (
            "tokenized"
            if self.tokenized
            else "lines"
            if self.lines
            else "paragraphs"
            if self.paragraphs
            else "prose"
        )

    def declared(self, usual: Tokenizer) -> Tokenizer:
        return usual.declaring(self.language, letters=self.letters, joiners=self.joiners, case=self.case)

    def passages(
        self, name: str, text: str | Iterable[str], metadata: Mapping[str, object]
    ) -> Iterator[Passage]:
        """A document of running text, which may come in blocks."""
        if isinstance(text, str):
            whole, size = line_feeds(text), _PASSAGE_CHARACTERS
            text = (whole[start : start + size] for start in range(0, len(whole), size))
        for number, passage in enumerate(self.tokenizer.passages(name, text, self.layout)):
            yield Passage(name, passage, metadata, continues=number > 0)
