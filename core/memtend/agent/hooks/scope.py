"""The stores of a session: its role's, its project's, its client's and the global one."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from memtend.agent.hooks.events import Event
from memtend.agent.hooks.log import logged
from memtend.base.errors import NoStoreError
from memtend.base.paths import ROLE_VARIABLE, data_home
from memtend.machine.global_store import global_root
from memtend.store.registry import Registration, Registry, choose, resolved
from memtend.store.store import Store

# One MCP server serves all subagents, and outlives `/clear`. These arguments tell it who calls.
ROLE_ARGUMENT = "_role"
SESSION_ARGUMENT = "_session"
# Seconds to wait for another memtend's lock.
LOCK_TIMEOUT = 0.5
# With more files than this to take in, a hook goes by what is known. A prompt then hands them to
# another process.
BACKLOG = 300
_LONGEST_LOG = 500_000


class _Options(NamedTuple):
    folder: str | None = None
    project: str | None = None
    role: str | None = None


class Scope(_Options):
    """The options that the hook was started with, and how it comes by its stores."""

    leaves_shortcuts = True

    def registry(self) -> Registry:
        return Registry(data_home(), LOCK_TIMEOUT)

    def open(self, registry: Registry, registration: Registration, event: Event) -> Store:
        store = Store(registry, registration, "agent", event.session, LOCK_TIMEOUT)
        store.may_fork = True
        return store

    def role_of(self, event: Event) -> str:
        """The agent's type if a store has that name, else the session's role. Empty for none."""
        if (agent := event.text("agent_type")) and self._role_folder(event, agent):
            return agent
        return self.role or os.environ.get(ROLE_VARIABLE, "")

    def project_store(self, registry: Registry, event: Event) -> Registration | None:
        with suppress(NoStoreError):
            return choose(registry, self.folder, self.project, event.start_folder)
        return None

    def role_store(self, registry: Registry, event: Event, role: str) -> Registration | None:
        from memtend.folder.discovery import project_root

        folder = self._role_folder(event, role)
        return registry.register(folder, project_root(self.start_folder(event))) if folder else None

    def second_store(self, registry: Registry, event: Event) -> Registration | None:
        """The client's own folder for the project, if it has one that is not the project's."""
        find = event.client.second_memory
        folder = find(self.start_folder(event)) if find else None
        if not (folder and os.path.isdir(folder)):
            return None
        project = self.project_store(registry, event)
        if project and project.root == resolved(folder):
            return None
        return registry.register(resolved(folder), self.start_folder(event))

    def stores_of(self, event: Event) -> tuple[list[Store], bool]:
        """The role's, project's, client's and global one, if there. And whether all opened."""
        registry = self.registry()
        role, shared = self.role_of(event), global_root()
        found = (
            self.role_store(registry, event, role) if role else None,
            self.project_store(registry, event),
            self.second_store(registry, event),
            registry.register(shared) if shared else None,
        )
        stores, registrations = [], {each.root: each for each in found if each}
        for registration in registrations.values():
            with logged(event.name):
                stores.append(self.open(registry, registration, event))
        return stores, len(stores) == len(registrations)

    def signed_input(self, event: Event) -> dict[str, Any] | None:
        """A tool call's arguments with the caller's role and session, if the tool is memtend's."""
        arguments = event.payload.get("tool_input")
        if not isinstance(arguments, dict) or not (event.own_tool and event.client.can_sign):
            return None
        return arguments | {ROLE_ARGUMENT: self.role_of(event), SESSION_ARGUMENT: event.session}

    def start_folder(self, event: Event) -> Path:
        return resolved(self.project or event.start_folder)

    def _role_folder(self, event: Event, name: str) -> Path | None:
        from memtend.machine.roles import role_folder

        return role_folder(self.start_folder(event), name, self.folder)


def empty_long_logs(store: Store) -> None:
    """Close the store if a write-ahead log has grown long, which empties that log.

    A hook otherwise exits without closing, which is quicker, but each open reads the whole log.
    """
    for database in (store.history.database.path, store.catalog.path):
        with suppress(OSError):
            if os.path.getsize(f"{database}-wal") > _LONGEST_LOG:
                store.close()
