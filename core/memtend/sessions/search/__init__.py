"""Searching the kept sessions."""
