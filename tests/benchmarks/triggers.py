"""Which tool calls bring up which entries, on the shared, model-labelled calls."""
