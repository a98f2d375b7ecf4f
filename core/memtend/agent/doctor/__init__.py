"""Finding out why an agent does not remember. It reads, and repairs nothing."""
