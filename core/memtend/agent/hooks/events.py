"""The payloads of the clients, read into one shape."""

import os
import re
from pathlib import Path
from typing import Any

from memtend.agent.hooks.payload import Payload, read_payload
from memtend.base.filenames import as_on_disk
from memtend.machine.clients import CLIENTS, Client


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


def read_event(data: bytes, client_name: str | None) -> Event | None:
    """None for an event that memtend has no use for."""
    return event_of(read_payload(data), client_name)


def event_of(payload: Payload, client_name: str | None) -> Event | None:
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
