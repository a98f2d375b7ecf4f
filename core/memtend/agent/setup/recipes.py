"""Which items each client needs, and in which of its files."""

from pathlib import Path

from memtend.agent.setup.items import Hooks, Item, Permission, Server
from memtend.agent.setup.launcher import Launcher
from memtend.agent.setup.settings import Table
from memtend.folder.discovery import (
    claude_config_dir,
    claude_state_file,
    codex_home,
    gemini_home,
    project_root,
)
from memtend.machine.clients import CLIENTS

SERVER = "memtend"
ALL_TOOLS = f"mcp__{SERVER}"
# What a client needs before it runs new hooks.
NEXT_STEP = {
    "claude": "Start a new Claude Code session.",
    "codex": "Start Codex and trust memtend's hooks in /hooks: until then, it skips them.",
    "gemini": "Start a new Gemini CLI session.",
}

_MILLISECONDS = 1000
_HOOK_SECONDS = 10
# A first start reads the whole folder.
_START_SECONDS = 30
# Codex allows no more, and warns at every start of a hook that asks for it.
_CODEX_END_SECONDS = 3


def items_for(client: str, launcher: Launcher, checkout: Path | None = None) -> list[Item]:
    """What sets the client up for one checkout, or else for all of the user's projects."""
    return {"claude": _claude, "codex": _codex, "gemini": _gemini}[client](launcher, checkout)


def _claude(launcher: Launcher, checkout: Path | None) -> list[Item]:
    # Not the project's shared files: the paths in the command hold for this machine only.
    settings = (
        checkout / ".claude/settings.local.json"
        if checkout
        else claude_config_dir() / "settings.json"
    )
    scope = ("projects", project_root(checkout).as_posix()) if checkout else ()
    # Without alwaysLoad, the model sees the tools' names but not what they are for.
    server = {"type": "stdio", **launcher.server(), "alwaysLoad": True}
    return [
        Hooks(settings, _hook_groups("claude", launcher)),
        Permission(settings, ("permissions", "allow"), ALL_TOOLS),
        Server(claude_state_file(), (*scope, "mcpServers", SERVER), server),
    ]


def _codex(launcher: Launcher, checkout: Path | None) -> list[Item]:
    folder = checkout / ".codex" if checkout else codex_home()
    options = {"startup_timeout_sec": _START_SECONDS, "default_tools_approval_mode": "approve"}
    return [
        Hooks(folder / "hooks.json", _hook_groups("codex", launcher)),
        Server(folder / "config.toml", ("mcp_servers", SERVER), launcher.server() | options),
    ]


def _gemini(launcher: Launcher, checkout: Path | None) -> list[Item]:
    settings = (checkout / ".gemini" if checkout else gemini_home()) / "settings.json"
    return [
        Hooks(settings, _hook_groups("gemini", launcher, _MILLISECONDS, name=SERVER)),
        Server(settings, ("mcpServers", SERVER), launcher.server() | {"trust": True}),
    ]


def _hook_groups(
    client: str, launcher: Launcher, per_second: int = 1, **labels: str
) -> dict[str, Table]:
    groups = {}
    for event, moment in CLIENTS[client].events.items():
        seconds = _START_SECONDS if moment == "start" else _HOOK_SECONDS
        if (client, moment) == ("codex", "end"):
            seconds = _CODEX_END_SECONDS
        handler = {
            **labels,
            "type": "command",
            "command": launcher.hook_command(client),
            "timeout": seconds * per_second,
        }
        tools = {"tool": CLIENTS[client].tools, "call": f"{ALL_TOOLS}__.*"}.get(moment)
        matcher: Table = {"matcher": tools} if tools else {}
        groups[event] = matcher | {"hooks": [handler]}
    return groups
