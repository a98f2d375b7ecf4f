"""Gemini CLI."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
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


def memory_folder(cwd: Path) -> Path | None:
    """Where a session that starts in `cwd` saves memory, once Gemini has run there."""
    wanted = os.path.normcase(cwd)
    ids = (id for path, id in _project_ids().items() if os.path.normcase(path) == wanted)
    return next((gemini_home() / "tmp" / id / "memory" for id in ids), None)


def memory_folders() -> Iterator[tuple[Path, Path | None]]:
    """Each that exists, with its project if that is known."""
    for folder in filter(os.path.isdir, sorted(gemini_home().glob("tmp/*/memory"))):
        yield folder, _project_of(folder.parent)


def _project_of(folder: Path) -> Path | None:
    with suppress(OSError, ValueError):
        if path := (folder / ".project_root").read_text("utf-8-sig").strip():
            return Path(path)
    return next((Path(path) for path, id in _project_ids().items() if id == folder.name), None)


def _project_ids() -> dict[str, str]:
    try:
        ids = json.loads((gemini_home() / "projects.json").read_bytes())["projects"].items()
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}
    return {
        path: id
        for path, id in ids
        if os.path.isabs(path) and "\0" not in path and isinstance(id, str) and id[:1].isalnum()
        if id.isprintable() and os.path.basename(id) == id
    }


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
    second_memory=memory_folder,
    folder_list=("context", "includeDirectories"),
    # It fires before every request to the model, and only then sees whether to compress.
    idle_trigger="auto",
    context_tag="hook_context",
    hook_options={"name": SERVER},
    timeout_units=1000,
    tool_prefix=f"mcp_{SERVER}_",
    can_tell=False,
    can_sign=True,
    arguments_key="tool_input",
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
