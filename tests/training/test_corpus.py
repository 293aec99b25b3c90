import bz2
import csv
import gzip
import io
import zipfile
from collections import Counter

import click
import pytest
from click.testing import CliRunner

from models.errors import InvalidInput
from models.translator import Direction
from passeur.corpus_options import CorpusCommand, corpus_options
from training.corpus import describe_dropped, read_pairs

EN_FR, FR_EN = Direction("en", "fr"), Direction("fr", "en")
PAIRS = [
    ("The cat is sleeping on the bed.", "Le chat dort sur le lit."),
    ('"Yes," she said, "we are coming."', "« Oui », dit-elle, « nous venons\u00a0! »"),
    ('"Where is the station?', "« Où est la gare ?"),
    ("They would like some water; it is hot.", "Ils voudraient de l'eau ; il fait chaud."),
]
FLIPPED = [(french, english) for english, french in PAIRS]
ENGLISH, FRENCH = ("".join(f"{line}\n" for line in side) for side in zip(*PAIRS, strict=True))
TSV = "".join(f"{english}\t{french}\n" for english, french in PAIRS)


def spreadsheet(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


TABLES = {
    "plain.tsv": TSV,
    "tabs.txt": TSV,
    "packed.tsv.bz2": bz2.compress(TSV.encode()),
    "windows.TSV": "\ufeff" + TSV.replace("\n", "\r\n"),
    "header.tsv": "en\tfr\n" + TSV,
    "title.tsv": "Our memory\n\nEnglish\tFrançais\n" + TSV + "\t\n\n",
    "roles.tsv": "Source text\tTarget text\n" + TSV,
    "kaggle.csv": spreadsheet([("English words/sentences", "French words/sentences"), *PAIRS]),
    "datasets.tsv": "translation.en\ttext_fra_Latn\n" + TSV,
    "remarks.tsv": "Source (EN)\tTarget (FR)\n" + TSV,
    "titled-quoted.tsv": "Our memory\n" + spreadsheet(PAIRS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "fast-align.txt": TSV.replace("\t", " ||| "),
    "excel.tsv": spreadsheet(PAIRS, delimiter="\t"),
    "quoted.tsv": spreadsheet(PAIRS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "commas.csv": spreadsheet(PAIRS),
    "semicolons.csv": spreadsheet([("FR_ca", "note", "eng"), *((f, "", e) for e, f in PAIRS)], delimiter=";"),
    "numbered.csv": spreadsheet([(n, f, n + 9, e) for n, (e, f) in enumerate(PAIRS)]),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_gives_the_same_pairs_however_it_was_saved(write, name):
    path = write(name, TABLES[name])
    assert list(read_pairs([path], EN_FR)) == PAIRS
    assert list(read_pairs([path], FR_EN)) == FLIPPED


def test_columns_settle_what_the_text_cannot(write):
    path = write("codes.tsv", "aa\tbb\tcc\ndd\tee\tff\n")
    with pytest.raises(InvalidInput, match=r"3 columns.*--columns"):
        list(read_pairs([path], Direction("xx", "yy")))
    assert list(read_pairs([path], Direction("xx", "yy"), columns=["yy", "note", "xx"])) == [("cc", "aa"), ("ff", "dd")]


def test_a_spreadsheets_quoted_cells_may_hold_tabs_and_line_breaks(write):
    rows = [("Name:\tcat", "Nom :\tchat"), ("one\ntwo\nthree", "un\n\ndeux"), ('a "b"\tc', "d"), ("e", "f\ng")]
    path = write("c.tsv", spreadsheet([("en", "fr"), *PAIRS * 3, *rows, *PAIRS], delimiter="\t"))
    flattened = [tuple(" ".join(text.split()) for text in row) for row in rows]
    assert list(read_pairs([path], EN_FR)) == [*PAIRS * 3, *flattened, *PAIRS]


def test_quotation_marks_around_commas_are_excels_only_if_it_put_them_around_all(write):
    quoted = "en\tfr\n" + '"Yes, sir."\t"Oui, monsieur."\nNo.\tNon.\n' * 3
    assert next(read_pairs([write("c.tsv", quoted)], EN_FR)) == ("Yes, sir.", "Oui, monsieur.")
    assert next(read_pairs([write("c.tsv", quoted + "No, sir.\tNon.")], EN_FR)) == ('"Yes, sir."', '"Oui, monsieur."')


def test_a_language_that_reads_as_its_neighbour_still_orders_the_columns(write):
    pair = (
        "The children are playing in the garden with their dog.",
        "Djeca se igraju u vrtu sa svojim psom tisuću puta.",
    )
    for code in ("hr", "bs", "bos"):
        assert list(read_pairs([write("c.tsv", "\t".join(pair))], Direction(code, "en"))) == [pair[::-1]]


def test_the_likelier_of_two_columns_for_one_language_is_taken(write):
    path = write("c.csv", "id,fr-FR,fr-CA,Indonesian\n7,un e-mail,un courriel,sebuah surel\n")
    assert list(read_pairs([path], Direction("id", "fr-CA"))) == [("sebuah surel", "un courriel")]


def test_one_known_language_orders_the_columns(write):
    assert list(read_pairs([write("c.tsv", TSV)], Direction("xx", "en"))) == FLIPPED


@pytest.mark.parametrize(
    ("names", "given"),
    [
        (("c.en", "c.fr"), ("c.en", "c.fr")),
        (("c.en-fr.en", "c.en-fr.fr"), ("c.en-fr.fr", "c.en-fr.en")),
        (("c.en", "c.fr"), ("c.fr",)),
        (("c.en", "c.fr"), ("c",)),
        (("c.en-US", "c.fr-FR"), ("c",)),
        (("english.txt", "french.txt"), ("french.txt", "english.txt")),
        (("one.txt", "two.txt"), ("two.txt", "one.txt")),
    ],
)
def test_aligned_files_find_each_other(write, tmp_path, names, given):
    write(names[0], ENGLISH), write(names[1], FRENCH)
    assert list(read_pairs([tmp_path / name for name in given], EN_FR)) == PAIRS


def test_several_aligned_corpora_pair_by_name(write):
    paths = [write("a.en", "a\n"), write("b.en", "b\n"), write("b.fr.gz", gzip.compress(b"B")), write("a.fr", "A\n\n")]
    assert list(read_pairs(paths, EN_FR)) == [("a", "A"), ("b", "B")]


def test_breaks_inside_a_line_shift_nothing(write):
    paths = [write("c.en", "one\u2028two\nthree\rfour\nfive\n"), write("c.fr", "un\ndeux\x85trois\ncinq\n")]
    assert list(read_pairs(paths, EN_FR)) == [("one two", "un"), ("three four", "deux trois"), ("five", "cinq")]
    table = write("c.csv", 'en,fr\n"one\ntwo",un\nthree\rfour,deux\n')
    assert list(read_pairs([table], EN_FR)) == [("one two", "un"), ("three four", "deux")]
    table = write("c.tsv", 'en\tfr\n"one\ntwo"\tun\n"three\t"trois\nfour"\tquatre"\n')
    assert list(read_pairs([table], EN_FR)) == [("one two", "un"), ('"three', '"trois'), ('four"', 'quatre"')]


def test_dropped_pairs_are_counted_by_reason(write):
    dropped = Counter()
    assert list(read_pairs([write("c.tsv", TSV + "alone\n \tvide\nempty\t\na\tb\tc\n")], EN_FR, dropped)) == PAIRS
    assert describe_dropped(dropped) == "dropped 4 (a side is empty: 2, too few columns: 1, too many columns: 1)"


TMX = """<?xml version="1.0" encoding="UTF-16"?><tmx version="1.4"><header/><body>
<tu><tuv xml:lang="FR-ca"><seg>Le <bpt i="1">&lt;b></bpt>chat<ept i="1">&lt;/b></ept> <hi>noir</hi></seg></tuv>
<tuv xml:lang="de"><seg>Katze</seg></tuv><tuv lang="en-US"><note>no</note><seg>The black cat</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Alone</seg></tuv></tu></body></tmx>"""


def test_tmx_gives_text_without_formatting_codes(write):
    path, dropped = write("memory.tmx.gz", gzip.compress(TMX.encode("utf-16"))), Counter()
    assert list(read_pairs([path], EN_FR, dropped)) == [("The black cat", "Le chat noir")]
    assert dropped == {"a language is missing": 1}
    with pytest.raises(InvalidInput, match="no en-es pairs; its languages: FR-ca, de, en, en-US"):
        list(read_pairs([path], Direction("en", "es")))


def test_opus_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "en-fr.txt.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        members = {
            "B.en-fr.en": ENGLISH,
            "B.en-fr.fr.gz": gzip.compress(FRENCH.encode()),
            "B.en-fr.ids": "1\t1",
            "B.en-fr.xml": "",
            "README": "x",
        }
        for name, content in members.items():
            archive.writestr(name, content)
    assert list(read_pairs([tmp_path / "en-fr.txt.zip"], FR_EN)) == FLIPPED


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"c.en": ENGLISH, "c.fr": FRENCH + "Encore.\n"}, r"c.en has 4 lines and .*c.fr has 5"),
        ({"c.txt": ENGLISH}, "one column and no partner"),
        ({"c.tsv": ENGLISH}, "one column and no partner"),
        ({"c.tsv": TSV.replace("\n", "\r")}, "CR alone"),
        ({"c.tsv": (TSV + '"A\vcat"\tchat').replace("\n", "\r").replace("\v", "\n")}, "CR alone"),
        ({"c.csv": "id,target\n1,Le chat dort.\n2,Il pleut.\n"}, "has 'target', and no column for the other"),
        ({"c.tsv": "en\tfr\n"}, "holds no en-fr sentence pairs"),
        ({"c.csv": 'en,fr\na,b\n"open,c\nd,e\n'}, "line 3"),
        ({"c.tsv": TSV.encode("latin-1")}, "line 2: this is not UTF-8"),
        ({"c.tmx": "<tmx><body>"}, "not a readable TMX"),
        ({"c.tmx": '<?xml version="1.0" encoding="Shift_JIS"?><tmx/>'}, "not a readable TMX.*encodings"),
        ({"c.zip": "text"}, "not a readable zip"),
        ({"c.en.jsonl": ENGLISH, "c.fr.jsonl": FRENCH}, "cannot read .*jsonl: a corpus is"),
        ({"c.en": ENGLISH, "c.de": FRENCH}, "c.de is named for a language that is not in en-fr"),
        ({"c.tsv": "English\tGerman\n" + TSV}, "names German, which is not in en-fr"),
        ({"c.tsv": "en\tfr\na\t\n"}, "holds no en-fr sentence pairs.*a side is empty: 1"),
        ({"c.csv": 'a,b\n"' + "c" * 200_000}, "line 2"),
    ],
)
def test_bad_corpora_are_refused_with_the_cause(write, files, message):
    with pytest.raises(InvalidInput, match=message):
        list(read_pairs([write(name, content) for name, content in files.items()], EN_FR))


@click.command(cls=CorpusCommand)
@corpus_options
def show_options(corpus, dev, source, target, **_):
    print(*corpus, "|", *dev, "|", source, target)


def test_languages_are_given_the_codes_that_the_service_knows():
    def run(source, target):
        return CliRunner().invoke(show_options, ["c", "--out=m", f"--source={source}", f"--target={target}"]).output

    assert run("English", "PT-BR").endswith("| en pt-BR\n")
    assert "'en,fr' is not a language's code" in run("en,fr", "de")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("t.tsv --dev d.en d.fr", "t.tsv | d.en d.fr"),
        ("--dev d.en --dev d.fr t.tsv", "t.tsv | d.en d.fr"),
        ("--dev t.tsv d.en d.fr", "d.en d.fr | t.tsv"),
    ],
)
def test_dev_takes_two_aligned_files(write, tmp_path, monkeypatch, arguments, expected):
    write("t.tsv", TSV), write("d.en", ENGLISH), write("d.fr", FRENCH)
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(show_options, f"--source en --target fr --out m {arguments}")
    assert result.output == f"{expected} | en fr\n"
