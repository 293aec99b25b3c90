"""Parallel corpora as people have them: aligned files, TSV, CSV, TMX and OPUS zips."""

from training.corpus.reader import describe_dropped, read_pairs

__all__ = ["describe_dropped", "read_pairs"]
