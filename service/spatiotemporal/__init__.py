"""Sequences of frames over HTTP: from requests to the workers' forests, and back."""
