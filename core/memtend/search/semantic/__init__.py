"""Finding entries by meaning, with the small local model of `memtend[semantic]`."""
