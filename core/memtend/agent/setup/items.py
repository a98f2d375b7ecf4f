"""What memtend puts into each client's settings. Each item adds and removes only itself."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from memtend.agent.setup.launcher import CARRIED, Launcher, read_hook
from memtend.agent.setup.settings_file import Table, listed, look_up
from memtend.base.errors import MemtendError
from memtend.folder.discovery import (
    claude_config_dir,
    claude_state_file,
    codex_home,
    gemini_home,
    project_root,
)
from memtend.machine.clients import CLIENTS

C = TypeVar("C", Table, list[Any])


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


class Hooks(NamedTuple):
    """`groups` holds memtend's group of handlers for each event."""

    path: Path
    groups: Mapping[str, Table]

    def add(self, values: Table) -> None:
        events = _container(values, ("hooks",), {})
        for event in events.keys() - self.groups.keys():
            if _launchers(events[event]):
                events[event] = _without_ours(events[event])
        for event, wanted in self.groups.items():
            groups = _container(values, ("hooks", event), [])
            # An outdated group is replaced where it stands: Codex trusts hooks by position.
            place = next((n for n, group in enumerate(groups) if _launchers([group])), len(groups))
            groups[place:] = [wanted, *_without_ours(groups[place:])]

    def remove(self, values: Table) -> None:
        for event in self.installed(values):
            values["hooks"][event] = _without_ours(values["hooks"][event])

    @staticmethod
    def installed(values: Table) -> dict[str, list[Launcher]]:
        """The events that start memtend, and how."""
        events = values.get("hooks")
        if not isinstance(events, dict):
            return {}
        return {event: found for event, groups in events.items() if (found := _launchers(groups))}


class Server(NamedTuple):
    """The MCP server's table, at `keys`. What the user has added to it stays."""

    path: Path
    keys: tuple[str, ...]
    table: Table

    def add(self, values: Table) -> None:
        server = _container(values, self.keys, {})
        variables = _container(values, (*self.keys, "env"), {}) if "env" in server else {}
        theirs = {name: value for name, value in variables.items() if name not in CARRIED}
        server |= self.table
        server["env"] = theirs | self.table.get("env", {})
        if not server["env"]:
            del server["env"]

    def remove(self, values: Table) -> None:
        if self.installed(values):
            del look_up(values, *self.keys[:-1])[self.keys[-1]]

    def installed(self, values: Table) -> Table:
        server = look_up(values, *self.keys)
        return server if isinstance(server, dict) else {}


class Permission(NamedTuple):
    """A rule in the list at `keys`."""

    path: Path
    keys: tuple[str, ...]
    rule: str

    def add(self, values: Table) -> None:
        if not self.installed(values):
            _container(values, self.keys, []).append(self.rule)

    def remove(self, values: Table) -> None:
        rules = listed(values, *self.keys)
        rules[:] = [rule for rule in rules if rule != self.rule]

    def installed(self, values: Table) -> bool:
        return self.rule in listed(values, *self.keys)


Item = Hooks | Server | Permission


def _container(values: Table, keys: tuple[str, ...], empty: C) -> C:
    """The table or list at `keys`, made if need be."""
    parent = _container(values, keys[:-1], {}) if keys[1:] else values
    found = parent.setdefault(keys[-1], empty)
    if not isinstance(found, type(empty)):
        expected = "a list" if isinstance(empty, list) else "a table of keys and values"
        raise MemtendError(f"{'.'.join(keys)} is not {expected}")
    return found


def _launchers(groups: object) -> list[Launcher]:
    if not isinstance(groups, list):
        return []
    handlers = (handler for group in groups for handler in listed(group, "hooks"))
    return [launcher for handler in handlers if (launcher := read_hook(handler))]


def _without_ours(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        if not _launchers([group]):
            kept.append(group)
        elif others := [handler for handler in group["hooks"] if not read_hook(handler)]:
            kept.append(group | {"hooks": others})
    return kept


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
