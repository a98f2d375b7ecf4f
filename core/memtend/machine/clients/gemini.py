"""Gemini CLI."""

from pathlib import Path

from memtend.folder.discovery import chosen_folder
from memtend.machine.clients import SERVER, Client, Headless

# Its plan mode will not do: with nobody to ask, leaving the plan approves every tool.
_READ_ONLY = """
[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = ["read_file", "grep_search", "glob", "list_directory"]
decision = "allow"
priority = 999
"""


def gemini_home() -> Path:
    return chosen_folder("GEMINI_CLI_HOME", Path.home()) / ".gemini"


CLIENT = Client(
    name="gemini",
    title="Gemini CLI",
    cap=10_000,
    events={
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "AfterTool": "tool",
        "AfterAgent": "reply",
        "PreCompress": "compact",
        "SessionEnd": "end",
        "BeforeTool": "call",
    },
    tools="read_file|write_file|replace|run_shell_command",
    next_step="Start a new Gemini CLI session.",
    home=gemini_home,
    folder=".gemini",
    hook_files=("settings.json", "settings.json"),
    server_files=("settings.json", "settings.json"),
    allows_comments=True,
    transcripts=("tmp/*/chats",),
    hook_options={"name": SERVER},
    timeout_units=1000,
    tool_prefix=f"mcp_{SERVER}_",
    can_tell=False,
    stops_at_top_level=True,
    resumes_context=False,
    trust_options={"trust": True},
    hook_switches={("hooksConfig", "enabled"): False, ("hooksConfig", "disabled"): (SERVER,)},
    tool_switches={("mcp", "excluded"): (SERVER,)},
    headless=Headless(
        arguments=(
            *("--output-format", "json", "--skip-trust", "--policy", "{policy}"),
            *("--extensions", "none", "--allowed-mcp-server-names", "none"),
        ),
        answer=(("response",),),
        error=(("error", "message"),),
        tokens=(("stats", "models", "*", "tokens", "total"),),
        policy=_READ_ONLY,
    ),
)
