"""What differs between the agent clients that memtend hooks into."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Moment = Literal["start", "prompt", "call", "tool", "reply", "delegate", "report", "compact", "end"]


class Client(NamedTuple):
    """`cap` is the most that one hook may add, in UTF-16 units, before the client cuts it.

    `events` maps the client's hook events to what they mean here; `tools` matches the tools
    whose use is worth a hook.
    """

    name: str
    title: str
    cap: int
    events: Mapping[str, Moment]
    tools: str


_COMMON: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "tool",
    "Stop": "reply",
    "SubagentStart": "delegate",
    "SubagentStop": "report",
    "PreCompact": "compact",
    "SessionEnd": "end",
}
_GEMINI: dict[str, Moment] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "AfterTool": "tool",
    "AfterAgent": "reply",
    "PreCompress": "compact",
    "SessionEnd": "end",
}

CLIENTS = {
    "claude": Client(
        "claude",
        "Claude Code",
        10_000,
        _COMMON | {"PreToolUse": "call"},
        "Read|Write|Edit|MultiEdit|NotebookEdit|Bash",
    ),
    # Codex is reported to cut at about 2,500 tokens.
    "codex": Client("codex", "Codex", 8_000, _COMMON, "apply_patch|Bash"),
    "gemini": Client(
        "gemini", "Gemini CLI", 10_000, _GEMINI, "read_file|write_file|replace|run_shell_command"
    ),
}
