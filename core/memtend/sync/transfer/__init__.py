"""Moving a memory once, between stores with no version in common: adopt, export and import."""
