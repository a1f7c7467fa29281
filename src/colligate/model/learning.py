"""The stages of learning: word classes, tags and domains, idioms and phrases, the parser, the grammar."""

from dataclasses import asdict, dataclass, replace
from functools import partial

import numpy as np

from colligate.base.errors import InputError
from colligate.base.parts import Part
from colligate.base.progress import log
from colligate.base.threads import Jobs
from colligate.corpus.corpus import Corpus
from colligate.corpus.spans import Spans
from colligate.grammar import saving
from colligate.grammar.constructicon import survey
from colligate.grammar.constructs import find_constructs
from colligate.grammar.grammar import Grammar
from colligate.grammar.growing import grow_grammar
from colligate.grammar.learner import GrammarSettings, Learner
from colligate.grammar.tabu.learner import TabuLearner
from colligate.grammar.tabu.record import Record
from colligate.grammar.text import Text
from colligate.lexicon.growing import grow_lexicon
from colligate.lexicon.learning import learn_lexicon
from colligate.lexicon.lexicon import Lexicon
from colligate.lexicon.tagger import Tagger
from colligate.model.labelling import Labelling
from colligate.model.model import Model
from colligate.model.parsers import ParserChoices, learn_parser
from colligate.model.settings import Plan, Settings
from colligate.model.stages import Stages
from colligate.parsing.labels import Labeller
from colligate.parsing.parser import Parser
from colligate.parsing.trees import all_constituents

_FEWEST_WORDS = 1_000
_THIN_WORDS = 20_000
_FIRM_COHESION = 0.5
_LABELLED_TOKENS, _PARSED_TOKENS = 100_000, 300_000


def learn_model(
    corpus: Corpus, settings: Settings, plan: Plan, labelling: Labelling, choices: ParserChoices, jobs: Jobs
) -> Model:
    _check_size(corpus)
    rng = np.random.default_rng(settings.seed)
    fingerprint = corpus.fingerprint()
    stages = Stages(choices.checkpoints, fingerprint, settings.seed, plan)
    restore = partial(Lexicon.restore, orthography=corpus.orthography)
    lexicon = stages.run("word classes", partial(learn_lexicon, corpus, jobs), Lexicon.part, restore)

    tagger = None
    if teach := labelling.teaching(corpus, lexicon, plan.tagged_tokens, settings.seed):
        tagger = stages.run("tagger", teach, Tagger.part, Tagger.restore, labelling.tag_source)
        corpus = tagger.tag(corpus, lexicon, jobs)
        lexicon = lexicon.with_tags(corpus, tagger.tags)
    sample = searched = corpus.sample(plan.sampled_tokens, rng)
    if settings.grammar == "tabu":
        searched = corpus.sample(plan.tabu_tokens, np.random.default_rng(settings.seed))
    for what, name, part in (
        ("Trees", settings.parser, sample),
        ("Constructions", settings.grammar, searched),
    ):
        if name != "none" and part is not corpus:
            log.info("%s are learned from a random %s of the tokens.", what, f"{len(part.tokens):,}")
    if labelling.domains:
        cluster = partial(labelling.with_domains, lexicon, searched, settings.seed)
        lexicon = stages.run("domains", cluster, Lexicon.part, restore, labelling.domain_source)
    passes = _Passes(Learner(lexicon, Text.of(sample, lexicon), plan.grammar, jobs), stages)

    parser = labeller = constructicon = record = None
    if settings.parser != "none":
        parser = learn_parser(sample, passes.idiom_uses, settings, plan, choices, stages, jobs)
        few = sample.sample(_LABELLED_TOKENS, rng)
        labeller = Labeller.learn(few, all_constituents(parser, few, jobs), lexicon, rng)
    if settings.grammar != "none":
        if settings.grammar == "tabu":
            grammar, record = passes.published(
                TabuLearner.of(Text.of(searched, lexicon), plan.tabu, settings.seed, jobs)
            )
            few = sample.sample(_PARSED_TOKENS, rng)
            guided = _guided(replace(passes.learner, text=Text.of(few, lexicon)), few, parser)
        else:
            guided = _guided(passes.learner, sample, parser)
            grammar = passes.default(guided)
        parsed = guided.text if parser else None
        constructicon = survey(grammar, searched, parsed, jobs, corpus)

    facts = {
        **_sizes(corpus),
        "fingerprint": fingerprint[:16],
        **(choices.facts() if parser else {}),
        "plan": asdict(plan),
    }
    return Model(settings, facts, corpus.tokenizer, lexicon, tagger, parser, labeller, constructicon, record)


