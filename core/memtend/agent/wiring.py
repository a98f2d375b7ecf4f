"""What `setup` writes into a hook, and the hook then reads. Every hook loads it: no imports."""

# A command that only upholds locks and guards, one that also checks that the MCP server had the
# turn's prompt, and one that the plugin started.
ONLY_STOP, CHECK_SERVER, AS_PLUGIN = "--only-stop", "--check-server", "--plugin"

# The MCP server's tool that answers hooks. The model is not told of it.
HOOK_TOOL = "hook"
# The server gets only the fields that it asks for: all that are read of a prompt or a tool call.
STRUCTURED = ("tool_input", "tool_response", "is_interrupt")
FIELDS = (
    *("hook_event_name", "session_id", "prompt_id", "agent_id", "agent_type", "cwd"),
    *("prompt", "tool_name", "error", *STRUCTURED),
)
