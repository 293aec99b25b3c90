"""Pretrained OPUS-MT and T5 models, from the Hugging Face Hub or a folder, made into artifacts."""
