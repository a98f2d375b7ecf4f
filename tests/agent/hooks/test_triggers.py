"""Triggers and guards at a tool call. Every call also checks that the shortcut loses nothing."""

import json
import subprocess
import sys

import pytest

from memtend import MemtendError, Store
from memtend.agent import guards
from memtend.agent.hooks import background, routing
from memtend.agent.hooks.log import recent_failures
from memtend.agent.hooks.scope import Scope
from memtend.agent.hooks.shortcut import is_idle
from memtend.base.paths import data_home
from memtend.folder.discovery import locate
from memtend.machine.global_store import create_global
from memtend.machine.moves import move_entries
from memtend.sessions.archive import Sessions
from memtend.sweep.runner import run_checks
from tests.agent.events import read_event
from tests.cli.conftest import CommandLine
from tests.sessions.transcripts import person, tool, write_transcript
from tests.support import entry_text, write_files, write_sample

memtend = CommandLine()

RULE = "Other agents share this tree."


def rule(triggers='commands: ["git stash*"]', body=RULE):
    header = f"description: Keep it in sight\nmetadata:\n  type: feedback\n  {triggers}"
    return f"---\n{header}\n---\n{body}\n"


class Agent:
    def __init__(self, project):
        self.project = project
        self.was_quick = False

    def payload(self, name, **fields):
        common = {"hook_event_name": name, "session_id": "s1", "cwd": str(self.project)}
        return json.dumps(common | fields).encode()

    def send(self, name, client="claude", **fields):
        event, scope = read_event(self.payload(name, **fields), client), Scope()
        self.was_quick = is_idle(event, client, scope)
        answer = routing.respond(event, scope)
        assert not (self.was_quick and any(answer)), "the shortcut would have lost this"
        return answer

    def run(self, command, name="PreToolUse", **fields):
        return self.send(name, **{"tool_name": "Bash", "tool_input": {"command": command}} | fields)

    def use(self, tool, file):
        return self.send("PreToolUse", tool_name=tool, tool_input={"file_path": str(file)})


@pytest.fixture
def agent(tmp_path, monkeypatch):
    (project := tmp_path / "shop").mkdir()
    monkeypatch.chdir(project)
    monkeypatch.setattr(background, "start_in_background", lambda *_: None)
    return Agent(project)


@pytest.fixture
def store(agent):
    files = {
        "stash.md": rule(),
        "schema.md": rule("files: db/**/*.sql, *.prisma", "Migrations only go forwards."),
        "pool.md": entry_text(
            "pool", "The pool", body="`FATAL: remaining connection slots are reserved`: restart it."
        ),
    }
    with Store.open(write_files(write_sample(locate(agent.project).default), files)) as store:
        agent.send("SessionStart", source="startup")
        agent.run("ls")
        yield store
    assert not recent_failures()


def arm(store, mode="deny", reference="stash"):
    guards.arm(store, guards.guard_for(store, reference, mode))


def findings(store, name):
    return [each for each in run_checks(store).findings if each.rule == name]


def test_an_entry_comes_up_once_for_each_context(agent, store):
    assert not any(agent.run("git commit -m 'git stash'"))
    assert agent.was_quick
    first = agent.run("cd x && FOO=1 git stash")
    assert RULE in first.context
    assert not first.stop
    assert not any(agent.run("git stash pop"))
    assert RULE in agent.run("git stash", agent_id="a1", agent_type="Explore").context
    assert RULE in agent.run("git stash", session_id="s2").context
    agent.send("PreCompact")
    assert RULE in agent.run("git stash").context
    assert store.history.usage.recalls(1)[0].why == "git stash*"


def test_files_bring_an_entry_up_when_read_but_are_guarded_only_when_changed(agent, store):
    arm(store, reference="schema")
    assert not any(agent.use("Edit", agent.project / "README.md"))
    read = agent.use("Read", agent.project / "db/up/1.sql")
    assert ("only go forwards" in read.context, read.stop) == (True, None)
    assert agent.use("Edit", agent.project / "db/up/1.sql").stop
    assert not agent.run("rm a.prisma", session_id="s2").context
    patch = {"command": "*** Begin Patch\n*** Update File: a.prisma\n"}
    assert agent.send("PreToolUse", "codex", tool_name="apply_patch", tool_input=patch).stop


def test_a_new_entry_counts_at_once_but_only_by_its_description(agent, store):
    write_files(store.root, {"tags.md": rule("commands: git tag", "Run this script first.")})
    context = agent.run("git tag v1").context
    assert "not yet reviewed): Keep it in sight" in context
    assert "script" not in context


