"""What the hooks give to each role, and from the global store."""

import json

import pytest

from memtend import Store
from memtend.agent.hooks import background, routing
from memtend.agent.hooks.log import recent_failures
from memtend.agent.hooks.scope import Scope
from memtend.base.characters import utf16_length
from memtend.base.settings import config_path
from memtend.folder.discovery import claude_config_dir, locate
from memtend.machine.global_store import create_global
from tests.agent.events import read_event
from tests.agent.test_hooks import ABOUT_TESTS, run_hook
from tests.cli.conftest import CommandLine
from tests.support import contents, entry_text, write_files, write_sample

memtend = CommandLine()

QUESTION = "How do I rotate the warehouse signing certificate?"


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    return tmp_path / "shop"


@pytest.fixture
def folder(project):
    return write_sample(locate(project).default)


@pytest.fixture
def hook(project):
    def send(event, session="s1", **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(project), **fields}
        return routing.handle(read_event(json.dumps(payload).encode(), None), Scope())

    yield send
    assert not recent_failures()


def furnish(root, word):
    """A store in which every text holds `word`."""
    how = f"Rotate the warehouse signing certificate with the {word} ledger."
    files = {
        "MEMORY.md": "- [Certificate](certificate.md) — how to rotate it\n",
        "user_habit.md": entry_text("habit", "A habit", "user", f"Likes {word} diffs."),
        "certificate.md": entry_text("cert", "Warehouse signing certificate", "reference", how),
        "message.md": f"Next: the {word} review.\n",
        "self_observation.md": f"- I hurry on {word} days.\n",
    }
    return write_files(root, files)


@pytest.fixture(params=["user", "project", "local", "subfolder", "group"])
def roles(request, project, folder):
    parent = {
        "user": claude_config_dir() / "agent-memory",
        "project": project / ".claude/agent-memory",
        "local": project / ".claude/agent-memory-local",
        "subfolder": folder,
        "group": folder / "agents",
    }[request.param]
    furnish(parent / "reviewer", "crimson")
    furnish(parent / "tester", "violet")
    return parent


def test_each_agent_is_served_from_its_own_store(hook, roles):
    brief = hook("SubagentStart", agent_type="reviewer", agent_id="a1")
    assert "Likes crimson diffs." in brief
    assert "the crimson review" in brief
    assert "violet" not in brief
    assert "Explain frontend ideas" not in brief

    recalled = hook("UserPromptSubmit", "s2", prompt=QUESTION, agent_type="tester")
    assert "violet ledger" in recalled
    assert "crimson" not in recalled

    main = hook("SessionStart", "s3") + hook("UserPromptSubmit", "s3", prompt=QUESTION)
    assert "Explain frontend ideas" in main
    assert "crimson" not in main
    assert "violet" not in main


def test_a_role_follows_the_projects_pinned_rules_and_the_cli_shows_the_same(hook, roles):
    memtend("tier", "real-db", "0")
    for brief in (
        hook("SubagentStart", agent_type="reviewer"),
        memtend("brief", "--role", "reviewer").stdout,
    ):
        assert "mocks hid a bad migration" in brief
        assert "Likes crimson diffs." in brief


def test_a_role_is_told_where_its_last_task_stopped(hook, roles, project):
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(project / "export.py")}}
    hook("SubagentStart", agent_type="reviewer")
    hook("PostToolUse", agent_type="reviewer", **edit)
    hook("SubagentStop", agent_type="reviewer", last_assistant_message="Retries are missing.")

    assert "Retries are missing." in hook("SubagentStart", "s2", agent_type="reviewer")
    assert "Retries are missing." not in hook("SubagentStart", "s2", agent_type="tester")
    assert "Retries are missing." not in hook("SessionStart", "s2")


def test_a_plain_subagent_does_not_end_the_session_of_a_role(hook, folder, project, monkeypatch):
    own = furnish(project / ".claude/agent-memory/reviewer", "crimson")
    monkeypatch.setenv("MEMTEND_ROLE", "reviewer")
    assert "crimson" in hook("SessionStart")
    assert "crimson" not in hook("SubagentStart", agent_type="Explore")
    hook("SubagentStop", agent_type="Explore")
    with Store.open(own) as store:
        assert not store.history.agent_sessions.get("s1").ended


def test_a_role_with_no_store_gets_none_of_the_projects_notes(hook, folder, monkeypatch):
    monkeypatch.setenv("MEMTEND_ROLE", "newcomer")
    assert hook("UserPromptSubmit", prompt=ABOUT_TESTS) == ""


@pytest.mark.parametrize(("agent", "role"), [("reviewer", "reviewer"), ("Explore", "")])
def test_a_call_of_a_tool_is_signed_whatever_the_model_wrote(project, agent, role):
    furnish(project / ".claude/agent-memory/reviewer", "crimson")
    call = {"tool_name": "mcp__memtend__search", "tool_input": {"query": "q", "_role": "tester"}}
    payload = {"hook_event_name": "PreToolUse", "session_id": "s9", "agent_type": agent, **call}
    answer = json.loads(run_hook(json.dumps(payload).encode()).stdout)["hookSpecificOutput"]
    assert answer["updatedInput"] == {"query": "q", "_role": role, "_session": "s9"}


