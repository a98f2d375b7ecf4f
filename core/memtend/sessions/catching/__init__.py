"""Proposing memories from what was said, and keeping them until someone decides."""
