"""The agent's side: its brief, handoff, hooks, MCP server and client set-up."""
