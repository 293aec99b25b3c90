"""Pretrained Transformers (OPUS-MT and T5), run by CTranslate2."""
