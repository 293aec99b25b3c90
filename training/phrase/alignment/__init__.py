"""Word alignment: IBM Model 1, then an HMM, in both directions at once."""