@pytest.mark.parametrize("layout", ["typed", "plain"])
def test_init_makes_a_role_in_the_project_or_in_a_named_folder(project, folder, layout):
    made = memtend.json("init", "--role", "qa", "--layout", layout)
    assert made == {"dir": str(project / ".claude/agent-memory/qa"), "created": True}
    assert not memtend.json("init", "--role", "qa")["created"]
    memtend("init", "--role", "docs", "--dir", folder, "--layout", layout)
    memtend("handoff", "--role", "docs", "--next", "Proofread")
    assert "Proofread" in (folder / "docs/message.md").read_text()


@pytest.mark.parametrize("name", ["", "../up", "a/b", ".hidden", "x" * 101])
def test_a_name_that_is_no_folder_name_is_refused(project, name):
    assert "cannot name a role" in memtend("init", "--role", name, status=1).stderr
    assert not contents(project)


@pytest.fixture
def shared():
    return furnish(create_global(), "golden")


@pytest.mark.parametrize("has_memory", [True, False])
def test_the_global_store_feeds_the_brief_and_recall_once(hook, shared, project, has_memory):
    if has_memory:
        write_sample(locate(project).default)
    brief = hook("SessionStart")
    assert "Likes golden diffs." in brief
    assert "golden review" not in brief
    assert ("Explain frontend ideas" in brief) == has_memory
    recalled = hook("UserPromptSubmit", "s2", prompt=QUESTION)
    assert "global:certificate.md" in recalled
    assert "golden ledger" in recalled
    assert "golden ledger" not in hook("UserPromptSubmit", "s2", prompt=QUESTION)


def test_the_global_store_feeds_a_role(hook, shared, folder, project):
    furnish(project / ".claude/agent-memory/reviewer", "crimson")
    brief = hook("SubagentStart", agent_type="reviewer")
    assert "Likes golden diffs." in brief
    assert "Likes crimson diffs." in brief


def test_a_copy_in_the_project_is_given_once(hook, shared, folder):
    memtend("copy", "role", "--to-global")
    assert hook("SessionStart").count("Explain frontend ideas fully.") == 1


def test_the_global_store_shares_the_budgets(hook, shared, folder):
    long = {f"{n}.md": entry_text(n, QUESTION, "user", f"{QUESTION} {n} " * 40) for n in "abcdef"}
    write_files(shared, long)
    config_path().parent.mkdir(exist_ok=True)
    config_path().write_text("[budget]\nbrief = 1500\nprompt = 600\n")
    brief = hook("SessionStart")
    assert "Explain frontend ideas" in brief
    assert "global:" in brief
    assert utf16_length(brief) <= 1500
    assert 0 < utf16_length(hook("UserPromptSubmit", "s2", prompt=QUESTION)) <= 600


def test_a_bad_setting_for_the_global_store_costs_the_project_nothing(hook, folder):
    config_path().parent.mkdir(exist_ok=True)
    config_path().write_text('[global]\ndir = "relative"\n')
    assert "real_db" in hook("UserPromptSubmit", prompt=ABOUT_TESTS)


@pytest.mark.parametrize("agent", ["", "reviewer"])
def test_background_sync_is_of_the_agents_own_store(hook, folder, project, monkeypatch, agent):
    own = furnish(project / ".claude/agent-memory/reviewer", "crimson")
    jobs = []
    monkeypatch.setattr(background, "start_in_background", lambda *job: jobs.append(job))
    monkeypatch.setattr("memtend.history.syncs.read_state", lambda history: True)
    config_path().parent.mkdir(exist_ok=True)
    config_path().write_text("[sync]\nbackground = true\n")
    hook("SessionEnd", agent_type=agent)
    assert jobs == [("sync", own if agent else folder)]


def test_the_cli_shows_a_project_with_no_memory_what_its_hooks_give(hook, project):
    furnish(create_global(), "golden")
    assert "golden diffs" in memtend("brief").stdout
    assert memtend.paths("recall", QUESTION) == ["global:certificate.md"]
    memtend("brief", "--role", "nobody", status=1)
    memtend("recall", "--dir", "nowhere", QUESTION, status=1)


def test_the_notes_of_a_role_or_context_are_no_faulty_entries_of_the_project(folder):
    furnish(folder / "reviewer", "crimson")
    write_files(folder, {"next-context/shop.md": "Next: ship\n", "people/message.md": "Hi\n"})
    notes = {"reviewer/message.md", "reviewer/self_observation.md", "next-context/shop.md"}
    for flagged in (memtend.paths("check"), memtend.json("status")["unindexed"]):
        assert "people/message.md" in flagged
        assert notes.isdisjoint(flagged)


def test_roles_under_a_folder_with_no_index_get_none_of_each_others_rules(hook, project):
    for name, word in (("reviewer", "crimson"), ("tester", "violet")):
        furnish(locate(project).default / name, word)
    memtend("tier", "--role", "tester", "habit", "0")

    assert "crimson" in (brief := hook("SubagentStart", agent_type="reviewer"))
    assert "violet" not in brief + hook("SubagentStart", agent_type="Explore")


def test_the_role_of_the_session_holds_inside_a_named_folder(folder, monkeypatch):
    own = furnish(folder / "reviewer", "crimson")
    monkeypatch.setenv("MEMTEND_ROLE", "reviewer")
    memtend("handoff", "--dir", folder, "--next", "Read the queue code")
    assert "Read the queue code" in (own / "message.md").read_text()
    assert memtend.json("status", "--dir", own)["dir"] == str(own.resolve())
