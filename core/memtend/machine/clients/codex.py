"""Codex."""

from memtend.folder.discovery import codex_home
from memtend.machine.clients import SERVER, Client, Headless

CLIENT = Client(
    name="codex",
    title="Codex",
    # It is reported to cut at about 2,500 tokens.
    cap=8_000,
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
    },
    tools="apply_patch|Bash",
    next_step="Start Codex and trust memtend's hooks in /hooks: until then, it skips them.",
    home=codex_home,
    folder=".codex",
    hook_files=("hooks.json", "hooks.json"),
    server_files=("config.toml", "config.toml"),
    server_keys=(("mcp_servers",), ("mcp_servers",)),
    transcripts=("sessions", "archived_sessions"),
    # It warns at every start of a hook that asks for more.
    longest_timeouts={"end": 3},
    cwd_follows_commands=True,
    # A first start reads the whole folder.
    server_options={"startup_timeout_sec": 30},
    trust_options={"default_tools_approval_mode": "approve"},
    hook_switches={("features", "hooks"): False},
    tool_switches={("mcp_servers", SERVER, "enabled"): False},
    headless=Headless(
        # The user's config could bring servers, whose tools run outside the sandbox.
        arguments=(
            *("exec", "--json", "--ephemeral", "--ignore-user-config", "--disable", "hooks"),
            *("--sandbox", "read-only", "--skip-git-repo-check"),
        ),
        answer=(("item", "text"),),
        error=(("error", "message"),),
        tokens=(("usage", "input_tokens"), ("usage", "output_tokens")),
    ),
)
