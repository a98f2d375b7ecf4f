"""Events for tests that call the hooks' handlers directly."""

from memtend.agent.hooks.events import Event, event_of
from memtend.agent.hooks.payload import read_payload


def read_event(data: bytes, client: str | None) -> Event | None:
    return event_of(read_payload(data), client)
