"""Pure functions on prose."""
