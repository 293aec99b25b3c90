"""Moses' file formats, in and out."""
