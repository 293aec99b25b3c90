"""CTranslate2 as a peer: Transformers of a given shape with random weights, made to decode given lengths."""

import os
import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from models.neural.vocabulary import Vocabulary

# Without these, glibc hands large buffers back to the system after every step, which costs CTranslate2 a tenth.
MALLOC = {
    "MALLOC_TRIM_THRESHOLD_": "2000000000",
    "MALLOC_MMAP_THRESHOLD_": "2000000000",
    "MALLOC_TOP_PAD_": "268435456",
}
MAPPED_WORDS = 1536


class Shape(NamedTuple):
    width: int
    inner: int
    encoder_layers: int
    decoder_layers: int
    vocabulary: int


SAME_SIZE = Shape(512, 1536, 4, 2, 16000)  # 26M parameters, against the bundled model's 27M
BASE = Shape(512, 2048, 6, 6, 32000)  # Transformer-base, the shape of OPUS-MT's and Argos's models


def tuned_environment() -> dict[str, str]:
    """For the process that runs CTranslate2, which left alone takes AVX2 even where there is AVX-512."""
    cpu = Path("/proc/cpuinfo")
    has_avx512 = cpu.exists() and "avx512f" in cpu.read_text()
    return {**os.environ, **MALLOC, **({"CT2_FORCE_CPU_ISA": "AVX512"} if has_avx512 else {})}


def build(shape: Shape, folder: Path, quantization: str = "int8") -> None:
    """Write a model whose tokens are piece ids in decimal, with a vocabulary map of `MAPPED_WORDS`."""
    from ctranslate2.specs import TransformerSpec

    spec = TransformerSpec.from_config((shape.encoder_layers, shape.decoder_layers), 8)
    random, width = np.random.default_rng(0), shape.width
    norms, products = (
        [spec.encoder.layer_norm, spec.decoder.layer_norm],
        [(spec.decoder.projection, shape.vocabulary, width)],
    )
    for layer in (*spec.encoder.layer, *spec.decoder.layer):
        norms += [layer.self_attention.layer_norm, layer.ffn.layer_norm]
        products += [(layer.ffn.linear_0, shape.inner, width), (layer.ffn.linear_1, width, shape.inner)]
        products += zip(layer.self_attention.linear, (3 * width, width), (width, width), strict=True)
    for layer in spec.decoder.layer:
        norms.append(layer.attention.layer_norm)
        products += zip(layer.attention.linear, (width, 2 * width, width), (width,) * 3, strict=True)

    for norm in norms:
        norm.gamma, norm.beta = np.ones(width, np.float32), np.zeros(width, np.float32)
    for product, outputs, inputs in products:
        product.weight = random.normal(0, inputs**-0.5, (outputs, inputs)).astype(np.float32)
        product.bias = np.zeros(outputs, np.float32)
    table = random.normal(0, width**-0.5, (shape.vocabulary, width)).astype(np.float32)
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = table

    tokens = ["<unk>", "<s>", "</s>", *map(str, range(3, shape.vocabulary))]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.validate()
    spec.optimize(quantization)
    spec.save(str(folder))
    (folder / "vmap.txt").write_text("\t" + " ".join(tokens[3:MAPPED_WORDS]) + "\n")


def tokens_of(vocabulary: Vocabulary, text: str) -> list[str]:
    return [*map(str, vocabulary.encode(text)[:-1]), "</s>"]


def decode(
    translator: Any, sources: Sequence[list[str]], lengths: Sequence[int], batch_size: int, **options: Any
) -> list[list[str]]:
    """Decode as many pieces in all as `lengths`.

    CTranslate2 forces a length for a whole batch, so each gets its mean. That favours it: real batches end in a tail
    of steps with few sentences left.
    """
    order = sorted(range(len(sources)), key=lambda index: -len(sources[index]))
    pending = []
    for first in range(0, len(order), batch_size):
        batch = order[first : first + batch_size]
        steps = round(statistics.mean(lengths[index] for index in batch))
        forced = {"min_decoding_length": steps, "max_decoding_length": steps}
        pending += translator.translate_batch(
            [sources[index] for index in batch], asynchronous=True, **forced, **options
        )
    return [result.result().hypotheses[0] for result in pending]


def seconds_to_translate(
    translator: Any,
    vocabulary: Vocabulary,
    texts: Sequence[str],
    lengths: Sequence[int],
    batch_size: int,
    **options: Any,
) -> float:
    """From text to text."""
    start = time.perf_counter()
    for tokens in decode(translator, [tokens_of(vocabulary, text) for text in texts], lengths, batch_size, **options):
        vocabulary.decode([int(token) % len(vocabulary) for token in tokens if token.isdigit()])
    return time.perf_counter() - start
