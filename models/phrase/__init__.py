"""Phrase-based translation: the tables, and the search over them (docs/phrase-based.md)."""
