"""What memtend puts into each client's settings. Each item adds and removes only itself."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from memtend.agent.setup.launcher import CARRIED, Launcher, read_hook
from memtend.base.errors import MemtendError
from memtend.folder.discovery import locate, project_root
from memtend.machine.client_settings import Table, listed, look_up
from memtend.machine.clients import ALL_TOOLS, CLIENTS, PROJECT, SERVER, Client, Keys, Moment
from memtend.store.registry import resolved

C = TypeVar("C", Table, list[Any])

_HOOK_SECONDS = 10
# A first start reads the whole folder.
_START_SECONDS = 30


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
    keys: Keys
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
    keys: Keys
    rule: str

    def add(self, values: Table) -> None:
        if not self.installed(values):
            _container(values, self.keys, []).append(self.rule)

    def remove(self, values: Table) -> None:
        rules = listed(values, *self.keys)
        rules[:] = [rule for rule in rules if rule != self.rule]

    def installed(self, values: Table) -> bool:
        return self.rule in listed(values, *self.keys)


class Access(NamedTuple):
    """The memory folder, in the list at `keys` of those that the agent's file tools may use.

    It goes before the hooks in the same file, which tell what an earlier `--dir` listed.
    """

    path: Path
    keys: Keys
    folder: Path | None

    def add(self, values: Table) -> None:
        had_any = bool(listed(values, *self.keys))
        self._drop(values, self._ours(values) - {str(self.folder)})
        # The client warns at every start of a folder that is missing.
        if self.folder and self.folder.is_dir() and not self.installed(values):
            _container(values, self.keys, []).append(str(self.folder))
        if had_any and not listed(values, *self.keys):
            section, name = self.keys
            del values[section][name]
            if not values[section]:
                del values[section]

    def remove(self, values: Table) -> None:
        self._drop(values, self._ours(values))

    def installed(self, values: Table) -> bool:
        return any(each in listed(values, *self.keys) for each in self._ours(values))

    def _ours(self, values: Table) -> set[str]:
        launchers = (each for found in Hooks.installed(values).values() for each in found)
        tied = (each.variables.get("MEMTEND_DIR") for each in launchers)
        return {str(folder) for folder in (self.folder, *tied) if folder}

    def _drop(self, values: Table, ours: set[str]) -> None:
        folders = listed(values, *self.keys)
        folders[:] = [each for each in folders if str(each) not in ours]


Item = Hooks | Server | Permission | Access


def items_for(name: str, launcher: Launcher, checkout: Path | None = None) -> list[Item]:
    """What sets the client up for one checkout, or else for all of the user's projects."""
    client, is_local = CLIENTS[name], checkout is not None
    folder = checkout / client.folder if checkout else client.home()
    settings = folder / client.hook_files[is_local]
    files = client.server_files
    keys = in_project(client.server_keys[is_local], checkout or folder)
    table = {**launcher.server(), **client.server_options, **client.trust_options}
    memory = _one_folder(launcher, checkout) if client.folder_list else None
    return [
        *([Access(settings, client.folder_list, memory)] if client.folder_list else []),
        Hooks(settings, _hook_groups(client, launcher)),
        *([Permission(settings, client.allow_list, ALL_TOOLS)] if client.allow_list else []),
        Server(files() if callable(files) else folder / files[is_local], (*keys, SERVER), table),
    ]


def in_project(keys: Keys, folder: Path) -> Keys:
    """With the path of the folder's project in the place of `PROJECT`."""
    return tuple(project_root(folder).as_posix() if key == PROJECT else key for key in keys)


def _one_folder(launcher: Launcher, checkout: Path | None) -> Path | None:
    """The memory that a set-up serves, unless it serves every project's."""
    if tied := launcher.variables.get("MEMTEND_DIR"):
        return Path(tied)
    location = locate(checkout) if checkout else None
    return resolved(location.folder or location.default) if location else None


def _container(values: Table, keys: Keys, empty: C) -> C:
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


def _hook_groups(client: Client, launcher: Launcher) -> dict[str, Table]:
    groups = {}
    for event, moment in client.events.items():
        seconds = _START_SECONDS if moment == "start" else _HOOK_SECONDS
        handler = {
            **client.hook_options,
            "type": "command",
            **launcher.hook(client.name),
            "timeout": client.longest_timeouts.get(moment, seconds) * client.timeout_units,
        }
        tools = _matcher(client, moment)
        matcher: Table = {"matcher": tools} if tools else {}
        groups[event] = matcher | {"hooks": [handler]}
    return groups


def _matcher(client: Client, moment: Moment) -> str | None:
    if moment == "compact" and client.idle_trigger:
        # So that no process starts for the other trigger.
        return "manual"
    # Anchored, since as a regular expression `Write` would also match `TodoWrite`.
    with_ours = f"^({client.tools}|{client.tool_prefix}.*)$"
    return {"call": with_ours, "tool": client.tools, "failure": client.tools}.get(moment)
