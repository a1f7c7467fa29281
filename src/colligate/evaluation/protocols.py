"""The conventions under which unlabelled brackets are scored in the literature."""

from collections.abc import Callable
from dataclasses import dataclass

_PENN_WORD_TAGS = frozenset(
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH "  # noqa: SIM905
    "VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB".split()
)
_EVALB_PUNCTUATION = frozenset(["PUNCT", ",", ":", ".", "``", "''"])
_PUNCTUATION = _EVALB_PUNCTUATION | {"-LRB-", "-RRB-", "HYPH", "NFP", "$", "#"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Protocol:
    is_word: Callable[[str], bool]
    """Whether a leaf with this gold tag is scored."""
    shortest: int = 1
    """Sentences of fewer words are skipped."""
    needs_gold_span: bool = False
    """Whether a sentence with nothing to find is skipped."""
    keeps_unary_root: bool = False
    """Whether the gold span of the whole sentence counts when two nodes have it."""
    counts_every_node: bool = False
    """Whether spans of one word, the whole sentence and repeats all count."""


PROTOCOLS = {
    "clean": Protocol(is_word=lambda tag: tag not in _PUNCTUATION, needs_gold_span=True),
    "shen": Protocol(is_word=_PENN_WORD_TAGS.__contains__),
    "kim": Protocol(is_word=_PENN_WORD_TAGS.__contains__, shortest=2, keeps_unary_root=True),
    "evalb": Protocol(is_word=lambda tag: tag not in _EVALB_PUNCTUATION, counts_every_node=True),
}
