"""Windowed forests on real motion data: accuracy, speed, repair and imitation learning."""
