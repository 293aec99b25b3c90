"""The one text pipeline, between users' texts and models' sentences (docs/text.md). Start at `pipeline.py`."""
