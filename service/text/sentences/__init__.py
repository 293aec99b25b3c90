"""One sentence's way through a model: `draft` shows it, `checks` judge the result, and `translator` tries again."""
