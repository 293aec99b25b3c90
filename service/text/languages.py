"""How languages are written. One that is not listed is still translated, with fewer checks."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from models.translator import Direction
from service.text.lexicons import Lexicon, find_lexicon


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    letters: str | None = None  # those beyond a to z, if it is written in the Latin script
    decimal_mark: str | None = None
    group_mark: str = " "
    quotes: tuple[str, str] = ('"', '"')
    high_punctuation_space: str = ""  # before ? ! : ;
    relative_length: float | None = None  # of a text in characters, where English is 1
    abbreviations: frozenset[str] = frozenset()  # that the sentence splitter lacks, and that seldom end a sentence
    titles: frozenset[str] = frozenset()  # before a person's name
    articles: frozenset[str] = frozenset()
    place_words: frozenset[str] = frozenset()  # prepositions that seldom come before a person's name
    conjunctions: frozenset[str] = frozenset()
    doubled_words: frozenset[str] = frozenset()  # that grammar puts twice in a row
    stressed_words: frozenset[str] = frozenset()  # short words that are no acronyms when written in capitals
    elided_words: frozenset[str] = frozenset()  # that lose their last letter before a vowel
    interface_verbs: frozenset[str] = frozenset()  # before a button's or a menu's name; with a capital, only so
    around_labels: frozenset[str] = frozenset()  # what stands between such a verb and that name, or just after it
    capitalises_nouns: bool = False
    has_bare_nouns: bool = True  # whether a sentence may begin with a common noun, without an article


class Languages(NamedTuple):
    source: Language
    target: Language

    @classmethod
    def of(cls, direction: Direction) -> "Languages":
        return cls(language(direction.source), language(direction.target))

    @property
    def lexicon(self) -> Lexicon | None:
        return find_lexicon(self.source.code, self.target.code)

    @property
    def target_lexicon(self) -> Lexicon | None:
        return find_lexicon(self.target.code, self.source.code)


def language(code: str) -> Language:
    return _KNOWN.get(code) or _KNOWN.get(re.split("[-_]", code)[0]) or Language(code)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_KNOWN = {
    known.code: known
    for known in (
        Language(
            "en",
            letters="",
            decimal_mark=".",
            group_mark=",",
            relative_length=1.0,
            abbreviations=_words("approx cf dept excl incl ref tel"),
            titles=_words("Mr Mrs Ms Miss Dr"),
            articles=_words("a an the"),
            place_words=_words("in on"),
            conjunctions=_words("and but or because while whereas although which when where so then"),
            doubled_words=_words("had that"),
            interface_verbs=_words("choose click open press select tap") | {"Go to"},
            around_labels=_words("and button from here if key link menu on option or tab the then to when"),
            stressed_words=_words(
                "all and any are best big both can can't do does don't each ever free good here hot huge is last "
                "love much must my new next no none not note now off one only read real sale so stop that the this "
                "too very was will yes you your"
            ),
        ),
        Language(
            "fr",
            letters="àâæçéèêëîïôœùûüÿ",
            decimal_mark=",",
            quotes=("« ", " »"),
            high_punctuation_space=" ",
            relative_length=1.15,
            abbreviations=_words(
                "Mme Mmes Mlle Mlles Me Mgr Dr Pr Prof Mr Mrs St Ste Jr av apr bd boul cf chap env fig réf tél vs "
                "janv févr avr juil juill oct nov déc"
            ),
            titles=_words("M MM Mme Mmes Mlle Dr Mr"),
            articles=_words("le la les l' un une du des"),
            place_words=_words("au aux à en"),
            conjunctions=_words("et mais ou car puis tandis alors lorsque parce qui dont"),
            doubled_words=_words("nous vous faire en"),
            stressed_words=_words("bien ici ne non note oui pas plus rien sans seul stop tous tout très trop vous"),
            elided_words=_words("le la de je me te se ne que"),
            interface_verbs=_words("allez appuie appuyez choisissez clique cliquer cliquez ouvrez sélectionnez"),
            around_labels=_words("afin bouton dans et ici la le lien menu ou pour puis si sur touche"),
            has_bare_nouns=False,
        ),
        Language(
            "de",
            letters="äöüß",
            decimal_mark=",",
            group_mark=".",
            quotes=("„", "“"),
            relative_length=1.15,
            conjunctions=_words("und aber oder denn weil während"),
            doubled_words=_words("der die das sie"),
            capitalises_nouns=True,
        ),
        Language("es", letters="áéíñóúü", decimal_mark=",", relative_length=1.1),
        Language("it", letters="àèéìîòóù", decimal_mark=",", group_mark=".", relative_length=1.1),
        Language("pt", letters="áàâãçéêíóôõúü", decimal_mark=",", relative_length=1.05),
        Language("nl", letters="áéèëíïóöúü", decimal_mark=",", group_mark=".", relative_length=1.1),
        Language("ro", letters="ăâîșțşţ", decimal_mark=",", group_mark=".", relative_length=1.1),
        Language("pl", letters="ąćęłńóśźż", decimal_mark=",", relative_length=1.05),
        Language("sv", letters="åäöé", decimal_mark=",", relative_length=1.0),
        Language("ru", decimal_mark=",", quotes=("«", "»"), relative_length=1.05),
        Language("uk", decimal_mark=",", quotes=("«", "»"), relative_length=1.0),
    )
}
