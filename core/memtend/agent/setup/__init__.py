"""Putting the hooks and the MCP server into a client's settings, and taking them out."""
