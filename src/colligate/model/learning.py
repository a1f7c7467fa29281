"""The stages of learning: word classes, idioms and core phrases, the parser, and the other two passes."""

from dataclasses import asdict
from functools import cache

import numpy as np

from colligate.base.arrays import sample_rows
from colligate.base.errors import InputError
from colligate.base.progress import log
from colligate.corpus.corpus import Corpus
from colligate.corpus.spans import Spans
from colligate.corpus.tokenizer import Tokenizer
from colligate.grammar.constructicon import survey
from colligate.grammar.constructs import find_constructs
from colligate.grammar.grammar import Grammar, Text
from colligate.grammar.learner import Learner
from colligate.grammar.wholeness import Parsed
from colligate.lexicon.lexicon import learn_lexicon
from colligate.model.model import Model
from colligate.model.parsers import ParserChoices, learn_parser
from colligate.model.settings import Plan, Settings
from colligate.parsing.trees import all_constituents

_FEWEST_WORDS = 1_000
_THIN_WORDS = 20_000


def learn_model(
    corpus: Corpus,
    tokenizer: Tokenizer,
    settings: Settings,
    plan: Plan,
    choices: ParserChoices,
    jobs: int | None,
) -> Model:
    _check_size(corpus)
    rng = np.random.default_rng(settings.seed)
    lexicon = learn_lexicon(corpus, jobs)
    sample = _sample(corpus, plan.sampled_tokens, rng)
    if sample.n_sentences < corpus.n_sentences:
        log.info(
            "Trees and constructions are learned from a random %s of the tokens.", f"{len(sample.tokens):,}"
        )
    learner = Learner(lexicon, Text.of(sample, lexicon), plan.grammar, jobs)
    idioms = cache(learner.idioms)

    parser = None
    if settings.parser != "none":
        parser = learn_parser(
            sample, lambda: _uses(idioms(), learner.text, jobs), settings, plan, choices, jobs
        )

    constructicon = None
    if settings.grammar == "mdl":
        parsed = None
        if parser is not None:
            few = _sample(sample, plan.parsed_tokens, rng)
            parsed = Parsed(Text.of(few, lexicon), all_constituents(parser, few, jobs))
        grammar = learner.constructions(learner.phrase_rules(idioms(), parsed, rng))
        constructicon = survey(grammar, corpus, parsed, jobs)

    sizes = {
        "documents": len(corpus.documents),
        "sentences": corpus.n_sentences,
        "tokens": len(corpus.tokens),
    }
    facts = {**sizes, **(choices.facts() if parser else {}), "plan": asdict(plan)}
    return Model(settings, facts, tokenizer, lexicon, parser, constructicon)


def _check_size(corpus: Corpus) -> None:
    words = np.count_nonzero(~corpus.punctuation)
    if words < _FEWEST_WORDS:
        found = f"only {words:,} words" if words else "no words: the corpus is empty"
        raise InputError(
            f"{corpus.origin()} has {found}. That is too little to learn from; give at least "
            f"{_FEWEST_WORDS:,} words, and better 5,000 or more."
        )
    if words < _THIN_WORDS:
        log.warning(
            "%s words are thin evidence: expect only the commonest patterns, and some of chance.",
            f"{words:,}",
        )


def _sample(corpus: Corpus, tokens: int, rng: np.random.Generator) -> Corpus:
    if len(corpus.tokens) <= tokens:
        return corpus
    return corpus.select(sample_rows(np.diff(corpus.sentence_offsets), tokens, rng))


def _uses(grammar: Grammar, text: Text, jobs: int | None) -> Spans:
    return Spans.joined((part.starts, part.ends) for part in find_constructs(grammar, text, True, jobs))
