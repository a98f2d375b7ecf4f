"""The screens for past sessions, what was caught from them, and who they were about."""
