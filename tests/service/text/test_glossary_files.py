import pytest

from models.errors import InvalidInput
from service.text.glossary_files import read_glossary


def terms(tmp_path, content, name="terms.csv", source="en", target="fr", text="term source car, red house; voiture"):
    (tmp_path / name).write_bytes(content.encode())
    return [term.output for term in read_glossary(tmp_path / name, source, target).find(text, [])]


@pytest.mark.parametrize(
    "content",
    [
        "car,voiture\nred house,maison rouge",
        "car,voiture\rred house,maison rouge\r",
        '\ufeffMy terms;\r\n\r\n car ; voiture \r\n;\r\n"red house";maison rouge;\r\n',
        "Term\tTranslation\ncar\tvoiture\nred house\tmaison rouge\n",
        "Our terms\nNote,French,EN-us,de\nnew,voiture,car,Auto\n,maison rouge,red house\n,,term,Begriff\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert terms(tmp_path, content) == ["voiture", "maison rouge"]


def test_a_header_of_languages_serves_both_ways(tmp_path):
    assert terms(tmp_path, "en,fr\ncar,voiture", source="fr", target="en") == ["car"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "car,voiture\nhouse\n", "line 2"),
        ("a.csv", "car,voiture,Auto\n", "header"),
        ("a.csv", "car,voiture\ncar,auto\n", "line 2.*second translation"),
        ("a.csv", "en,de\ncar,Auto\n", "not en-fr"),
        ("a.csv", "", "no terms"),
        ("a.csv", "car,voiture".encode("utf-16-le").decode(), "UTF-8"),
        ("a.json", '{"car": "auto",\n}', "trailing comma at line 2"),
        ("a.json", '{"car": null}', "car: .*string"),
        ("a.json", '["car"]', "JSON object"),
        ("a.json", '{"car": " "}', "empty"),
    ],
)
def test_an_ambiguous_file_is_refused(tmp_path, name, content, message):
    with pytest.raises(InvalidInput, match=message):
        terms(tmp_path, content, name)
