import json
import sys
from pathlib import Path

import pytest

from memtend.agent.doctor.survey import find_installs
from memtend.agent.setup.items import items_for
from memtend.agent.setup.launcher import this_install
from memtend.agent.setup.plan import apply_edits, plan_install
from memtend.machine import clients
from memtend.machine.clients import CLIENTS
from memtend.sessions.locations import find_transcripts
from tests.agent.events import read_event
from tests.support import write_files

QUILL = """
from pathlib import Path
from memtend.machine.clients import Client

CLIENT = Client(
    name="quill",
    title="Quill",
    cap=4_000,
    events={"Asked": "prompt"},
    tools="edit",
    next_step="Restart Quill.",
    home=lambda: Path.home() / ".quill",
    folder=".quill",
    hook_files=("quill.json", "quill.json"),
    server_files=("quill.json", "quill.json"),
    transcripts=("talks",),
)
"""


@pytest.mark.parametrize("name", CLIENTS)
def test_a_client_is_named_for_its_module(name):
    assert CLIENTS[name].name == name


@pytest.mark.parametrize("name", ["", "__init__", "claude.CLIENT", "nobody"])
def test_nothing_else_is_a_client(name):
    assert name not in CLIENTS


def test_one_module_is_enough_for_a_new_client(tmp_path, monkeypatch, request):
    added = write_files(tmp_path / "added", {"quill.py": QUILL})
    monkeypatch.setattr(clients, "__path__", [*clients.__path__, str(added)])
    request.addfinalizer(lambda: sys.modules.pop("memtend.machine.clients.quill"))
    home = write_files(Path.home() / ".quill", {"talks/first.jsonl": ""})

    apply_edits(plan_install(items_for("quill", this_install("quill"))))

    assert json.loads((home / "quill.json").read_text()).keys() == {"hooks", "mcpServers"}
    assert [install.client.title for install in find_installs(tmp_path)] == ["Quill"]
    assert read_event(b'{"hook_event_name": "Asked"}', "quill").moment == "prompt"
    assert [path.name for path in find_transcripts()] == ["first.jsonl"]
