import random
from itertools import product

import numpy as np
import pytest
import sacrebleu

from models.nbest import NBestEntry
from training.tuning.mert import _best_step, optimise
from training.tuning.rescoring import bleu_with, pool_of, tune_weights
from training.tuning.statistics import BleuCounter, bleu

NAMES = ["score", "noise", "constant"]
WORDS = ["le", "chat,", "l'eau", "3.5", "(dort).", "1-2", "a&amp;b", "«\u00a0oui\u00a0»", ".5", "x."]


def noisy_pool(sentences, candidates, seed=0):
    """The score counts the words that a candidate has right, but under `noise`, which must be taken away."""
    rng, entries = random.Random(seed), []
    references = [rng.choices(WORDS, k=10) for _ in range(sentences)]
    for (segment, reference), _ in product(enumerate(references), range(candidates)):
        right, noise = rng.randint(2, 10), rng.gauss(0, 10)
        text = " ".join(reference[:right] + ["faux"] * rng.randint(0, 10 - right))
        entries.append(NBestEntry(segment, text, {"noise": noise, "constant": 1.0}, right + noise))
    return pool_of(entries, [[" ".join(reference)] for reference in references], "fr")[0]


@pytest.mark.parametrize("references", [1, 3])
def test_statistics_are_sacrebleus(references):
    rng, counter = random.Random(0), BleuCounter("fr")
    texts, *truths = (
        [" ".join(rng.choices(WORDS, k=rng.randint(0, 9))) for _ in range(99)] for _ in range(references + 1)
    )
    total = sum(counter.count([text], truth)[0] for text, *truth in zip(texts, *truths, strict=True))

    expected = sacrebleu.corpus_bleu(texts, truths)
    assert total.tolist() == [expected.sys_len, expected.ref_len, *expected.counts, *expected.totals]
    assert bleu(total) == pytest.approx(expected.score)


@pytest.mark.parametrize(("language", "tokens"), [("zh-Hant", 4), ("ja", 5), ("jam", 3)])
def test_a_script_without_spaces_is_counted_by_character(language, tokens):
    assert BleuCounter(language).count(["小猫 OK!"], ["猫"])[0, 0] == tokens


@pytest.mark.parametrize("seed", range(5))
def test_the_line_search_is_never_beaten_by_a_grid(seed):
    pool = noisy_pool(8, 6, seed)
    weights, direction = np.random.default_rng(seed).normal(size=(2, 3))

    step, score = _best_step(pool, pool.features @ weights, pool.features @ direction, 3.0)

    assert pool.bleu_under(weights + step * direction) == pytest.approx(score)
    assert max(pool.bleu_under(weights + other * direction) for other in np.linspace(-3, 3, 500)) <= score + 1e-9


def test_tuned_weights_carry_over_to_other_sentences():
    weights = tune_weights(noisy_pool(100, 20), NAMES)
    test = noisy_pool(100, 20, seed=1)
    assert bleu_with(test, NAMES, weights) > test.oracle_bleu() - 1
    assert test.first_bleu() < test.oracle_bleu() - 20


def test_fixed_weights_stay():
    weights = optimise(noisy_pool(50, 10), np.array([1.0, 0, 7]), fixed=[0])
    assert weights == pytest.approx([1, -1, 7], abs=0.1)
    assert (weights[0], weights[2]) == (1, 7)


def test_the_oracle_finds_the_best_choice_of_a_small_pool():
    pool = noisy_pool(4, 4)
    best = max(pool.bleu_of(pool.offsets[:-1] + choice) for choice in product(range(4), repeat=4))
    assert pool.oracle_bleu() == pytest.approx(best)
    assert pool.first_bleu() < best
