"""What memtend puts into each client's settings. Each item adds and removes only itself."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from memtend.agent.setup.launcher import CARRIED, Launcher, read_hook
from memtend.agent.setup.status_line import StatusLine, status_lines
from memtend.agent.wiring import CHECK_SERVER, FIELDS, HOOK_TOOL, ONLY_STOP
from memtend.base.errors import MemtendError
from memtend.folder.discovery import locate, project_root
from memtend.machine.client_settings import Table, listed, look_up
from memtend.machine.clients import ALL_TOOLS, CLIENTS, PROJECT, SERVER, Client, Keys, Moment
from memtend.machine.enforcement import Enforced, enforced_anywhere
from memtend.store.registry import resolved

C = TypeVar("C", Table, list[Any])

_HOOK_SECONDS = 10
# A first start reads the whole folder.
_START_SECONDS = 30
# The client takes one rule for each handler, and ignores letter case in it.
_WRITES_TO_MARKDOWN = [
    f"{tool}(//**/*.{suffix})" for tool in ("Write", "Edit") for suffix in ("md", "markdown", "mdc")
]


class Hooks(NamedTuple):
    """`groups` holds memtend's group of handlers for each event."""

    path: Path
    groups: Mapping[str, Table]

    def add(self, values: Table) -> None:
        events = _container(values, ("hooks",), {})
        for event in events.keys() - self.groups.keys():
            if _handlers(events[event], _is_hook):
                events[event] = _without(events[event], _is_hook)
        for event, wanted in self.groups.items():
            _put(_container(values, ("hooks", event), []), wanted, _is_hook)

    def remove(self, values: Table) -> None:
        for event in self.installed(values):
            values["hooks"][event] = _without(values["hooks"][event], _is_hook)

    @staticmethod
    def installed(values: Table) -> dict[str, list[Launcher]]:
        """The events that reach memtend, each with the commands that it starts, if any."""
        events = values.get("hooks")
        if not isinstance(events, dict):
            return {}
        return {
            event: [*filter(None, map(read_hook, found))]
            for event, groups in events.items()
            if (found := _handlers(groups, _is_hook))
        }


class Backstop(NamedTuple):
    """A command that upholds locks and guards even if the MCP server is gone.

    It costs a process for each call that it sees, so without either there is no `group`.
    """

    path: Path
    event: str
    group: Table | None

    def add(self, values: Table) -> None:
        if self.group:
            _put(_container(values, ("hooks", self.event), []), self.group, _is_backstop)
        else:
            self.remove(values)

    def remove(self, values: Table) -> None:
        if self.installed(values):
            values["hooks"][self.event] = _without(values["hooks"][self.event], _is_backstop)

    def installed(self, values: Table) -> list[Table]:
        return _handlers(listed(values, "hooks", self.event), _is_backstop)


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


class Unwanted(NamedTuple):
    """An item that installing takes out."""

    path: Path
    item: Server | Permission

    def add(self, values: Table) -> None:
        self.item.remove(values)

    def remove(self, values: Table) -> None:
        self.item.remove(values)

    def installed(self, values: Table) -> bool:
        return bool(self.item.installed(values))


Item = Hooks | Backstop | Server | Permission | Access | Unwanted | StatusLine


def items_for(
    name: str, launcher: Launcher, checkout: Path | None = None, enforced: Enforced = ""
) -> list[Item]:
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
        Hooks(settings, hook_groups(client, partial(_command, client, launcher), SERVER)),
        *([backstop(client, launcher, settings, enforced)] if client.served else []),
        *([Permission(settings, client.allow_list, ALL_TOOLS)] if client.allow_list else []),
        Server(files() if callable(files) else folder / files[is_local], (*keys, SERVER), table),
    ]


def items_to_install(
    name: str,
    launcher: Launcher,
    checkout: Path | None = None,
    *,
    mcp: bool = True,
    status_line: bool = True,
) -> list[Item]:
    """Without `mcp`, there is no server, and every hook is a command."""
    items = _connection(name, launcher, checkout, mcp)
    return items + _status_line(name, launcher, checkout, wanted=status_line)


def items_to_remove(name: str, launcher: Launcher, checkout: Path | None = None) -> list[Item]:
    lines = _status_line(name, launcher, checkout, wanted=False)
    ours = (StatusLine(each.path, launcher.status_line()) for each in lines)
    return [*items_for(name, launcher, checkout), *ours]


