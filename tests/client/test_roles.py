"""A named agent of the real client works in its own store."""

import json

import pytest

from memtend import Store
from memtend.agent.hooks.log import recent_failures
from memtend.folder.discovery import claude_config_dir
from tests.cli.conftest import CommandLine
from tests.support import entry_text, write_files

memtend = CommandLine()

DEFINITION = "---\nname: reviewer\ndescription: Reviews code\nmemory: project\n---\nReview.\n"
HABIT = "Read the migrations before anything else."
PROMPTS = ("First task.", "/clear", "Second task.")


def remember(name):
    fact = {"type": "reference", "name": name, "description": name, "body": f"About {name}."}
    return {"tool": "mcp__memtend__remember", "input": fact}


@pytest.fixture
def reviewer(claude, memory):
    write_files(claude.project, {".claude/agents/reviewer.md": DEFINITION})
    memtend("init", "--role", "reviewer")
    memtend("setup", "claude", "--yes")
    folder = claude.project / ".claude/agent-memory/reviewer"
    return write_files(folder, {"user_habit.md": entry_text("habit", HABIT, "user")})


def test_a_subagent_gets_its_own_brief_and_writes_to_its_own_store(claude, memory, reviewer):
    task = {"subagent_type": "reviewer", "description": "Review", "prompt": "Review the diff."}
    delegate = {"tool": "Agent", "input": task | {"run_in_background": False}}

    requests = claude.run("Go.", delegate, remember("nits"), "Fine.", remember("plans"), "Done.")

    assert [HABIT in request["text"] for request in requests] == [False, True, True, False, False]
    assert [path.parent for path in (*reviewer.glob("*nits*"), *memory.glob("*nits*"))] == [
        reviewer
    ]
    assert [path.parent for path in (*reviewer.glob("*plans*"), *memory.glob("*plans*"))] == [
        memory
    ]
    assert not recent_failures()


def test_a_whole_session_can_run_as_the_role(claude, memory, reviewer):
    first, _ = claude.run("Go.", remember("nits"), "Done.", flags=("--agent", "reviewer"))

    assert HABIT in first["text"]
    assert "Explain frontend ideas fully" not in first["text"]
    with Store.open(reviewer) as store:
        [change] = store.log("nits")
    assert (change.actor, bool(change.session)) == ("agent", True)
    assert not list(memory.glob("*nits*"))


def test_a_write_after_a_clear_is_credited_to_the_new_session(claude, memory):
    memtend("setup", "claude", "--yes")
    said = [{"type": "user", "message": {"role": "user", "content": text}} for text in PROMPTS]
    flags = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")

    turns = (remember("before"), "Done.", remember("after"), "Done.")
    claude.run("".join(f"{json.dumps(each)}\n" for each in said), *turns, flags=flags)

    with Store.open(memory) as store:
        sessions = [store.log(name)[0].session for name in ("before", "after")]
        asked = [store.history.agent_sessions.get(session).request for session in sessions]
    assert asked == ["First task.", "Second task."]


@pytest.mark.parametrize(
    ("scope", "folder"), [("user", "agent-memory"), ("local", "agent-memory-local")]
)
def test_the_first_task_of_a_role_that_only_the_client_knows(claude, memory, scope, folder):
    definition = DEFINITION.replace("project", scope)
    write_files(claude.project, {".claude/agents/reviewer.md": definition})
    memtend("setup", "claude", "--yes")
    task = {"subagent_type": "reviewer", "description": "Review", "prompt": "Review the diff."}
    delegate = {"tool": "Agent", "input": task | {"run_in_background": False}}

    claude.run("Go.", delegate, remember("nits"), "Fine.", "Done.")

    top = claude_config_dir() if scope == "user" else claude.project / ".claude"
    assert not list(memory.glob("*nits*"))
    assert "nits" in (top / folder / "reviewer/MEMORY.md").read_text()
    assert not recent_failures()
