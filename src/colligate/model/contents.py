"""`Contents`: the parts of a model, and their way to and from a folder."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from colligate.base.errors import InputError
from colligate.base.parts import saved_settings
from colligate.base.tables import Table, table
from colligate.corpus.tokenizer import Tokenizer
from colligate.grammar import saving
from colligate.grammar.constructicon import Constructicon
from colligate.grammar.construction import LEVELS
from colligate.grammar.tabu.record import Record
from colligate.lexicon.lexicon import Lexicon
from colligate.lexicon.tagger import Tagger
from colligate.model.folder import FORMAT_VERSION, MODEL, read_folder, write_folder
from colligate.model.parsers import PARSERS
from colligate.model.settings import Settings
from colligate.parsing.labels import Labeller
from colligate.parsing.neural.parser import TransformerParser
from colligate.parsing.parser import Parser


@dataclass(frozen=True, eq=False, repr=False)
class Contents:
    settings: Settings
    learning: Mapping[str, Any]
    """The size of the corpus, and the plan that the effort stood for."""
    tokenizer: Tokenizer
    lexicon: Lexicon
    tagger: Tagger | None
    parser: Parser | None
    labeller: Labeller | None
    constructicon: Constructicon | None
    record: Record | None
    """What the published learner measured."""

    def __repr__(self) -> str:
        return f"<Model: {self.summary()}>"

    def summary(self) -> str:
        sizes = [f"{len(self.lexicon.words) - 1:,} words in {self.lexicon.n_classes} classes"]
        sizes += [f"{self.lexicon.n_domains} domains"] if self.lexicon.domains else []
        sizes += ["a tagger"] if self.tagger else []
        sizes += ["a parser"] if self.parser else []
        sizes += [f"{len(self.constructicon.entries):,} constructions"] if self.constructicon else []
        return ", ".join(sizes)

    def info(self) -> Table:
        """What the model holds, and how it was learned."""
        facts = {"format_version": FORMAT_VERSION, **asdict(self.settings)}
        facts |= {"words": len(self.lexicon.words) - 1, "classes": self.lexicon.n_classes}
        facts |= {"domains": self.lexicon.n_domains, "tags": " ".join(self.lexicon.tag_names)}
        facts |= {"language": self.tokenizer.locale, **asdict(self.tokenizer.orthography)}
        if self.constructicon:
            levels = Counter(c.level for c in self.constructicon.grammar.constructions)
            facts |= {"constructions": levels.total()} | {
                f"constructions.{level}": levels[level] for level in LEVELS
            }
        facts |= _flat(self.learning)
        if isinstance(self.parser, TransformerParser):
            facts |= _flat(asdict(self.parser.recipe), "config.")
        return table({"property": list(facts), "value": [str(value) for value in facts.values()]})

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model whole or not at all. An older model there is replaced; anything else is refused."""
        parts = {"lexicon": self.lexicon.part()}
        if self.tagger:
            parts["tagger"] = self.tagger.part()
        if self.record:
            parts["search"] = saving.record_to_part(self.record)
        if self.parser:
            parts["parser"] = self.parser.part()
        if self.labeller:
            parts["labels"] = self.labeller.part()
        if self.constructicon:
            parts["grammar"] = saving.to_part(self.constructicon)
        facts = {
            "settings": asdict(self.settings),
            "learning": self.learning,
            "tokenizer": asdict(self.tokenizer),
        }
        write_folder(Path(folder), facts, parts)

    @classmethod
    def load(cls, folder: str | os.PathLike[str], device: str = "auto") -> Self:
        facts, parts = read_folder(Path(folder))
        with MODEL.checking(Path(folder)):
            settings = saved_settings(Settings, facts["settings"])
            tokenizer = Tokenizer.restore(facts["tokenizer"])
            lexicon = Lexicon.restore(parts["lexicon"], tokenizer.orthography)
            tagger = Tagger.restore(parts["tagger"]) if lexicon.tags else None
            parser = (
                None
                if settings.parser == "none"
                else PARSERS[settings.parser].restore(parts["parser"], device)
            )
            labeller = Labeller.restore(parts["labels"], lexicon) if "labels" in parts else None
            constructicon = (
                None if settings.grammar == "none" else saving.from_part(parts["grammar"], lexicon)
            )
            record = None
            if constructicon and constructicon.grammar.labels.headed:
                record = saving.record_from_part(parts["search"], constructicon.grammar)
            learning = dict(facts["learning"])
            return cls(
                settings, learning, tokenizer, lexicon, tagger, parser, labeller, constructicon, record
            )

    def require_constructions(self) -> Constructicon:
        if self.constructicon is None:
            raise InputError(
                "this model was learned with --grammar none, so it has no constructions; learn it with them."
            )
        return self.constructicon


def _flat(facts: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in facts.items():
        flat |= _flat(value, f"{prefix}{name}.") if isinstance(value, Mapping) else {prefix + name: value}
    return flat
