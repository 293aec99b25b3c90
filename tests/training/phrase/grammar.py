"""A tiny English and French whose word alignment is known, and in which adjectives change sides."""

import random

NOUNS = {"cat": "chat", "dog": "chien", "book": "livre", "bird": "oiseau", "king": "roi", "wall": "mur", "bed": "lit"}
ADJECTIVES = {"red": "rouge", "black": "noir", "green": "vert", "sad": "triste", "heavy": "lourd"}
VERBS = {"sees": "voit", "likes": "aime", "takes": "prend", "finds": "trouve", "wants": "veut"}
ARTICLES = {"this": "ce", "a": "un", "my": "mon"}
WORDS = NOUNS | ADJECTIVES | VERBS | ARTICLES | {".": ".", "?": "?"}


def sentence_pairs(count, seed=0):
    rng = random.Random(seed)

    def noun_phrase():
        article, noun = rng.choice(list(ARTICLES)), rng.choice(list(NOUNS))
        adjectives = rng.sample(list(ADJECTIVES), rng.randint(0, 1))
        return [article, *adjectives, noun], [article, noun, *adjectives]

    pairs = []
    for _ in range(count):
        subject, verb, complement, end = noun_phrase(), rng.choice(list(VERBS)), noun_phrase(), rng.choice(".?")
        english = " ".join([*subject[0], verb, *complement[0]]) + end
        french = " ".join(WORDS[word] for word in [*subject[1], verb, *complement[1]]) + (" ?" if end == "?" else ".")
        pairs.append((english.capitalize(), french.capitalize()))
    return pairs


def write_corpus(path, pairs):
    path.write_text("en\tfr\n" + "".join(f"{english}\t{french}\n" for english, french in pairs))
    return path
