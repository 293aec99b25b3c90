import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.phrase.surface import PlainText
from models.phrase.tokens import Tokeniser


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("fr", "(l’eau), « oui » !", "(￭ l'￭ eau ￭) ￭, « oui » !"),
        ("fr-CA", "qu'⟦0⟧ a 3,5 %...", "qu'￭ ⟦0⟧ a 3,5 % ￭..."),
        ("en", "\"O'Brien's well-known,\" he said.", "\"￭ O'Brien ￭'s well ￭-￭ known ￭, ￭\" he said ￭."),
        ("en", "⟦0⟧Hi⟦1⟧ (⟦2⟧) at 10:30", "⟦0⟧￭ Hi ￭⟦1⟧ (￭ ⟦2⟧ ￭) at 10:30"),
        ("zh", "我们。", "我 ￭们 ￭。"),
    ],
)
def test_tokens(language, text, tokens):
    assert " ".join(token.form for token in Tokeniser(language).split(text)) == tokens


@given(st.text(st.sampled_from("aBß1 .,-'’(￭⟦⟧é\u0301😀我") | st.characters()), st.sampled_from(["en", "fr", "de"]))
def test_unknown_text_comes_back_as_it_was(text, language):
    text = f"x {text}"
    surface = PlainText(language, {})
    source = surface.read(text)
    assert surface.write(" ".join(source.copies), source) == " ".join(text.split())


@pytest.mark.parametrize(
    ("sentence", "looked_up", "translation", "written"),
    [
        ("The house", "the house", "la maison", "La maison"),
        ("the house", "the house", "la maison", "la maison"),
        ("“The house", "“￭ the house", "« l'￭ abri", "« L'abri"),
        ("Bush", "Bush", "Bush", "Bush"),
        ("THE HOUSE", "the house", "la maison", "LA MAISON"),
        ("The npm", "the npm", "npm", "npm"),
        ("iPhone house", "iPhone house", "la maison iPhone", "La maison iPhone"),
        ("the Zorb-7 house-7", "the Zorb￭-￭7 house ￭-￭ 7", "la", "la"),
    ],
)
def test_case_and_compounds(sentence, looked_up, translation, written):
    surface = PlainText("en", {word: index for index, word in enumerate(["the", "Bush", "house", "The", "bush", "7"])})
    source = surface.read(sentence)
    assert " ".join(token.form for token in source.tokens) == looked_up
    assert surface.write(translation, source) == written