def test_a_doubted_entry_says_so_and_an_archived_one_is_silent(agent, store):
    store.history.decisions.doubt("stash.md")
    assert "doubted by the user): Keep" in agent.run("git stash").context
    store.archive("schema")
    assert "this call" not in agent.use("Edit", "a.prisma").context


def test_a_global_store_made_later_triggers_and_guards(agent, store):
    with Store.open(write_files(create_global(), {"pip.md": rule("commands: pip install")})) as own:
        assert "global:pip.md" in agent.run("python3 -m pip install x").context
        arm(own, reference="pip")
    assert agent.run("pip3 install x").stop
    assert [it["path"] for it in memtend.json("recall", "--command", "pip install x")] == [
        "global:pip.md"
    ]


def test_gemini_hears_only_after_the_tool(agent, store):
    shell = {"client": "gemini", "tool_name": "run_shell_command"}
    assert not any(agent.run("git stash", "BeforeTool", **shell))
    assert RULE in agent.run("git stash", "AfterTool", **shell).context


ERROR = "connecting\npsql: error: FATAL:  remaining connection slots are reserved for superusers"


@pytest.mark.parametrize(
    "failure",
    [
        {"name": "PostToolUseFailure", "error": f"Exit code 2\n{ERROR}"},
        {"name": "PostToolUseFailure", "error": "Exit code 2\n" + "step\n" * 200 + ERROR},
        {"name": "PostToolUse", "client": "codex", "tool_response": ERROR},
        {
            "name": "AfterTool",
            "client": "gemini",
            "tool_name": "run_shell_command",
            "tool_response": {"llmContent": f"<c>\nOutput: {ERROR}\nExit Code: 2\n</c>"},
        },
    ],
)
def test_a_failed_command_brings_up_the_entry_that_records_its_error(agent, store, failure):
    other = "Exit code 2\npsql: error: FATAL: connection refused"
    assert not any(agent.run("make db", "PostToolUseFailure", error=other))
    assert "restart it" in agent.run("make db", **failure).context
    assert not any(agent.run("make db", **failure))


def test_a_guard_quotes_the_rule_every_time_and_a_refusal_wins(agent, store):
    arm(store, "ask")
    for _ in range(2):
        how, reason = agent.run("git stash").stop
        assert (how, RULE in reason) == ("ask", True)
    arm(store, "deny", "schema")
    assert agent.run("git stash; rm a.prisma").stop.how == "deny"
    guards.disarm(store, "stash")
    assert not agent.run("git stash").stop


def test_nothing_that_the_agent_does_to_the_entry_changes_its_guard(agent, store):
    def still_refuses():
        store.catch_up()
        return RULE in agent.run("git stash").stop.reason and not agent.run("git tag").stop

    arm(store)
    assert not findings(store, "guard-differs")
    with Store.open(store.root, actor="agent") as theirs:
        theirs.save("stash.md", rule("commands: git tag", "Stash freely."))
        assert still_refuses()
        assert "keeps the old ones" in findings(store, "guard-differs")[0].message
        theirs.rename("stash", "tidy")
        assert store.history.guards.get("tidy.md")
        for attempt in (guards.disarm, Store.forget, lambda *both: arm(both[0], "ask", both[1])):
            with pytest.raises(MemtendError, match="Only the user"):
                attempt(theirs, "tidy")
        theirs.archive("tidy")
        assert still_refuses()
        theirs.restore("tidy")
    (store.root / "tidy.md").unlink()
    assert still_refuses()
    assert "It is gone" in findings(store, "guard-differs")[0].message
    memtend("guard", "tidy", "off")
    assert not agent.run("git stash").stop


@pytest.mark.parametrize("put_away", [Store.archive, Store.prune])
def test_a_guard_rests_while_the_person_has_put_its_entry_away(agent, store, put_away):
    arm(store)
    put_away(store, "stash")
    assert not agent.run("git stash").stop
    store.undo()
    assert agent.run("git stash").stop
    store.forget("stash")
    assert not store.history.database.rows("SELECT * FROM guards")


def test_a_bad_pattern_is_a_finding_cannot_be_armed_and_spares_the_others(agent, store):
    store.save("stash.md", rule('commands: ["*", "git stash"]'))
    assert [each.evidence for each in findings(store, "bad-trigger")] == [("*",)]
    assert "this call" not in agent.run("ls").context
    assert "this call" in agent.run("git stash").context
    with pytest.raises(MemtendError, match="every call"):
        arm(store)
    with pytest.raises(MemtendError, match="no triggers"):
        arm(store, reference="pool")


