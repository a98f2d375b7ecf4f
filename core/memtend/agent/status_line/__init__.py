"""memtend's segment of the client's status line. It changes no memory and no history."""
