"""The weekly synthesis: patterns, gaps and recommendations."""
