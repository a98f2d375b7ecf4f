"""Writes the Claude Code plugin from what `memtend setup` and the MCP server use.

uv run python -m tests.agent.setup.plugin_files
"""

import inspect
import json
import shlex
import tomllib

from memtend.agent.mcp import review_tools
from memtend.agent.setup.items import hook_groups
from memtend.agent.setup.plugin import PLUGIN_SERVER, PLUGIN_TOOLS
from memtend.agent.wiring import AS_PLUGIN
from memtend.machine.clients import CLIENTS, SERVER
from tests.support import REPOSITORY, write_files

MISSING = (
    "The memtend plugin needs the memtend command, which is not on PATH. In a clone of its "
    "repository, run `uv tool install .` or `pipx install .`, then start Claude Code again."
)
_IF_MISSING = f"If you have no tools of memtend's, do nothing but tell me this: {MISSING}"


def handoff():
    """Leave a note for the next session."""
    return (
        "Call memtend's `handoff` tool with what we did, what comes next and what is still open, "
        "so that a session that knows nothing of this one can go on. Then show me the note."
    )


def files():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    about = {"name": "memtend", "description": project["description"]}
    server = {"command": "memtend", "args": ["mcp", AS_PLUGIN], **CLIENTS["claude"].server_options}
    manifest = about | {
        "version": project["version"],
        "author": {"name": "memtend"},
        "license": project["license"],
        "mcpServers": {SERVER: server},
    }
    market = about | {"owner": {"name": "memtend"}, "plugins": [about | {"source": "./plugin"}]}
    return {
        ".claude-plugin/marketplace.json": _json(market),
        "plugin/.claude-plugin/plugin.json": _json(manifest),
        "plugin/hooks/hooks.json": _json({"hooks": _hooks()}),
        "plugin/commands/sweep.md": _command(review_tools.sweep, "check", "read"),
        "plugin/commands/verify.md": _command(review_tools.verify_memory, "verify"),
        "plugin/commands/handoff.md": _command(handoff, "handoff"),
    }


def _hooks():
    def handler(*flags, otherwise=""):
        command = shlex.join(["memtend", "hook", "--client", "claude", AS_PLUGIN, *flags])
        script = f"if command -v memtend >/dev/null; then exec {command}; {otherwise}fi"
        return {"type": "command", "command": script}

    groups = hook_groups(CLIENTS["claude"], handler, PLUGIN_SERVER)
    notice = shlex.quote(json.dumps({"systemMessage": MISSING}))
    groups["SessionStart"]["hooks"][0] |= handler(otherwise=f"else echo {notice}; ")
    return {event: [group] for event, group in groups.items()}


def _command(prompt, *tools):
    allowed = ", ".join(f"{PLUGIN_TOOLS}__{tool}" for tool in tools)
    header = f"description: {inspect.getdoc(prompt)}\nallowed-tools: {allowed}\n"
    header += "disable-model-invocation: true\n"
    return f"---\n{header}---\n{prompt()}\n\n{_IF_MISSING}\n\n$ARGUMENTS\n"


def _json(value):
    return json.dumps(value, indent=2) + "\n"


if __name__ == "__main__":
    write_files(REPOSITORY, files())
