"""The screens and keys that reach beyond one store."""
