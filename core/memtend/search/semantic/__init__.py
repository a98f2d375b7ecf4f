"""Finding entries by meaning: with a table of word vectors, or the model of `memtend[semantic]`."""
