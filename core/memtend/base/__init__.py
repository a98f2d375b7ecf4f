"""Errors, settings, paths, time and other ground that every layer stands on."""
