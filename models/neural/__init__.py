"""Recurrent translation networks, and the one beam search that runs them."""
