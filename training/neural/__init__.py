"""From a parallel corpus to an LSTM or attention artifact (docs/training.md). `train.train` is the way in."""
