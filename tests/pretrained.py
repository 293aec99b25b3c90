"""Tiny Marian and T5 checkpoints with random weights, laid out as on the Hugging Face Hub."""

import io
import json
import warnings
from functools import cache
from importlib.util import find_spec

import pytest
import sentencepiece

from training.huggingface.importer import import_model

needs_extra = pytest.mark.skipif(
    not (find_spec("ctranslate2") and find_spec("transformers")), reason="needs the huggingface extra"
)

ENGLISH = [
    "A man reads a book.",
    "Two dogs run in the park, and a girl sings.",
    "The red house is old.",
    "She has 25 green hats.",
    "Where is the station?",
    "Rain falls.",
]
GERMAN = [
    "Ein Mann liest ein Buch.",
    "Zwei Hunde laufen im Park, und ein Mädchen singt.",
    "Das rote Haus ist alt.",
    "Sie hat 25 grüne Hüte.",
    "Wo ist der Bahnhof?",
    "Es regnet.",
]
PREFIXES = {"de": "translate English to German: ", "fr": "translate English to French: "}
MAX_POSITIONS = 64


def train_pieces(lines, **special):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=model,
        vocab_size=80,
        hard_vocab_limit=False,
        character_coverage=1,
        num_threads=1,
        minloglevel=2,
        **special,
    )
    return model.getvalue()


def pieces_of(model):
    processor = sentencepiece.SentencePieceProcessor(model_proto=model)
    return [processor.id_to_piece(index) for index in range(len(processor))]


def build_marian(folder):
    import torch
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    source, target = train_pieces(ENGLISH), train_pieces(GERMAN)
    (folder / "source.spm").write_bytes(source)
    (folder / "target.spm").write_bytes(target)
    # As in OPUS-MT, one list joins both sides' pieces in an order of its own, and <pad> comes last.
    pieces = ["</s>", "<unk>", *sorted({*pieces_of(source)[3:], *pieces_of(target)[3:]}), ">>deu<<", ">>nld<<", "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({piece: index for index, piece in enumerate(pieces)}))
    with warnings.catch_warnings(action="ignore"):
        files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
        tokenizer = MarianTokenizer(*files, source_lang="eng", target_lang="gmw")
    pad = len(pieces) - 1
    config = MarianConfig(
        vocab_size=len(pieces),
        d_model=32,
        **dict.fromkeys(["encoder_layers", "decoder_layers", "encoder_attention_heads", "decoder_attention_heads"], 2),
        **dict.fromkeys(["encoder_ffn_dim", "decoder_ffn_dim"], 64),
        max_position_embeddings=MAX_POSITIONS,
        activation_function="swish",
        scale_embedding=True,
        pad_token_id=pad,
        decoder_start_token_id=pad,
        eos_token_id=0,
        forced_eos_token_id=None,
        init_std=0.4,
    )
    torch.manual_seed(0)
    model = MarianMTModel(config)
    model.final_logits_bias[0, 0] = 2  # so that some translations end
    model.final_logits_bias[0, [1, -3, -2, -1]] = -100  # a trained model writes none of these
    (folder / "README.md").write_text(
        "---\nlicense: cc-by-4.0\n---\n* source language(s): eng\n* target language(s): deu nld\n"
    )
    return model, tokenizer


def build_t5(folder):
    import torch
    from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer

    pieces = train_pieces([*ENGLISH, *GERMAN, *PREFIXES.values()], pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    (folder / "spiece.model").write_bytes(pieces)
    tokenizer = T5Tokenizer.from_pretrained(folder, extra_ids=0)
    config = T5Config(
        vocab_size=len(tokenizer),
        d_model=32,
        d_kv=16,
        d_ff=64,
        num_layers=2,
        num_heads=2,
        decoder_start_token_id=0,
        initializer_factor=2.0,
        task_specific_params={
            "summarization": {"prefix": "summarize: "},
            **{f"translation_en_to_{language}": {"prefix": prefix} for language, prefix in PREFIXES.items()},
        },
    )
    torch.manual_seed(0)
    model = T5ForConditionalGeneration(config)
    with torch.no_grad():
        model.shared.weight *= 0.25  # or each piece would predict itself
        model.shared.weight[[0, 2]] = 0  # <pad> and <unk> are then never the best
    return model, tokenizer


class Pretrained:
    """A checkpoint's folder, the same model in Transformers, and its artifact in float32."""

    def __init__(self, family, root):
        self.folder = root / f"tiny-{family}"
        self.folder.mkdir()
        model, self.tokenizer = {"marian": build_marian, "t5": build_t5}[family](self.folder)
        self.model = model.eval()
        self.model.save_pretrained(self.folder)
        self.tokenizer.save_pretrained(self.folder)
        self.prompt = ">>deu<<" if family == "marian" else PREFIXES["de"]
        self.artifact = import_model(str(self.folder), root / "imported" / family, precision="float32")


_build_once = cache(Pretrained)


def pretrained(family, tmp_path_factory):
    return _build_once(family, tmp_path_factory.getbasetemp())
