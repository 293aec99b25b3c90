"""The bundled model on its default path, and the promises that it keeps."""

import copy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from safetensors.numpy import load_file

from models.catalog import Catalog
from models.errors import LimitExceeded
from models.loading import load_translator
from models.neural.loading import assemble, load_vocabularies
from models.neural.settings import ResidualShape
from models.neural.translator import NeuralTranslator
from models.neural.weights import Weights
from models.runtime import Runtime
from models.textfiles import read_lines
from models.translator import Candidates, Direction, SearchOptions

TO_FRENCH, TO_ENGLISH = Direction("en", "fr"), Direction("fr", "en")
SENTENCES = [
    "The cat sleeps on the mat.",
    "Hello!",
    "The committee will publish its report in March, after hearing from farmers, teachers and local officials.",
    "She gave ⟦3⟧ to ⟦7⟧ yesterday.",
    "Prices rose by 4.5% in 2019.",
    "Why not?",
    "We walked along the river until the rain began.",
]
STARTER_NAMES = {
    "embedding.": "table.",
    ".rnn.lstm.": ".recurrence.cells.",
    ".rnn.norm.": ".recurrence.norm.",
    ".ffn.norm.": ".up.norm.",
    ".ffn.": ".",
    ".attention.norm.": ".query.norm.",
    ".attention.": ".",
}


@pytest.fixture(scope="module")
def artifact():
    return Catalog().named("en-fr")


@pytest.fixture(scope="module")
def translator(artifact):
    return load_translator([artifact], Runtime())


def best_texts(translator, sentences, direction=TO_FRENCH, **options):
    return [found[0].text for found in translator.translate(sentences, SearchOptions(direction, **options))]


def test_it_is_under_30_megabytes(artifact):
    assert sum(path.stat().st_size for path in artifact.path.iterdir()) < 30e6


def test_it_translates_both_ways_and_carries_placeholders(translator):
    french = best_texts(translator, SENTENCES)
    assert french[0] == "Le chat dort sur le tapis."
    assert french[3].count("⟦3⟧") == french[3].count("⟦7⟧") == 1
    assert best_texts(translator, ["Où est la gare ?"], TO_ENGLISH) == ["Where is the station?"]


def test_the_float_path_gives_the_original_checkpoints_output(shared, artifact):
    arrays = load_file(shared / "starter/weights.safetensors")
    for theirs, ours in STARTER_NAMES.items():
        arrays = {name.replace(theirs, ours): array for name, array in arrays.items()}
    network = assemble(ResidualShape(), Weights(arrays), Runtime(precision="float32"))
    sentences = list(read_lines(shared / "data/wmt/newstest2013.en"))[:5]
    reference = subprocess.run(
        [sys.executable, "-B", "-X", "utf8", "decode.py", ".", "fr", "1"],
        input="\n".join(sentences),
        cwd=shared / "starter",
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert (
        best_texts(NeuralTranslator([network], *load_vocabularies(artifact)), sentences)
        == reference.stdout.splitlines()
    )


@pytest.mark.parametrize("beam_size", [1, 4])
def test_results_are_identical_alone_and_in_a_batch(translator, beam_size):
    options = SearchOptions(TO_FRENCH, n_best=beam_size, scores=True, alignments=True)
    assert translator.translate(SENTENCES, options) == [translator.translate([s], options)[0] for s in SENTENCES]


def test_threads_that_share_a_new_translator_get_their_own_results(artifact, translator):
    options, new = SearchOptions(TO_FRENCH, alignments=True), load_translator([artifact], Runtime())
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda text: new.translate([text], options)[0], SENTENCES * 3))
    assert results == translator.translate(SENTENCES, options) * 3


def test_the_shortcut_finds_what_the_whole_output_layer_does(translator):
    plain = copy.copy(translator)
    plain.shortcuts = {}
    assert set(translator.shortcuts) == {"en", "fr"}
    assert best_texts(translator, SENTENCES) == best_texts(plain, SENTENCES)


def test_rescoring_an_n_best_list_gives_its_scores(translator):
    [found] = translator.translate(SENTENCES[2:3], SearchOptions(TO_FRENCH, n_best=80, scores=True))
    texts, scores = [each.text for each in found], [each.score for each in found]
    assert len(set(texts)) == len(texts) > 70
    assert scores == sorted(scores, reverse=True)
    [again] = translator.score([Candidates(SENTENCES[2], texts[::-1])], TO_FRENCH)
    assert [score.normalised for score in again] == scores[::-1]


def test_empty_and_repeated_candidates_get_scores(translator):
    segments = [Candidates("Hello!", []), Candidates("Hello!", ["Bonjour !", "", "Bonjour !"])]
    none, (good, empty, repeated) = translator.score(segments, TO_FRENCH)
    assert none == []
    assert good == repeated
    assert empty.length == 1
    assert empty.normalised < good.normalised < 0


def test_alignments_follow_reordered_words(translator):
    source = "She has a green hat."
    [[found]] = translator.translate([source], SearchOptions(TO_FRENCH, alignments=True))
    words = [source[start:end] for start, end in found.alignment.source_words]
    links = {
        found.text[start:end]: words[row.index(max(row))]
        for (start, end), row in zip(found.alignment.target_words, found.alignment.weights, strict=True)
    }
    assert (links["chapeau"], links["vert"]) == ("hat", "green")
    assert [sum(row) for row in found.alignment.weights] == pytest.approx([1] * len(links), abs=1e-4)


def test_tokenising_on_another_thread_changes_nothing(translator):
    overlapped = copy.copy(translator)
    overlapped.budget = translator.budget._replace(overlapped_sentences=2)
    assert best_texts(overlapped, SENTENCES) == best_texts(translator, SENTENCES)


def test_an_overlong_sentence_is_refused_with_the_limit(translator):
    with pytest.raises(LimitExceeded, match="the limit is 1,024"):
        best_texts(translator, ["word " * 2000])
