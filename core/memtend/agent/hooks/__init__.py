"""What `memtend hook` does with each event of a client."""
