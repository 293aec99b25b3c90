"""Paired sequences in, a windowed forest out. Shapes are named as in `models.forest`."""
