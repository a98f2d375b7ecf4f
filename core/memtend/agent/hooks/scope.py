"""Which stores an event concerns: a role's, the project's, or neither."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from memtend.agent.hooks.events import Event
from memtend.base.errors import NoStoreError
from memtend.base.paths import ROLE_VARIABLE
from memtend.store.registry import Registration, Registry, choose, resolved

# One MCP server serves all subagents, and outlives `/clear`. These arguments tell it who calls.
ROLE_ARGUMENT = "_role"
SESSION_ARGUMENT = "_session"


class Scope(NamedTuple):
    """The options that the hook was started with."""

    folder: str | None = None
    project: str | None = None
    role: str | None = None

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

    def signed_input(self, event: Event) -> dict[str, Any] | None:
        """A tool call's arguments with the caller's role and session, if the tool is memtend's."""
        arguments = event.payload.get("tool_input")
        if not isinstance(arguments, dict) or "memtend__" not in event.text("tool_name"):
            return None
        return arguments | {ROLE_ARGUMENT: self.role_of(event), SESSION_ARGUMENT: event.session}

    def _role_folder(self, event: Event, name: str) -> Path | None:
        from memtend.machine.roles import role_folder

        return role_folder(self.start_folder(event), name, self.folder)

    def start_folder(self, event: Event) -> Path:
        return resolved(self.project or event.start_folder)
