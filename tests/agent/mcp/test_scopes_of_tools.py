"""The tools keep to the calling role's store, and read the global one."""

import pytest

from memtend import Store
from memtend.folder.discovery import locate
from memtend.machine.global_store import create_global
from tests.agent.hooks.test_routing import furnish
from tests.support import contents, write_sample


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_sample(locate(tmp_path).default)


@pytest.fixture
def agent(connect, folder):
    return connect()


def test_a_role_reads_and_writes_only_its_own_store(agent, folder, tmp_path, fact):
    own = furnish(tmp_path / ".claude/agent-memory/reviewer", "crimson")
    other = furnish(tmp_path / ".claude/agent-memory/tester", "violet")
    before = contents(folder), contents(other)

    agent.call("remember", _role="reviewer", **fact)
    agent.call("handoff", _role="reviewer", next="Read the queue code")
    agent.call("journal", _role="reviewer", text="I skim tests")
    found = agent.call("search", _role="reviewer", query="ledger")
    agent.refused("read", _role="reviewer", entry=str(other / "certificate.md"))

    assert "crimson" in found
    assert "violet" not in found
    assert "Read the queue code" in agent.call("brief", _role="reviewer")
    assert "deploy-window" in (own / "MEMORY.md").read_text()
    assert (contents(folder), contents(other)) == before
    assert "crimson" not in agent.call("search", query="ledger")


def test_the_first_write_of_a_sessions_role_starts_its_store(connect, folder, fact, monkeypatch):
    monkeypatch.setenv("MEMTEND_ROLE", "qa")
    connect().call("remember", **fact)
    with Store.open(".claude/agent-memory/qa") as store:
        assert [entry.name for entry in store.entries()] == ["deploy-window"]


def test_the_main_agent_leaves_a_roles_subfolder_alone(agent, folder, fact):
    own = furnish(folder / "reviewer", "crimson")
    agent.call("remember", _role="reviewer", **fact)
    before = contents(own)

    assert "reviewer/" not in agent.call("search", query="crimson ledger")
    assert "another role's" in agent.refused("prune", entries=["cert"])
    assert "reviewer/" not in agent.refused("read", entry="certif")
    assert "reviewer/" not in agent.call("check")
    assert "reviewer/" not in agent.call("remember", **fact)
    assert "reviewer/" not in agent.call("read", entry=fact["name"])
    agent.call("handoff", next="Ship it")
    agent.call("journal", text="I skim tests")
    assert contents(own) == before


def test_global_entries_can_be_found_and_read_but_not_changed(agent):
    shared = furnish(create_global(), "golden")
    before = contents(shared)
    assert "global:certificate.md" in agent.call("search", query="ledger")
    assert "golden ledger" in agent.call("read", entry="global:certificate.md")
    assert "only the user" in agent.refused("prune", entries=["global:certificate.md"])
    assert contents(shared) == before


def test_a_project_with_no_memory_can_read_the_global_store(connect, fact):
    shared = furnish(create_global(), "golden")
    before = contents(shared)
    assert "golden ledger" in connect().call("read", entry="global:certificate.md")
    assert "golden diffs" in connect().call("brief")
    connect().call("remember", **fact)
    assert contents(shared) == before


def test_the_session_that_the_hook_names_wins_over_the_first(agent, store, fact, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "before-clear")
    agent.call("remember", _session="after-clear", **fact)
    assert store.log(fact["name"])[0].session == "after-clear"


def test_codex_names_its_session_with_the_call(agent, store, fact):
    agent.meta = {"sessionId": "s7"}
    agent.call("remember", **fact)
    assert store.log(fact["name"])[0].session == "s7"


def test_the_argument_that_gemini_adds_to_every_tool_is_no_mistake(agent):
    assert "feedback_real_db.md" in agent.call("search", query="postgres", wait_for_previous=True)


def test_a_note_for_a_role_is_in_one_brief_only(agent, tmp_path):
    furnish(tmp_path / ".claude/agent-memory/reviewer", "crimson")
    agent.call("audit", note="Mind the queue", to="reviewer")
    briefs = [agent.call("brief", _role=role) for role in ("", "reviewer", "reviewer")]
    assert ["Mind the queue" in brief for brief in briefs] == [False, True, False]
