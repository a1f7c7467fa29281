"""How many bits a grammar saves on a text, beside what it saves on the same words in random order."""

from colligate.base.errors import InputError
from colligate.base.progress import track
from colligate.base.tables import Table, table
from colligate.corpus.corpus import Corpus
from colligate.grammar.grammar import Grammar, Text


def compression(grammar: Grammar, corpus: Corpus, seed: int, jobs: int | None) -> Table:
    """Each sentence pays for its cheapest analysis and for its end. The grammar itself is not charged."""
    if not corpus.n_sentences:
        raise InputError(
            f"there is no text to evaluate on in {corpus.origin()}; give a corpus with words in it."
        )
    unigram = Grammar.empty(grammar.lexicon, grammar.counts.sentences)
    runs = {
        "unigram": (unigram, corpus),
        "grammar": (grammar, corpus),
        "shuffled": (grammar, corpus.shuffled(seed)),
    }
    bits = [
        code.expect(Text.of(text, grammar.lexicon), jobs).bits / len(corpus.tokens)
        for code, text in track(runs.values(), "Evaluating", len(runs))
    ]
    return table(
        {"code": list(runs), "bits_per_token": bits, "saving": [1 - cost / bits[0] for cost in bits]}
    )
