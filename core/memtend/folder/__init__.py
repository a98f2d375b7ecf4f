"""A memory folder as files on disk: entries, headers, the index and links."""
