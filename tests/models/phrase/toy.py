"""Small random Moses systems, and a plain decoder that tries every derivation. It shares no code with the real one."""

import math
import random
from itertools import product

from models.phrase.decoder import Decoder
from models.phrase.language_model import BEGIN, END, advance_over
from models.phrase.translator import PhraseTranslator
from models.translator import Direction
from training.phrase.moses.importing import import_moses

INI = """\
[distortion-limit]
{limit}
[feature]
KENLM name=LM0 factor=0 order=3 path=lm.arpa
Distortion
WordPenalty
PhrasePenalty
UnknownWordPenalty
LexicalReordering type=wbe-msd-bidirectional-fe-allff num-features=6 path=reordering
PhraseDictionaryMemory name=TM0 num-features=2 path=phrases
[weight]
LM0= {lm}
Distortion0= {distortion}
WordPenalty0= {word_penalty}
PhrasePenalty0= {phrase_penalty}
UnknownWordPenalty0= {unknown_word_penalty}
LexicalReordering0= {reordering_0} {reordering_1} {reordering_2} {reordering_3} {reordering_4} {reordering_5}
TM0= {tm_0} {tm_1}
"""
FEATURES = ["lm", "distortion", "word_penalty", "phrase_penalty", "unknown_word_penalty", "tm_0", "tm_1"]
FEATURES += [f"reordering_{index}" for index in range(6)]


def score_sentence(model, ids):
    return advance_over(model, BEGIN, [*ids, END])[1]


class ToySystem:
    def __init__(self, seed, limit=3):
        rng = self.rng = random.Random(seed)
        self.limit = limit
        self.weights = {name: rng.uniform(-0.2, 1) for name in FEATURES}
        self.ngrams = {(word,): (-rng.uniform(0.1, 2), -rng.random()) for word in ["<unk>", "<s>", "</s>", *"wxy"]}
        for order in 2, 3:
            for context in [ngram for ngram in self.ngrams if len(ngram) == order - 1 and ngram[-1] != "</s>"]:
                for word in rng.sample(["</s>", "<unk>", *"wxy"], rng.randint(0, 3)):
                    backoff = rng.choice([0, -rng.random()]) if order == 2 else 0
                    self.ngrams[*context, word] = (-rng.uniform(0.1, 2), backoff)
        self.pairs = {}
        for source in (words for length in (1, 2, 3) for words in product("abc", repeat=length)):
            for _ in range(rng.choice([0, 1, 2, 2] if len(source) < 3 else [0, 0, 1])):
                target = tuple(rng.choices("wxyz", k=rng.randint(1, 2)))  # z is not in the language model
                orientations = rng.choice([None, [0.6, 0.2, 0.2] * 2, self._probabilities(6)])
                self.pairs[source, target] = self._probabilities(2), orientations

    def _probabilities(self, count):
        return [self.rng.uniform(0.05, 1) for _ in range(count)]

    def write(self, folder):
        def table(column):
            rows = ((*pair, map(str, scores[column])) for pair, scores in self.pairs.items() if scores[column])
            return "".join(" ||| ".join(map(" ".join, row)) + "\n" for row in rows)

        orders = [{ngram: values for ngram, values in self.ngrams.items() if len(ngram) == n} for n in (1, 2, 3)]
        arpa = ["\\data\\", *(f"ngram {n}={len(ngrams)}" for n, ngrams in enumerate(orders, 1))]
        for n, ngrams in enumerate(orders, 1):
            arpa += ["", f"\\{n}-grams:"]
            arpa += [f"{p}\t{' '.join(ngram)}" + (f"\t{b}" if b else "") for ngram, (p, b) in ngrams.items()]
        (folder / "lm.arpa").write_text("\n".join([*arpa, "", "\\end\\\n"]))
        (folder / "phrases").write_text(table(0))
        (folder / "reordering").write_text(table(1))
        (folder / "moses.ini").write_text(INI.format(limit=self.limit, **self.weights))
        return folder / "moses.ini"

    def translator(self, folder):
        return PhraseTranslator(Decoder(import_moses(self.write(folder)), Direction("fr", "en")))

    def log_probability(self, words):
        def log10(ngram):
            if ngram in self.ngrams:
                return self.ngrams[ngram][0]
            return self.ngrams.get(ngram[:-1], (0, 0))[1] + log10(ngram[1:])

        words = ("<s>", *(word if (word,) in self.ngrams else "<unk>" for word in words), "</s>")
        return math.log(10) * sum(log10(words[max(end - 3, 0) : end]) for end in range(2, len(words) + 1))

    def every_translation(self, words):
        """The best score of each distinct text."""
        best = {}
        for steps in self._derivations(tuple(words), frozenset(range(len(words))), 0):
            text = " ".join(word for _, _, target in steps for word in target)
            score = sum(self.weights[name] * value for name, value in self._features(tuple(words), steps).items())
            best[text] = max(score, best.get(text, -math.inf))
        return best

    def _derivations(self, words, left, last_end):
        if not left:
            yield []
        for start, length in product(left, (1, 2, 3)):
            span = set(range(start, start + length))
            can_return = start == min(left) or start + length - min(left) <= self.limit
            if span <= left and abs(start - last_end) <= self.limit and can_return:
                targets = [target for source, target in self.pairs if source == words[start : start + length]]
                for target in targets or [words[start : start + 1]] * (length == 1):
                    for rest in self._derivations(words, left - span, start + length):
                        yield [(start, start + length, target), *rest]

    def _features(self, words, steps):
        features = dict.fromkeys(FEATURES, 0.0)
        features["lm"] = self.log_probability([word for _, _, target in steps for word in target])
        last_start, last_end, last_orientations = 0, 0, None
        for start, end, target in steps:
            scores, orientations = self.pairs.get((words[start:end], target), ([], None))
            turn = 0 if start == last_end else 1 if end == last_start else 2
            features["distortion"] -= abs(start - last_end)
            features["word_penalty"] -= len(target)
            features["phrase_penalty"] += 1
            features["unknown_word_penalty"] -= 0 if scores else 100
            for index, score in enumerate(scores):
                features[f"tm_{index}"] += math.log(score)
            if orientations:
                features[f"reordering_{turn}"] += math.log(orientations[turn])
            if last_orientations:
                features[f"reordering_{3 + turn}"] += math.log(last_orientations[3 + turn])
            last_start, last_end, last_orientations = start, end, orientations
        return features
