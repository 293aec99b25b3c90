"""Tables of frames, read as people save them."""