def _status_line(name: str, launcher: Launcher, checkout: Path | None, wanted: bool) -> list[Item]:
    if name != "claude":
        return []
    items = items_for(name, launcher, checkout)
    settings = next(item.path for item in items if isinstance(item, Hooks))
    return [*status_lines(launcher, settings, checkout, wanted=wanted)]


def _connection(name: str, launcher: Launcher, checkout: Path | None, mcp: bool) -> list[Item]:
    client = CLIENTS[name]
    if mcp:
        return items_for(name, launcher, checkout, enforced_anywhere() if client.served else "")

    def without_server(item: Item) -> Item:
        if isinstance(item, Hooks):
            return Hooks(item.path, hook_groups(client, partial(_command, client, launcher), None))
        return Unwanted(item.path, item) if isinstance(item, Server | Permission) else item

    return [*map(without_server, items_for(name, launcher, checkout))]


def backstop(client: Client, launcher: Launcher, path: Path, enforced: Enforced) -> Backstop:
    event = next(name for name, moment in client.events.items() if moment == "call")
    handler = _command(client, launcher, ONLY_STOP) | {"timeout": _HOOK_SECONDS}
    # No rule for `if` sees every spelling of a command, such as `git -C . push`.
    filters: dict[Enforced, list[Table]] = {
        "guards": [{}],
        "locks": [{"if": rule} for rule in _WRITES_TO_MARKDOWN],
        "": [],
    }
    handlers = [handler | each for each in filters[enforced]]
    tools = "|".join(tool for tool in client.tools.split("|") if tool != "Read")
    return Backstop(path, event, {"matcher": tools, "hooks": handlers} if handlers else None)


def hook_groups(
    client: Client, command: Callable[..., Table], server: str | None
) -> dict[str, Table]:
    """`command` makes a handler from flags. The `server`, if any, gets what it can answer."""
    groups, served = {}, client.served if server else ()
    for event, moment in client.events.items():
        if moment in served:
            fields = {name: f"${{{name}}}" for name in FIELDS}
            handler = {"type": "mcp_tool", "server": server, "tool": HOOK_TOOL, "input": fields}
        else:
            handler = command(CHECK_SERVER) if served and moment == "reply" else command()
        seconds = _START_SECONDS if moment == "start" else _HOOK_SECONDS
        timeout = client.longest_timeouts.get(moment, seconds) * client.timeout_units
        tools = _matcher(client, moment)
        matcher: Table = {"matcher": tools} if tools else {}
        groups[event] = matcher | {"hooks": [handler | {"timeout": timeout}]}
    return groups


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


def _command(client: Client, launcher: Launcher, *flags: str) -> Table:
    return {**client.hook_options, "type": "command", **launcher.hook(client.name, flags=flags)}


def _is_hook(handler: object) -> bool:
    served = {"type": "mcp_tool", "server": SERVER, "tool": HOOK_TOOL}
    if isinstance(handler, dict) and served.items() <= handler.items():
        return True
    return bool(read_hook(handler)) and not _is_backstop(handler)


def _is_backstop(handler: object) -> bool:
    return ONLY_STOP in str(handler) and bool(read_hook(handler))


def _handlers(groups: object, is_ours: Callable[[object], bool]) -> list[Table]:
    if not isinstance(groups, list):
        return []
    return [handler for group in groups for handler in listed(group, "hooks") if is_ours(handler)]


def _put(groups: list[Any], wanted: Table, is_ours: Callable[[object], bool]) -> None:
    # An outdated group is replaced where it stands: Codex trusts hooks by position.
    place = next((n for n, group in enumerate(groups) if _handlers([group], is_ours)), len(groups))
    groups[place:] = [wanted, *_without(groups[place:], is_ours)]


def _without(groups: list[Any], is_ours: Callable[[object], bool]) -> list[Any]:
    kept = []
    for group in groups:
        if not _handlers([group], is_ours):
            kept.append(group)
        elif others := [handler for handler in group["hooks"] if not is_ours(handler)]:
            kept.append(group | {"hooks": others})
    return kept


def _matcher(client: Client, moment: Moment) -> str | None:
    if moment == "compact" and client.idle_trigger:
        # So that no process starts for the other trigger.
        return "manual"
    # Anchored, since as a regular expression `Write` would also match `TodoWrite`.
    with_ours = f"^({client.tools}|{client.tool_prefix}.*)$"
    return {"call": with_ours, "tool": client.tools, "failure": client.tools}.get(moment)
