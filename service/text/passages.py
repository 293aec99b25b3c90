"""Translates marked texts of one language pair: finds their sentences, and puts layout and markup back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from models.translator import Alignment, Hypothesis, PhraseStep, SearchOptions, Span
from service.text.assembly import Outcome, assemble
from service.text.chain import Chain
from service.text.job import Job
from service.text.languages import Language, Languages
from service.text.layout import Sentence, find_sentences, has_words
from service.text.markup.marked import Marked
from service.text.markup.projection import Projection, find_marked_phrases
from service.text.offload import compute
from service.text.results import Alternative, Notice, Piece, warning
from service.text.scoring import Scorer
from service.text.sentences.cells import with_number_cells
from service.text.sentences.labels import find_labels, with_labels
from service.text.sentences.translator import SentenceTranslator
from service.text.typography import normalise


@dataclass(slots=True)
class _Plan:
    passage: Marked
    sentences: list[Sentence]
    phrases: list[list[Span]]  # that markup holds, in each sentence
    labels: list[list[Sentence]]  # of buttons and menus, in each sentence


async def translate_passages(chain: Chain, passages: Sequence[Marked], job: Job) -> list[Outcome]:
    """If the job is scored, each text gets its `depth` best translations, in the order of their scores."""
    options = SearchOptions(chain.direction, job.beam_size, job.depth, False, job.alignments, job.derivation)
    if job.is_raw:
        texts = [passage.text for passage in passages]
        return list(map(_as_written, texts, await chain.translate(texts, replace(options, scores=job.is_scored))))
    size = sum(len(passage.text) + len(passage.marks) for passage in passages)
    plans = await compute(size, lambda: [_plan(passage, chain.languages, job) for passage in passages])
    labels = await _translate_labels(chain, plans, job)
    sentences = [
        with_labels(sentence, own, labels)
        for plan in plans
        for sentence, own in zip(plan.sentences, plan.labels, strict=True)
    ]
    aligned = [bool(phrases) for plan in plans for phrases in plan.phrases]
    translated = await SentenceTranslator(chain, options).translate(sentences, aligned)
    scorer = Scorer(chain)
    if job.depth > 1 and any(len(plan.sentences) > 1 for plan in plans):  # scores choose which go together
        translated = await scorer.rank([sentence.text for sentence in sentences], translated)
    glosses = await _gloss(chain, await compute(size, _plain_phrases, plans)) | labels
    remaining = iter(translated)

    def finish(plan: _Plan) -> Outcome:
        outcome = assemble(plan.passage.text, plan.sentences, list(islice(remaining, len(plan.sentences))), job.depth)
        if plan.passage.is_plain:
            return outcome
        return _mark_up(outcome, plan.passage, glosses, chain.languages.target, job)

    outcomes = await compute(size * job.depth, lambda: list(map(finish, plans)))
    return await scorer.rank([passage.render() for passage in passages], outcomes) if job.is_scored else outcomes


def _as_written(text: str, hypotheses: Sequence[Hypothesis]) -> Outcome:
    alternatives = [
        Alternative(
            each.text,
            [Piece((0, len(text)), (0, len(each.text)), each.alignment, each.derivation)],
            each.score,
            each.features,
        )
        for each in hypotheses
    ]
    return Outcome(alternatives, [warning("cut_short", text)] if hypotheses[0].cut_short else [])


def _plan(passage: Marked, languages: Languages, job: Job) -> _Plan:
    sentences = find_sentences(passage.text, languages.source, job.glossary)
    sentences = with_number_cells(passage.text, sentences, languages)
    phrases = find_marked_phrases(passage, sentences)
    labels = [find_labels(sentence, own, languages) for sentence, own in zip(sentences, phrases, strict=True)]
    return _Plan(passage, sentences, phrases, labels)


async def _translate_labels(chain: Chain, plans: Sequence[_Plan], job: Job) -> dict[str, str]:
    labels = [label for plan in plans for own in plan.labels for label in own]
    if not labels:
        return {}
    translator = SentenceTranslator(chain, SearchOptions(chain.direction, job.beam_size))
    outcomes = await translator.translate(labels, [False] * len(labels))
    return {label.text: outcome.alternatives[0].text for label, outcome in zip(labels, outcomes, strict=True)}


def _plain_phrases(plans: Sequence[_Plan]) -> set[str]:
    """The marked phrases that hold nothing but words."""
    phrases = (
        sentence.part(start, end, continues=False)
        for plan in plans
        for sentence, own in zip(plan.sentences, plan.phrases, strict=True)
        for start, end in own
    )
    return {phrase.text for phrase in phrases if has_words(phrase.text) and not phrase.kept and not phrase.terms}


async def _gloss(chain: Chain, phrases: set[str]) -> dict[str, str]:
    """A rough translation of each phrase on its own. It is only a clue, so nothing checks it."""
    if not phrases:
        return {}
    inputs = [normalise(phrase).lower() for phrase in phrases]
    found = await chain.translate(inputs, SearchOptions(chain.direction))
    return {phrase: hypotheses[0].text for phrase, hypotheses in zip(phrases, found, strict=True)}


def _mark_up(outcome: Outcome, source: Marked, glosses: Mapping[str, str], target: Language, job: Job) -> Outcome:
    alternatives: list[Alternative] = []
    warnings = list(outcome.warnings)
    for translation in outcome.alternatives:
        projection = Projection(source, translation, glosses, target)
        marked = projection.marked()
        if not alternatives:
            warnings += [
                Notice("markup", f"no word of the translation was left for {mark.opening[:60]}{mark.closing[:60]}")
                for mark in projection.emptied
            ]
        pieces = _rendered_pieces(translation.pieces, source, marked) if job.alignments or job.derivation else []
        alternatives.append(replace(translation, text=marked.render(), pieces=pieces))
    return Outcome(alternatives, warnings)


def _rendered_pieces(pieces: Sequence[Piece], source: Marked, target: Marked) -> list[Piece]:
    """Offsets in the texts with their markup."""
    in_source, in_target = source.rendered_offsets(), target.rendered_offsets()
    moved = []
    for piece in pieces:
        alignment = piece.alignment and Alignment(
            [_relative(in_source, word, piece.source) for word in piece.alignment.source_words],
            [_relative(in_target, word, piece.target) for word in piece.alignment.target_words],
            piece.alignment.weights,
        )
        steps = [
            PhraseStep(_relative(in_source, step.source_span, piece.source), step.target, step.score)
            for step in piece.derivation or ()
        ]
        moved.append(Piece(in_source(*piece.source), in_target(*piece.target), alignment, steps))
    return moved


def _relative(move: Callable[[int, int], Span], span: Span, sentence: Span) -> Span:
    origin = move(*sentence)[0]
    start, end = move(sentence[0] + span[0], sentence[0] + span[1])
    return start - origin, end - origin
