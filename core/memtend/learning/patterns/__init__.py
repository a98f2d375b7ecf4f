"""The same correction, decision, sequence of commands or error in several sessions."""
