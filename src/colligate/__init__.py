"""Learn phrases, constituency trees and a construction grammar from raw text.

    model = colligate.learn("speeches/")
    model.parse("The state of the union is strong.")
    model.constructions()

Each name is imported on first use, so that `colligate --help` loads nothing heavy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from colligate.api.commands import associations as associations
    from colligate.api.commands import characters as characters
    from colligate.api.commands import documents as documents
    from colligate.api.commands import find_phrases as find_phrases
    from colligate.api.commands import index as index
    from colligate.api.commands import learn as learn
    from colligate.api.commands import load as load
    from colligate.api.commands import read as read
    from colligate.api.commands import tokens as tokens
    from colligate.api.demo import addresses as addresses
    from colligate.api.demo import demo as demo
    from colligate.api.studies import collexemes as collexemes
    from colligate.api.studies import dendrogram as dendrogram
    from colligate.api.studies import productivity as productivity
    from colligate.api.studies import search as search
    from colligate.api.studies import write_report as write_report
    from colligate.base.errors import InputError as InputError
    from colligate.base.progress import show_progress as show_progress
    from colligate.corpus.corpus import Corpus as Corpus
    from colligate.corpus.dependencies import DependencyTree as DependencyTree
    from colligate.corpus.drawing import draw as draw
    from colligate.corpus.spans import Spans as Spans
    from colligate.corpus.tree import Tree as Tree
    from colligate.evaluation.scoring import score as score
    from colligate.integrations.nltk_trees import from_nltk as from_nltk
    from colligate.integrations.nltk_trees import to_nltk as to_nltk
    from colligate.integrations.vectorizer import ConstructionVectorizer as ConstructionVectorizer
    from colligate.model.model import Model as Model
    from colligate.phrases.core import CorePhrases as CorePhrases
    from colligate.phrases.listed import PhraseList as PhraseList
    from colligate.phrases.tagger import PhraseTagger as PhraseTagger

_MODULES = {
    "api.commands": (
        "associations",
        "characters",
        "documents",
        "find_phrases",
        "index",
        "learn",
        "load",
        "read",
        "tokens",
    ),
    "api.demo": ("addresses", "demo"),
    "api.studies": ("collexemes", "dendrogram", "productivity", "search", "write_report"),
    "base.errors": ("InputError",),
    "base.progress": ("show_progress",),
    "corpus.corpus": ("Corpus",),
    "corpus.dependencies": ("DependencyTree",),
    "corpus.drawing": ("draw",),
    "corpus.spans": ("Spans",),
    "corpus.tree": ("Tree",),
    "evaluation.scoring": ("score",),
    "integrations.nltk_trees": ("from_nltk", "to_nltk"),
    "integrations.vectorizer": ("ConstructionVectorizer",),
    "model.model": ("Model",),
    "phrases.core": ("CorePhrases",),
    "phrases.listed": ("PhraseList",),
    "phrases.tagger": ("PhraseTagger",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'colligate' has no attribute {name!r}")
    return getattr(import_module(f"colligate.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
