"""Where Gemini CLI's events and folders differ from the other clients'."""

import json
from pathlib import Path

import pytest

from memtend import Store
from memtend.agent.hooks.log import recent_failures
from memtend.agent.hooks.routing import respond
from memtend.agent.hooks.scope import Scope
from memtend.folder.discovery import locate
from memtend.machine.clients.gemini import gemini_home, memory_folder
from tests.agent.events import read_event
from tests.agent.test_hooks import ABOUT_TESTS
from tests.cli.conftest import CommandLine
from tests.support import contents, entry_text, write_files, write_sample

memtend = CommandLine()

HOW = "Rotate the warehouse signing certificate with the ledger."
OWN = {
    "MEMORY.md": "- [Certificate](certificate.md) — how to rotate it\n",
    "certificate.md": entry_text("cert", "Warehouse signing certificate", "reference", HOW),
    "habit.md": entry_text("habit", "A habit", "user", "Likes small diffs."),
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = write_files(tmp_path.resolve() / "shop", {".git/HEAD": ""})
    write_files(gemini_home(), {"projects.json": json.dumps({"projects": {str(project): "shop"}})})
    monkeypatch.chdir(project)
    return project


@pytest.fixture
def folder(project):
    return write_sample(locate(project).default)


@pytest.fixture
def hook(project):
    def send(name, **fields):
        payload = {"hook_event_name": name, "session_id": "s1", "cwd": str(project), **fields}
        event = read_event(json.dumps(payload).encode(), "gemini")
        return respond(event, Scope()).context if event else ""

    yield send
    assert not recent_failures()


def test_only_a_compression_that_was_asked_for_counts(folder, hook):
    assert "mocks hid" in hook("BeforeAgent", prompt=ABOUT_TESTS)
    before = contents(folder)
    hook("PreCompress", trigger="auto")
    assert hook("BeforeAgent", prompt=ABOUT_TESTS) == ""
    assert contents(folder) == before
    hook("PreCompress", trigger="manual")
    assert "mocks hid" in hook("BeforeAgent", prompt=ABOUT_TESTS)


def test_the_brief_is_no_part_of_the_prompt(folder, hook):
    brief = hook("SessionStart").replace("<", "&lt;")
    assert "mocks hid" in hook(
        "BeforeAgent", prompt=f"<hook_context>{brief}</hook_context>\n\n{ABOUT_TESTS}"
    )
    with Store.open(folder) as store:
        assert ABOUT_TESTS in (session := repr(store.history.agent_sessions.get("s1")))
    assert "hook_context" not in session


@pytest.mark.parametrize("has_project_memory", [True, False])
def test_its_own_folder_is_logged_briefed_and_recalled(project, hook, request, has_project_memory):
    if has_project_memory:
        request.getfixturevalue("folder")
    own = write_files(memory_folder(project), OWN)
    brief = hook("SessionStart")
    assert "Likes small diffs." in brief
    assert ("feedback_real_db.md" in brief) == has_project_memory

    question = "How do I rotate the warehouse signing certificate?"
    recalled = hook("BeforeAgent", prompt=question)
    assert HOW in recalled
    assert str(own) in recalled
    assert hook("BeforeAgent", prompt=question) == ""

    write_files(own, {"new.md": entry_text("new", "Something new")})
    hook("AfterTool", tool_name="write_file", tool_input={"file_path": str(own / "new.md")})
    with Store.open(own) as store:
        (change,) = store.history.recent(1)
    assert (change.path, change.actor, change.session) == ("new.md", "agent", "s1")


def test_a_command_that_runs_in_the_folder_is_credited(folder, hook):
    hook("SessionStart")
    write_files(folder, {"new.md": entry_text("new", "Something new")})
    call = {"command": "cat > new.md", "dir_path": str(folder)}
    hook("AfterTool", tool_name="run_shell_command", tool_input=call)
    with Store.open(folder) as store:
        (change,) = store.history.recent(1)
    assert (change.path, change.actor, change.session) == ("new.md", "agent", "s1")


@pytest.mark.parametrize("id", ["../../elsewhere", "..", "", 5, "a\0"])
def test_an_odd_id_names_no_folder(project, id):
    write_files(gemini_home(), {"projects.json": json.dumps({"projects": {str(project): id}})})
    assert memory_folder(project) is None


def test_a_set_up_for_one_folder_lets_the_file_tools_into_it(folder, tmp_path):
    def included():
        return json.loads(settings.read_text())["context"]["includeDirectories"]

    theirs = json.dumps({"context": {"includeDirectories": ["../lib"]}}, indent=2)
    settings = write_files(Path(".gemini"), {"settings.json": theirs}) / "settings.json"
    other = write_sample(tmp_path.resolve() / "other")
    memtend("setup", "gemini", "--local", "--dir", other, "--yes")
    assert included() == ["../lib", str(other)]
    memtend("setup", "gemini", "--local", "--yes")
    assert included() == ["../lib", str(folder.resolve())]
    assert json.loads(settings.read_text())["hooks"]["PreCompress"][0]["matcher"] == "manual"
    memtend("setup", "gemini", "--local", "--remove", "--yes")
    assert settings.read_text() == theirs

    memtend("setup", "gemini", "--dir", other, "--yes")
    memtend("setup", "gemini", "--remove", "--yes")
    assert not (gemini_home() / "settings.json").exists()


def test_a_call_of_memtends_tool_is_signed_with_the_session(folder):
    call = {"tool_name": "mcp_memtend_search", "tool_input": {"query": "q"}}
    payload = {"hook_event_name": "BeforeTool", "session_id": "s1", **call}
    event = read_event(json.dumps(payload).encode(), "gemini")
    answer = respond(event, Scope()).for_client(event)["hookSpecificOutput"]
    assert answer["tool_input"] == {"query": "q", "_role": "", "_session": "s1"}
