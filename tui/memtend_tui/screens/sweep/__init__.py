"""The sweep: one card at a time, then a summary."""
