"""Translates marked texts of one language pair: finds their sentences, and puts layout and markup back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from models.translator import Alignment, Hypothesis, PhraseStep, SearchOptions, Span
from service.text.assembly import Outcome, assemble
from service.text.chain import Chain
from service.text.job import Job
from service.text.languages import Language
from service.text.layout import Sentence, find_sentences
from service.text.markup.marked import Marked
from service.text.markup.projection import Projection, find_marked_phrases
from service.text.offload import compute
from service.text.results import Alternative, Notice, Piece, warning
from service.text.scoring import Scorer
from service.text.sentences.translator import SentenceTranslator
from service.text.typography import normalise


@dataclass(slots=True)
class _Plan:
    passage: Marked
    sentences: list[Sentence]
    aligned: list[bool]
    phrases: list[Sentence]  # that markup holds


async def translate_passages(chain: Chain, passages: Sequence[Marked], job: Job) -> list[Outcome]:
    """If the job is scored, each text gets its `depth` best translations, in the order of their scores."""
    options = SearchOptions(chain.direction, job.beam_size, job.depth, False, job.alignments, job.derivation)
    if job.is_raw:
        texts = [passage.text for passage in passages]
        return list(map(_as_written, texts, await chain.translate(texts, replace(options, scores=job.is_scored))))
    size = sum(len(passage.text) + len(passage.marks) for passage in passages)
    plans = await compute(size, lambda: [_plan(passage, chain.languages.source, job) for passage in passages])
    sentences = [sentence for plan in plans for sentence in plan.sentences]
    aligned = [flag for plan in plans for flag in plan.aligned]
    translated = await SentenceTranslator(chain, options).translate(sentences, aligned)
    scorer = Scorer(chain)
    if job.depth > 1 and any(len(plan.sentences) > 1 for plan in plans):  # scores choose which go together
        translated = await scorer.rank([sentence.text for sentence in sentences], translated)
    glosses = await _gloss(chain, {phrase.text for plan in plans for phrase in plan.phrases})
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


def _plan(passage: Marked, language: Language, job: Job) -> _Plan:
    sentences = find_sentences(passage.text, language, job.glossary)
    if not passage.marks:
        return _Plan(passage, sentences, [False] * len(sentences), [])
    return _Plan(passage, sentences, *find_marked_phrases(passage, sentences))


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
