import json

import pytest

from memtend.agent.hooks.log import recent_failures
from memtend.agent.hooks.routing import respond
from memtend.agent.hooks.scope import Scope
from tests.agent.events import read_event


class Session:
    """A running session of Claude Code, whose hooks are answered in this process."""

    def __init__(self, folder, name, source="startup"):
        self.folder, self.name = folder, name
        self.brief = self.send("SessionStart", source=source).context

    def send(self, event, **fields):
        payload = {"hook_event_name": event, "session_id": self.name, **fields}
        answer = respond(read_event(json.dumps(payload).encode(), None), Scope(str(self.folder)))
        assert not recent_failures()
        return answer

    def prompt(self):
        return self.send("UserPromptSubmit", prompt="go on").context

    def call(self, **fields):
        listing = {"tool_name": "Bash", "tool_input": {"command": "true"}}
        return self.send("PreToolUse", **listing, **fields).context

    def write(self, path, text):
        """What the agent hears of it: the refusal, or else the remark after the write."""
        file = self.folder / path
        call = {"tool_name": "Write", "tool_input": {"file_path": str(file), "content": text}}
        if stop := self.send("PreToolUse", **call).stop:
            return f"{stop.how}: {stop.reason}"
        file.write_text(text)
        return self.send("PostToolUse", **call, tool_response={"content": text}).context


@pytest.fixture
def start(store):
    store.catch_up()
    return lambda name="s1", source="startup": Session(store.root, name, source)
