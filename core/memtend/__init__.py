"""memtend: a terminal companion for an AI agent's file-based memory."""
