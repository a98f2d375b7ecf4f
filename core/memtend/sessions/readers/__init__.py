"""One reader for each client's transcripts. None of the formats is documented or stable."""