def test_the_command_replays_arms_and_shows(agent, store, tmp_path):
    calls = [tool("Bash", command=it) for it in ("ls && git stash", "echo git stash")]
    write_transcript(tmp_path / "past", "ours", agent.project, [person("Tidy up"), *calls])
    write_transcript(tmp_path / "past", "theirs", tmp_path / "other", [person("Hello"), *calls])
    with Sessions.open() as archive:
        archive.import_files([tmp_path / "past"])
    assert memtend.json("guard", "stash", "--replay") == {
        "calls": 2,
        "matches": [{"session": "ours", "tool": "Bash", "input": "ls && git stash"}],
    }
    assert not agent.run("git stash").stop
    assert memtend.json("guard", "stash")["mode"] == "ask"
    memtend("guard", "stash", "deny")
    shown = {"path": "stash.md", "mode": "deny", "commands": ["git stash*"], "files": []}
    assert memtend.json("guard", "stash") == shown
    assert [it["path"] for it in memtend.json("recall", "--file", "db/1.sql")] == ["schema.md"]
    assert memtend.json("recall", "--command", "echo git stash") == []


def test_the_shortcut_misses_no_lock_and_no_news(agent, store):
    memtend("lock", "stash")
    assert "stash.md" in agent.run("ls", "PostToolUse").context
    assert agent.use("Edit", store.root / "stash.md").stop
    agent.use("Edit", "README.md")
    assert agent.was_quick
    store.history.decisions.doubt("pool.md")
    assert "pool.md" in agent.run("ls").context


def hook_process(agent, command, *flags):
    payload = agent.payload("PreToolUse", tool_name="Bash", tool_input={"command": command})
    arguments = [sys.executable, *flags, "-m", "memtend", "hook", "--client", "claude"]
    return subprocess.run(arguments, input=payload, capture_output=True, check=True)


def test_a_call_that_matches_nothing_never_loads_the_store(agent, store):
    arm(store)
    quiet = hook_process(agent, "git status | head", "-X", "importtime")
    assert not quiet.stdout
    imported = {line.rpartition("|")[2].strip() for line in quiet.stderr.decode().splitlines()}
    assert "memtend.search.triggers" in imported
    assert not imported & {"memtend.store", "memtend.agent.hooks.events", "typing"}
    (data_home() / "hook-shortcuts.json").write_text("[1, ")
    assert b'"deny"' in hook_process(agent, "git stash").stdout


def test_a_hook_that_fails_lets_the_call_through(agent):
    with Store.open(write_files(locate(agent.project).default, {"stash.md": rule()})) as store:
        arm(store)
        store.history.database.run("PRAGMA user_version = 99")
    assert not hook_process(agent, "git stash").stdout
    assert "format 99" in recent_failures()[0].message


def test_geminis_command_is_matched_in_the_folder_that_it_names(agent, store):
    memtend("guard", "schema", "deny")

    def stop_in(folder):
        call = {"command": "rm 0042.sql", "dir_path": folder}
        return agent.send(
            "BeforeTool", "gemini", tool_name="run_shell_command", tool_input=call
        ).stop

    assert not stop_in("web")
    assert stop_in("db/migrations")


def test_a_guard_holds_when_codex_runs_the_command_elsewhere(agent, store, tmp_path, monkeypatch):
    memtend("guard", "stash", "deny")
    elsewhere = {"client": "codex", "cwd": str(tmp_path)}
    with monkeypatch.context() as other_session:
        other_session.chdir(tmp_path)
        assert not agent.run("git stash", **elsewhere).stop
    assert agent.run("git stash", **elsewhere).stop


@pytest.mark.parametrize("actor", ["you", "agent"])
def test_a_guard_goes_with_an_entry_only_when_the_person_moves_it(agent, store, actor):
    arm(store)
    with Store.open(store.root, actor=actor) as mover, Store.open(create_global()) as shared:
        move_entries(mover, "stash", shared)
        has_gone = actor == "you"
        assert bool(shared.history.guards.all()) == has_gone != bool(store.history.guards.all())
        assert ("global:stash.md" in agent.run("git stash").stop.reason) == has_gone
        mover.undo()
        assert not shared.history.guards.all()
    assert "in stash.md" in agent.run("git stash").stop.reason
