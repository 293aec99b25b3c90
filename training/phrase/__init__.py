"""From a parallel corpus, or from Moses' files, to a phrase-based artifact (docs/phrase-based.md)."""
