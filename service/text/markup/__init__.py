"""Markup is set aside before translation (`inline`, `html`), and put on the matching words after it (`projection`)."""
