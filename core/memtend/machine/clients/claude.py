"""Claude Code."""

from memtend.folder.claude_settings import wrong_values
from memtend.folder.discovery import claude_config_dir, claude_settings_files, claude_state_file
from memtend.machine.clients import ALL_TOOLS, PROJECT, SERVER, Client, Headless

CLIENT = Client(
    name="claude",
    title="Claude Code",
    cap=10_000,
    events={
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "PostToolUse": "tool",
        "Stop": "reply",
        "SubagentStart": "delegate",
        "SubagentStop": "report",
        "PreCompact": "compact",
        "SessionEnd": "end",
        "PreToolUse": "call",
        "PostToolUseFailure": "failure",
    },
    tools="Read|Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell",
    next_step="Start a new Claude Code session.",
    home=claude_config_dir,
    folder=".claude",
    # Not the project's shared files: the paths in the command hold for this machine only.
    hook_files=("settings.json", "settings.local.json"),
    server_files=claude_state_file,
    server_keys=(("mcpServers",), ("projects", PROJECT, "mcpServers")),
    other_files=claude_settings_files,
    wrong_values=wrong_values,
    transcripts=("projects",),
    has_exec_form=True,
    # It cannot at a session's start or end. The rest are rare, and as commands outlast the server.
    served=("prompt", "call", "tool", "failure"),
    project_variable="CLAUDE_PROJECT_DIR",
    # The longer is that of the plugin's server.
    tool_prefix="mcp__(plugin_memtend_)?memtend__",
    can_ask=True,
    can_sign=True,
    # Without alwaysLoad, the model sees the tools' names but not what they are for.
    server_options={"type": "stdio", "alwaysLoad": True},
    allow_list=("permissions", "allow"),
    hook_switches={("disableAllHooks",): True},
    tool_switches={
        ("permissions", "deny"): (ALL_TOOLS, f"{ALL_TOOLS}__*"),
        ("projects", PROJECT, "disabledMcpServers"): (SERVER,),
    },
    headless=Headless(
        # No hooks, memory, servers or transcript, and no tool that writes or runs anything.
        arguments=(
            *("-p", "--safe-mode", "--no-session-persistence", "--strict-mcp-config"),
            *("--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob"),
            *("--json-schema", "{schema}", "--output-format", "json", "--max-budget-usd", "{cost}"),
        ),
        answer=(("structured_output",), ("result",)),
        error=(("errors", "*"),),
        tokens=(("usage", "input_tokens"), ("usage", "output_tokens")),
        cost=(("total_cost_usd",),),
    ),
)
