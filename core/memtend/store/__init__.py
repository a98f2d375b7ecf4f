"""One folder with its history and cache: the only writer."""
