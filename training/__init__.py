"""Corpus in, artifact out."""
