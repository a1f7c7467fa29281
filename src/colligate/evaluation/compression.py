"""How many bits a grammar saves on a text, beside what it saves on the same words in random order."""

import math

from colligate.base.errors import InputError
from colligate.base.progress import track
from colligate.base.tables import Table, table
from colligate.base.threads import Jobs
from colligate.corpus.corpus import Corpus
from colligate.grammar.grammar import Grammar
from colligate.grammar.tabu.record import Record
from colligate.grammar.text import Text

_PUBLISHED = ("published", "published_shuffled", "published_random")


def compression(grammar: Grammar, record: Record | None, corpus: Corpus, seed: int, jobs: Jobs) -> Table:
    """Each sentence pays for its cheapest analysis and for its end. The grammar itself is not charged.

    With a `record`, the published description length follows, which has its own baseline and counts units.
    """
    if not corpus.n_sentences:
        raise InputError(
            f"there is no text to evaluate on in {corpus.origin()}; give a corpus with words in it."
        )
    text, unigram = Text.of(corpus, grammar.lexicon), Grammar.empty(grammar.lexicon, grammar.counts.sentences)
    runs = {
        "unigram": (unigram, text),
        "grammar": (grammar, text),
        "shuffled": (grammar, text.shuffled(seed)),
    }
    bits = [code.bits(part, jobs) / len(text.words) for code, part in track(runs.values(), "Evaluating", 3)]
    codes, savings = list(runs), [1 - cost / bits[0] for cost in bits]
    if record:
        coverages = record.coverages(grammar, text, seed, jobs)
        codes += _PUBLISHED
        bits += [coverage.mdl() / math.log(2) / max(coverage.n_units, 1) for coverage in coverages]
        savings += [coverage.compression() for coverage in coverages]
    return table({"code": codes, "bits_per_token": bits, "saving": savings})
