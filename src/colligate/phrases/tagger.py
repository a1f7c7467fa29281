"""What a source of phrases must offer."""

from typing import Protocol, runtime_checkable

from colligate.corpus.corpus import Corpus
from colligate.corpus.spans import Spans


@runtime_checkable
class PhraseTagger(Protocol):
    def tag(self, corpus: Corpus) -> Spans:
        """Every occurrence of a phrase. Each lies inside one sentence; they may overlap."""
        ...
