"""Proposed memories: catching them in sessions, and deciding on them."""
