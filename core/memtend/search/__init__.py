"""The disposable cache of parsed entries, and the ways to find things in it."""