def grow_model(old: Model, corpus: Corpus, plan: Plan, seed: int, jobs: Jobs) -> Model:
    """The words and the constructions grow. The classes, the tagger and the parser stay."""
    _check_size(corpus)
    rng, lexicon, before = (
        np.random.default_rng(seed),
        grow_lexicon(old.lexicon, corpus, jobs),
        old.require_constructions(),
    )
    sample = corpus.sample(plan.sampled_tokens, rng)
    learner = Learner(lexicon, Text.of(sample, lexicon), plan.grammar, jobs)
    guided = _guided(learner, sample, old.parser)
    grammar, parsed = grow_grammar(before, guided, learner.idioms()), guided.text if old.parser else None
    after = survey(grammar, sample, parsed, jobs, corpus, dict(zip(before.ids, before.entries, strict=True)))
    kept = sum(bool(construction.id) for construction in after.grammar.constructions)
    changes = (kept, len(before.entries) - kept, len(after.entries) - kept)
    log.info("Constructions kept: %s; forgotten: %s; new: %s.", *(f"{count:,}" for count in changes))
    sizes = {name: old.learning[name] + size for name, size in _sizes(corpus).items()}
    prints = {"fingerprint": corpus.fingerprint()[:16], "grown_from": old.learning.get("fingerprint", "")}
    return replace(old, learning={**old.learning, **sizes, **prints}, lexicon=lexicon, constructicon=after)


def _guided(learner: Learner, corpus: Corpus, parser: Parser | None) -> Learner:
    return learner.guided(
        corpus.punctuation, all_constituents(parser, corpus, learner.jobs) if parser else None
    )


def _sizes(corpus: Corpus) -> dict[str, int]:
    return {"documents": len(corpus.documents), "sentences": corpus.n_sentences, "tokens": len(corpus.tokens)}


@dataclass(frozen=True)
class _Passes:
    """The grammar's stages."""

    learner: Learner
    stages: Stages

    def idioms(self, settings: GrammarSettings) -> Grammar:
        learn = replace(self.learner, settings=settings).idioms
        return self.stages.run("idioms", learn, saving.grammar_to_part, self._restore, settings)

    def idiom_uses(self) -> Spans:
        """Only the firmest idioms are evidence for a parser."""
        idioms = self.idioms(replace(self.learner.settings, min_cohesion=_FIRM_COHESION))
        found = find_constructs(idioms, self.learner.text, True, self.learner.jobs)
        return Spans.joined((part.starts, part.ends) for part in found)

    def default(self, guided: Learner) -> Grammar:
        second = partial(guided.phrase_rules, self.idioms(guided.settings))
        rules = self.stages.run("phrase rules", second, saving.grammar_to_part, self._restore)
        third = partial(guided.constructions, rules)
        return self.stages.run("constructions", third, saving.grammar_to_part, self._restore)

    def published(self, learner: TabuLearner) -> tuple[Grammar, Record]:
        def save(learned: tuple[Grammar, Record]) -> Part:
            one, other = saving.grammar_to_part(learned[0]), saving.record_to_part(learned[1])
            return Part(one.data | other.data, one.arrays | other.arrays)

        def restore(part: Part) -> tuple[Grammar, Record]:
            return (grammar := self._restore(part)), saving.record_from_part(part, grammar)

        return self.stages.run("searches", partial(learner.learn, self.learner.lexicon), save, restore)

    def _restore(self, part: Part) -> Grammar:
        return saving.grammar_from_part(part, self.learner.lexicon)


def _check_size(corpus: Corpus) -> None:
    words = corpus.word_counts.sum()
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
