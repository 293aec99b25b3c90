import tracemalloc

import numpy as np
import pytest

from models.errors import LimitExceeded, Unsupported
from models.phrase import search as search_module
from models.phrase.options import collect_options
from models.translator import Candidates, Direction, SearchOptions
from tests.models.phrase.toy import ToySystem, score_sentence
from training.phrase.moses.arpa import read_arpa

FR_EN = Direction("fr", "en")
NO_PRUNING = 3000


@pytest.mark.parametrize("seed", range(30))
def test_unpruned_search_lists_every_translation_with_its_best_score(seed, tmp_path):
    toy = ToySystem(seed, limit=seed % 6)
    words = toy.rng.choices("aabbccqw", k=toy.rng.randint(1, 5))  # q and w are unknown, but the LM has w
    expected = toy.every_translation(words)
    translator = toy.translator(tmp_path)

    [everything] = translator.translate([" ".join(words)], SearchOptions(FR_EN, NO_PRUNING, len(expected) + 1))
    [[best]] = translator.translate([" ".join(words)], SearchOptions(FR_EN, NO_PRUNING))

    assert len(everything) == len(expected)
    assert {each.text: each.score for each in everything} == pytest.approx(expected, abs=1e-4)
    assert [each.score for each in everything] == pytest.approx(sorted(expected.values(), reverse=True), abs=1e-4)
    assert best.score == pytest.approx(max(expected.values()), abs=1e-4)


@pytest.mark.parametrize("beam_size", [1, 5])
def test_a_pruned_derivation_covers_the_source_and_adds_up(beam_size, tmp_path):
    toy = ToySystem(1)
    sentence = " ".join(toy.rng.choices("abcq", k=90))  # longer than the 64 bits of a coverage mask
    options = SearchOptions(FR_EN, beam_size, n_best=20, derivation=True)
    [found] = toy.translator(tmp_path).translate([sentence], options)

    assert len({each.text for each in found}) == 20
    for each in found:
        assert " ".join(sentence[slice(*span)] for span in sorted(s.source_span for s in each.derivation)) == sentence
        assert " ".join(step.target for step in each.derivation) == each.text
        assert sum(step.score for step in each.derivation) == pytest.approx(each.score)
        assert each.features["lm"] == pytest.approx(toy.log_probability(each.text.split()), abs=1e-3)


def test_work_and_memory_grow_with_the_length_alone(tmp_path):
    toy = ToySystem(2)
    decoder = toy.translator(tmp_path).decoder
    system, weights = decoder.system, decoder.system.settings.weight_vector

    def cost(length):
        source = decoder.surface.read(" ".join(["a b c q"] * (length // 4)))
        words = decoder.number(source)
        tracemalloc.start()
        options = collect_options(system.table, system.language_model, weights, words, np.zeros_like(words), 3, 20)
        lattice = search_module.search(options, system.language_model, weights, search_module.Limits(3, 10, 80, True))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert lattice.arcs[lattice.final]["gap"] == length
        return np.array([np.count_nonzero(lattice.arcs["option"]), peak])

    cost(4)
    assert cost(4000) / cost(400) == pytest.approx([10, 10], rel=0.2)


@pytest.mark.parametrize("seed", range(5))
def test_the_automaton_backs_off_as_the_arpa_format_says(seed, tmp_path):
    toy = ToySystem(seed)
    toy.write(tmp_path)
    model, vocabulary = read_arpa(tmp_path / "lm.arpa")
    for length in range(30):
        words = toy.rng.choices("wxyz", k=length)
        ids = [vocabulary.index(word) if word in vocabulary else 99 for word in words]
        assert score_sentence(model, ids) == pytest.approx(toy.log_probability(words), abs=1e-4)


@pytest.mark.parametrize(
    ("length", "options"), [(100_001, {}), (30_000, {"n_best": 1000}), (2001, {"alignments": True})]
)
def test_a_sentence_past_the_limits_is_refused(length, options, tmp_path):
    with pytest.raises(LimitExceeded, match=f"{length:,} words"):
        ToySystem(0).translator(tmp_path).translate(["a " * length], SearchOptions(FR_EN, **options))


def test_an_empty_sentence_has_an_empty_translation_and_scoring_is_refused(tmp_path):
    translator = ToySystem(0).translator(tmp_path)
    assert [[each.text for each in found] for found in translator.translate(["", " "], SearchOptions(FR_EN))] == [
        [""]
    ] * 2
    with pytest.raises(Unsupported, match="neural"):
        translator.score([Candidates("a", ["x"])], FR_EN)
