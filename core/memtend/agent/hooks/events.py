"""A hook's event and its answer, in one shape for all clients."""

import os
import re
from pathlib import Path
from typing import Any, Literal, NamedTuple

from memtend.agent.hooks.payload import Payload
from memtend.base.characters import for_agent
from memtend.base.filenames import as_on_disk
from memtend.machine.clients import CLIENTS, Client

_CANNOT_ASK = (
    "This client cannot ask the user on a hook's behalf, so the call was refused. "
    "If it is needed, ask the user to make it."
)


class Event(Payload):
    """Handlers add to `notices` the lines that the client is to show the person."""

    def __init__(self, client: Client, payload: dict[str, Any], notices: list[str]) -> None:
        super().__init__(payload)
        self.client = client
        self.moment = client.events[self.name]
        self.notices = notices

    @property
    def cwd(self) -> Path:
        return Path(self.text("cwd") or ".").absolute()

    @property
    def start_folder(self) -> Path:
        """Memory belongs to where the session began, however the agent has moved since."""
        if self.client.cwd_follows_commands and self.command:
            return Path.cwd()
        began = os.environ.get(self.client.project_variable)
        return Path(began) if began else self.cwd

    @property
    def files(self) -> list[Path]:
        """`file_names`, as the disk spells them."""
        return [as_on_disk(Path(name)) for name in self.file_names]


class Stop(NamedTuple):
    """A tool call is asked about, or refused. No hook can allow one."""

    how: Literal["ask", "deny"]
    reason: str


class Answer(NamedTuple):
    """`context` is for the agent. `arguments` take the place of a tool call's own."""

    context: str = ""
    stop: Stop | None = None
    arguments: dict[str, Any] | None = None

    def for_client(self, event: Event) -> dict[str, Any]:
        """Empty if there is nothing to say. All that a hook tells the agent passes here."""
        output: dict[str, Any] = {}
        context = for_agent(self.context)
        specific: dict[str, Any] = {"additionalContext": context} if context else {}
        if self.arguments:
            specific[event.client.arguments_key] = self.arguments
        if self.stop:
            how, reason = self.stop.how, for_agent(self.stop.reason)
            if how == "ask" and not event.client.can_ask:
                how, reason = "deny", f"{reason}\n{_CANNOT_ASK}"
            if event.client.stops_at_top_level:
                output = {"decision": how, "reason": reason}
            else:
                specific |= {"permissionDecision": how, "permissionDecisionReason": reason}
        if specific:
            output["hookSpecificOutput"] = {"hookEventName": event.name, **specific}
        if output and event.notices:
            output["systemMessage"] = "\n".join(event.notices)
        return output


def event_of(payload: Payload, client_name: str | None) -> Event | None:
    """None for an event that memtend has no use for."""
    for client in [CLIENTS[client_name]] if client_name else CLIENTS.values():
        if payload.name in client.events:
            return _as_meant(Event(client, payload.payload, []))
    return None


def _as_meant(event: Event) -> Event | None:
    client = event.client
    if event.moment == "compact" and event.text("trigger") == client.idle_trigger:
        return None
    if event.moment == "prompt" and (tag := client.context_tag):
        # The client escapes any < in what a hook gives it.
        event.payload["prompt"] = re.sub(f"<{tag}>[^<]*</{tag}>", "", event.text("prompt")).strip()
    return event
