"""Transcripts: reading them, keeping them, searching them, and catching what mattered."""
