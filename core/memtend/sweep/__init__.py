"""Checks on a store, their fixes, and the weekly sweep through them."""
