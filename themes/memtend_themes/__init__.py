"""Colours as data, stylesheets, and their loader."""
