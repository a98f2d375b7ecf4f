"""The `memtend` command."""
