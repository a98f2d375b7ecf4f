"""Pure functions on prose: words, sentences, code fences, dates, secrets and sameness."""
