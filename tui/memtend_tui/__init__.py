"""The terminal interface. Internal: start it with the `memtend` command."""
