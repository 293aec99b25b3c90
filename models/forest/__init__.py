"""Windowed decision forests (Kim, Yue, Taylor and Matthews, KDD 2015): what they are and how they predict.

Shapes: N frames, T frames with margins, C columns that trees ask about, D outputs, M = D x output window.
"""
