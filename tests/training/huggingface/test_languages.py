import json

import pytest

from models.errors import InvalidInput
from training.huggingface.checkpoint import Checkpoint
from training.huggingface.languages import marian_prompts, t5_prefixes


def marian(folder, card="", source=None, target=None, labels=()):
    (folder / "README.md").write_text(card)
    (folder / "tokenizer_config.json").write_text(json.dumps({"source_lang": source, "target_lang": target}))
    (folder / "vocab.json").write_text(json.dumps(dict.fromkeys(["</s>", ">>", *(f">>{x}<<" for x in labels)], 0)))
    return Checkpoint.open(str(folder))


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ({"source": "en", "target": "de"}, {"en-de": []}),
        ({"source": "fra", "target": "deu"}, {"fr-de": []}),
        ({"card": "* source languages: fr,pt_BR\r\n* target languages: en\r\n"}, {"fr-en": [], "pt-BR-en": []}),
        (
            {"card": "- **Source Language(s):** cmn yue\n- **Target Language(s):** eng", "source": "zho"},
            {"zh-en": [], "yue-en": []},
        ),
        ({"card": "- Source Language: English\n", "source": "en", "target": "ru"}, {"en-ru": []}),
        (
            {"source": "en", "target": "ROMANCE", "labels": ["es", "fr"]},
            {"en-es": [">>es<<"], "en-fr": [">>fr<<"]},
        ),
        (
            {"card": "* target language(s): cmn_Hant eng", "source": "eng", "labels": ["cmn_Hant", "eng", "xxx"]},
            {"en-zh-Hant": [">>cmn_Hant<<"]},
        ),
    ],
)
def test_opus_mt_declares_its_languages_in_many_ways(tmp_path, model, expected):
    prompts = marian_prompts(marian(tmp_path, **model), (), ())
    assert {str(pair): prompt for pair, prompt in prompts.items()} == expected


def test_languages_that_a_model_does_not_declare_are_asked_for(tmp_path):
    checkpoint = marian(tmp_path, source="ROMANCE", labels=["deu", "nld"])

    with pytest.raises(InvalidInput, match="--source and --target"):
        marian_prompts(checkpoint, (), ())
    with pytest.raises(InvalidInput, match="does not translate into sv; its targets: de, nl"):
        marian_prompts(checkpoint, ["it"], ["sv"])
    assert marian_prompts(checkpoint, ["it"], ["nl"]) == {("it", "nl"): [">>nld<<"]}


def test_a_model_with_one_target_is_not_served_backwards_or_for_several(tmp_path):
    checkpoint = marian(tmp_path, source="en", target="de")

    with pytest.raises(InvalidInput, match="from en, not into it"):
        marian_prompts(checkpoint, ["de"], ["en"])
    with pytest.raises(InvalidInput, match="a single --target"):
        marian_prompts(checkpoint, ["en"], ["de", "fr"])
    assert marian_prompts(checkpoint, ["en"], ["lb"]) == {("en", "lb"): []}


def test_t5_is_asked_only_for_tasks_that_it_lists_or_that_have_a_prefix(tmp_path):
    tasks = {f"translation_en_to_{code}": {"prefix": f"{code}: "} for code in ("de", "ro")}
    (tmp_path / "config.json").write_text(json.dumps({"task_specific_params": tasks}))
    checkpoint = Checkpoint.open(str(tmp_path))

    assert t5_prefixes(checkpoint, (), ["ro"], None) == {("en", "ro"): "ro: "}
    assert t5_prefixes(checkpoint, ["de"], ["en"], "") == {("de", "en"): ""}
    with pytest.raises(InvalidInput, match=r"tasks: en-de, en-ro\..*--prefix"):
        t5_prefixes(checkpoint, (), ["de", "sv"], None)
    with pytest.raises(InvalidInput, match="a single --target"):
        t5_prefixes(checkpoint, ["en"], ["de", "ro"], "translate: ")
