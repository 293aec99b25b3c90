"""Feature weights that maximise BLEU, for the phrase decoder and for rescoring."""
