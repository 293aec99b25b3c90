import pytest

from models.artifact import Manifest, write_artifact
from models.catalog import Catalog
from models.errors import InvalidInput, UnknownModel, UnsupportedLanguagePair
from models.translator import Direction


@pytest.fixture
def folder(tmp_path):
    for name, kind, pairs in [
        ("a-phrases", "phrase", "en-fr en-de"),
        ("big", "imported", "en-fr fr-en en-de"),
        ("czech", "attention", "fr-cs cs-de cs-pl"),
    ]:
        languages = [Direction(*pair.split("-")) for pair in pairs.split()]
        with write_artifact(tmp_path / name, Manifest(kind=kind, languages=languages, settings={})):
            pass
    return tmp_path


def chosen(catalog, pair):
    return [(leg.models[0].name, str(leg.direction)) for leg in catalog.legs_for(Direction(*pair.split("-")))]


@pytest.mark.parametrize(
    ("prefer", "names"),
    [
        ([], ["en-fr", "en-fr", "big"]),
        (["a-phrases", "big"], ["a-phrases", "big", "a-phrases"]),
        (["fr-en=big"], ["en-fr", "big", "big"]),
    ],
)
def test_the_choice_is_preferred_then_bundled_then_by_kind(folder, prefer, names):
    catalog = Catalog([folder], prefer)
    assert [chosen(catalog, pair)[0][0] for pair in ("en-fr", "fr-en", "en-de")] == names


def test_a_pivot_is_english_if_it_can_be_and_never_two(folder):
    catalog = Catalog([folder])
    assert chosen(catalog, "fr-de") == [("en-fr", "fr-en"), ("big", "en-de")]
    assert chosen(catalog, "fr-pl") == [("czech", "fr-cs"), ("czech", "cs-pl")]
    assert catalog.targets()["en"] == ["cs", "de", "fr"]
    with pytest.raises(UnsupportedLanguagePair, match="en-pl"):
        chosen(catalog, "en-pl")


@pytest.mark.parametrize(("entry", "error"), [("bog", UnknownModel), ("de-en=big", InvalidInput)])
def test_a_misspelt_preference_is_refused(folder, entry, error):
    with pytest.raises(error):
        Catalog([folder], [entry]).check_preferences()
