"""The MCP server: the agent's tools. The SDK is slow to import, so only `memtend mcp` does."""
