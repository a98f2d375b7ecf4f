"""What the checks look at, and what they report."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from memtend.agent.setup import plugin
from memtend.agent.setup.items import Hooks, Item, Server, items_for
from memtend.agent.setup.launcher import Launcher, this_install
from memtend.agent.setup.settings_file import read_settings
from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate
from memtend.folder.discovery import checkout_of
from memtend.machine.client_settings import Table, look_up
from memtend.machine.clients import CLIENTS, Client, Moment
from memtend.store.store import Store


class Finding(NamedTuple):
    """An error keeps memory from the agent or loses it. A warning may."""

    severity: Literal["ok", "warning", "error"]
    message: str
    fix: str = ""


class Install(NamedTuple):
    """One client's settings in one place, and what memtend's items look like there.

    `files` come in the client's order of precedence. One that it does not load here is empty.
    """

    client: Client
    local_items: list[Item]
    user_items: list[Item]
    files: dict[Path, Table]
    unreadable: list[MemtendError]

    @property
    def hooks(self) -> dict[str, list[Launcher]]:
        events: dict[str, list[Launcher]] = {}
        for values in self.files.values():
            for event, launchers in Hooks.installed(values).items():
                events.setdefault(event, []).extend(launchers)
        return events

    @property
    def has_plugin(self) -> bool:
        return plugin.is_enabled(self.files.values())

    @property
    def events(self) -> list[str]:
        """Those that reach memtend, by the plugin or by the settings."""
        return list(self.client.events if self.has_plugin else self.hooks)

    @property
    def missing_events(self) -> list[str]:
        events = self.events
        return [event for event in self.client.events if event not in events]

    @property
    def commands(self) -> list[Moment]:
        """The moments at which the settings start a process."""
        events = self.client.events
        return [events[event] for event, found in self.hooks.items() if found and event in events]

    @property
    def does_without_server(self) -> bool:
        """As `--no-mcp` leaves it."""
        return bool(self.client.served) and "call" in self.commands and not self.server

    @property
    def launcher(self) -> Launcher | None:
        return next((each for launchers in self.hooks.values() for each in launchers), None)

    @property
    def server(self) -> Table:
        """A project's keys win over the user's."""
        items = self.user_items + self.local_items
        user, local = (
            item.installed(self.files[item.path]) for item in items if isinstance(item, Server)
        )
        return user | local

    @property
    def setup_command(self) -> str:
        """The command that repeats this set-up, with the same scope and folder."""
        words = ["memtend", "setup", self.client.name]
        if any(item.installed(self.files[item.path]) for item in self.local_items):
            words.append("--local")
        if self.does_without_server:
            words.append("--no-mcp")
        if self.launcher and (folder := self.launcher.variables.get("MEMTEND_DIR")):
            words += ["--dir", folder]
        return f"`{shlex.join(words)}`"

    def settings(self, *keys: str) -> Iterator[tuple[Path, Any]]:
        """Each file that sets these keys, and its value. The first one wins."""
        for path, values in self.files.items():
            if (value := look_up(values, *keys)) is not None:
                yield path, value

    def set_to(self, value: bool, *keys: str) -> Path | None:
        """The deciding file, if the value in force is this one."""
        path, found = next(self.settings(*keys), (None, None))
        return path if found is value else None


class Setup(NamedTuple):
    """The set-up under examination. `store` is None if it did not open, and `failure` says why."""

    cwd: Path
    store: Store | None
    failure: MemtendError | OSError | None
    installs: list[Install]

    @property
    def claude(self) -> Install | None:
        return next((each for each in self.installs if each.client.name == "claude"), None)


def find_installs(cwd: Path) -> list[Install]:
    """The clients that memtend is set up for. With none, Claude Code is the one meant."""
    installs = {name: _read_install(client, cwd) for name, client in CLIENTS.items()}
    return [each for each in installs.values() if each.events or each.server] or [
        installs["claude"]
    ]


def has_hooks(client: str, cwd: Path) -> bool:
    """Whether memtend's hooks are set up for sessions in `cwd`."""
    return bool(_read_install(CLIENTS[client], cwd).events)


def _read_install(client: Client, cwd: Path) -> Install:
    launcher, checkout = this_install(client.name), checkout_of(cwd)
    local, user = items_for(client.name, launcher, checkout), items_for(client.name, launcher)
    paths = [item.path for item in local + user]
    loaded = client.other_files(cwd) if client.other_files else paths
    servers = [item.path for item in local + user if isinstance(item, Server)]
    install = Install(client, local, user, {path: {} for path in loaded + paths}, [])
    for path in dict.fromkeys(loaded + servers):
        try:
            values = read_settings(path).values
            if path in loaded and client.wrong_values and (wrong := [*client.wrong_values(values)]):
                cause = f"{client.title} ignores all of {abbreviate(path)}: {'; '.join(wrong)}."
                raise MemtendError(cause)
            install.files[path] = values
        except MemtendError as error:
            install.unreadable.append(error)
    return install
