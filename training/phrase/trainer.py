"""From sentence pairs to a phrase-based system, step by step."""

from collections.abc import Callable, Iterable

from models.errors import InvalidInput
from models.phrase.features import feature_names
from models.phrase.settings import PhraseSettings
from models.phrase.system import PhraseSystem
from models.translator import Direction
from training.phrase import kneser_ney
from training.phrase.alignment.aligner import align, alignable
from training.phrase.alignment.posteriors import MAX_WORDS
from training.phrase.extraction import AlignedText
from training.phrase.numbering import Text, TextBuilder
from training.phrase.options import PhraseOptions
from training.phrase.scoring import score_pairs
from training.phrase.table_builder import Pairs, build_table

# Where tuning starts, in the order of `feature_names`.
_INITIAL_WEIGHTS = [0.5, 0.25, -1.0, 0.15, 1.0, *[0.25] * 3, *[0.1] * 3, 0.35, 0.15, 0.3, 0.15, 0.2]


def train(
    pairs: Iterable[tuple[str, str]],
    monolingual: Iterable[str],
    direction: Direction,
    options: PhraseOptions,
    report: Callable[[str], None],
) -> PhraseSystem:
    """A system with untuned weights. `monolingual` is more text in the target language, for the language model."""
    settings = PhraseSettings(
        weights=dict(zip(feature_names(5), _INITIAL_WEIGHTS, strict=True)),
        distortion_limit=options.distortion_limit,
        max_phrase_length=options.max_phrase_length,
        table_limit=options.table_limit,
    )
    source, all_target = _read(pairs, monolingual, direction)
    target = all_target.head(len(source.sentences.lengths))
    report(f"Read {len(source.sentences.lengths):,} pairs, with {len(source.sentences.words):,} source words")
    scored = _learn_phrases(source, target, options, report)
    lm = kneser_ney.estimate(all_target, options.lm_order, options.lm_prune_from_order)
    report(f"Estimated {len(lm.words):,} n-grams from {len(all_target.sentences.words):,} words")
    table = build_table(scored, lm, settings.weight_vector, options.table_limit)
    report(f"Kept {len(table.scores):,} translations of {len(table.hashes):,} phrases")
    return PhraseSystem(settings, source.vocabulary, target.vocabulary, table, lm)


def _read(pairs: Iterable[tuple[str, str]], monolingual: Iterable[str], direction: Direction) -> tuple[Text, Text]:
    source, target = TextBuilder(direction.source), TextBuilder(direction.target)
    for source_sentence, target_sentence in pairs:
        source.add(source_sentence)
        target.add(target_sentence)
    for sentence in filter(str.strip, monolingual):
        target.add(sentence)
    return source.build(), target.build()


def _learn_phrases(source: Text, target: Text, options: PhraseOptions, report: Callable[[str], None]) -> Pairs:
    sentences = alignable(source.sentences, target.sentences)
    if not len(sentences):
        raise InvalidInput(f"the corpus has no pair of sentences of like length, with 1 to {MAX_WORDS} words each")
    links = align(source, target)
    if not len(links.source):
        raise InvalidInput(f"no words could be aligned in {len(sentences):,} pairs: the corpus is too small")
    left_out = len(source.sentences.lengths) - len(sentences)
    report(f"Aligned {len(sentences):,} pairs; left out {left_out:,} that are lopsided or over {MAX_WORDS} words")
    pairs = score_pairs(
        AlignedText.of(source, links.source, target, links.target),
        AlignedText.of(target, links.target, source, links.source),
        sentences,
        options.max_phrase_length,
        options.max_singleton_length,
    )
    report(f"Scored {len(pairs.scores):,} phrase pairs")
    return pairs
