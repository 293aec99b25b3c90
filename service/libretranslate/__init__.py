"""LibreTranslate's wire protocol: what its clients send, and what they expect back."""
