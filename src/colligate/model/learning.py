"""The stages of learning: word classes, tags and domains, idioms and phrases, the parser, the grammar."""

from dataclasses import asdict
from functools import cache

import numpy as np

from colligate.base.errors import InputError
from colligate.base.progress import log
from colligate.corpus.corpus import Corpus
from colligate.corpus.spans import Spans
from colligate.corpus.tokenizer import Tokenizer
from colligate.grammar.constructicon import survey
from colligate.grammar.constructs import find_constructs
from colligate.grammar.grammar import Grammar
from colligate.grammar.learner import Learner
from colligate.grammar.tabu.learner import TabuLearner
from colligate.grammar.text import Text
from colligate.grammar.wholeness import Parsed
from colligate.lexicon.lexicon import learn_lexicon
from colligate.model.labelling import Labelling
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
    labelling: Labelling,
    choices: ParserChoices,
    jobs: int | None,
) -> Model:
    _check_size(corpus)
    rng = np.random.default_rng(settings.seed)
    lexicon = learn_lexicon(corpus, jobs)
    tagger = labelling.tagger(corpus, lexicon, tokenizer, plan.tagged_tokens, settings.seed)
    if tagger:
        corpus = tagger.tag(corpus, lexicon, jobs)
        lexicon = lexicon.with_tags(corpus, tagger.tags)
    sample = searched = corpus.sample(plan.sampled_tokens, rng)
    if settings.grammar == "tabu":
        searched = corpus.sample(plan.tabu_tokens, np.random.default_rng(settings.seed))
    for what, learner_name, part in (
        ("Trees", settings.parser, sample),
        ("Constructions", settings.grammar, searched),
    ):
        if learner_name != "none" and part is not corpus:
            log.info("%s are learned from a random %s of the tokens.", what, f"{len(part.tokens):,}")
    lexicon = labelling.with_domains(lexicon, searched, settings.seed)
    learner = Learner(lexicon, Text.of(sample, lexicon), plan.grammar, jobs)
    idioms = cache(learner.idioms)

    parser = None
    if settings.parser != "none":
        parser = learn_parser(
            sample, lambda: _uses(idioms(), learner.text, jobs), settings, plan, choices, jobs
        )

    constructicon = record = None
    if settings.grammar != "none":
        parsed = None
        if parser is not None:
            few = sample.sample(plan.parsed_tokens, rng)
            parsed = Parsed(Text.of(few, lexicon), all_constituents(parser, few, jobs))
        if settings.grammar == "tabu":
            grammar, record = TabuLearner.of(
                Text.of(searched, lexicon), plan.tabu, settings.seed, jobs
            ).learn(lexicon)
        else:
            grammar = learner.constructions(learner.phrase_rules(idioms(), parsed, rng))
        constructicon = survey(grammar, corpus, parsed, jobs)

    sizes = {
        "documents": len(corpus.documents),
        "sentences": corpus.n_sentences,
        "tokens": len(corpus.tokens),
    }
    facts = {**sizes, **(choices.facts() if parser else {}), "plan": asdict(plan)}
    return Model(settings, facts, tokenizer, lexicon, tagger, parser, constructicon, record)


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


def _uses(grammar: Grammar, text: Text, jobs: int | None) -> Spans:
    return Spans.joined((part.starts, part.ends) for part in find_constructs(grammar, text, True, jobs))
