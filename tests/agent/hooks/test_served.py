"""Hooks that the MCP server answers."""

import json
import re
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from memtend import Store
from memtend.agent import guards
from memtend.agent.hooks import background, routing, served, server_health
from memtend.agent.hooks.log import recent_failures
from memtend.agent.hooks.main import MAX_INPUT_BYTES
from memtend.agent.hooks.scope import BACKLOG, Scope
from memtend.agent.hooks.served import HookServer
from memtend.agent.wiring import FIELDS, HOOK_TOOL
from memtend.base.settings import config_path
from memtend.folder.discovery import locate
from memtend.machine.global_store import create_global
from memtend.store.locks import lock, unlock
from tests.agent.mcp.running import as_sent, running_server
from tests.support import REPOSITORY, entry_text, wait_until, write_files

DB = "feedback_real_db.md"
QUESTION = "How do I rotate the warehouse signing certificate?"
GUARD = "---\ndescription: No pushing\ncommands: git push*\n---\nAsk first.\n"


def certificate(how):
    body = f"Rotate the warehouse signing certificate with the {how}."
    return {
        "cert.md": entry_text("certificate", "Warehouse signing certificate", "reference", body)
    }


def prompt(session="s1", text=QUESTION, **fields):
    return {"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": text, **fields}


def call(tool, event="PreToolUse", **arguments):
    fields = {"tool_name": tool, "tool_input": arguments}
    return {"hook_event_name": event, "session_id": "s1", **fields}


def command(folder, payload, *flags):
    words = [sys.executable, "-m", "memtend", "--dir", folder, "hook", "--client", "claude", *flags]
    return subprocess.check_output(words, input=json.dumps(payload), text=True).strip()


@pytest.fixture
def serve():
    servers = []

    def serve(folder=None):
        servers.append(server := HookServer(Scope(folder and str(folder))))
        return lambda payload, **options: server.answer(as_sent(payload), **options)

    yield serve
    for server in servers:
        server.close()


def test_it_says_what_the_command_says(serve, folder):
    write_files(folder, certificate("blue ledger"))
    answer = serve(folder)(prompt("a"))
    assert "blue ledger" in answer
    assert answer == command(folder, prompt("b"))


def test_it_never_answers_from_before_a_write_a_decision_or_a_setting(serve, folder, store):
    ask, edit = serve(folder), call("Edit", file_path=str(folder / DB))
    for number, how in enumerate(["blue ledger", "gold ledger", "pink ledger"]):
        write_files(folder, certificate(how))
        assert how in ask(prompt(f"s{number}"))
    assert not ask(prompt("s2"))

    lock(store, [DB])
    assert '"deny"' in ask(edit)
    unlock(store, [DB])
    assert '"deny"' not in ask(edit)

    push = call("Bash", command="git -C . push")
    assert not ask(push)
    write_files(folder, {"push.md": GUARD})
    assert "No pushing" in ask(push)
    guards.arm(store, guards.guard_for(store, "push.md"))
    assert '"ask"' in ask(push)

    write_files(config_path().parent, {config_path().name: "[budget]\nprompt = 0\n"})
    assert not ask(prompt("s3"))
    store.prune(DB)
    assert f"Removed {DB}" in ask(call("Bash", command="true"))
    assert not recent_failures()


def test_stores_that_appear_later_or_are_named_later_are_found(serve, tmp_path):
    ask, project = serve(), write_files(tmp_path / "shop", {"a.py": ""})
    assert not ask(prompt(cwd=str(project)))
    write_files(create_global(), certificate("global ledger"))
    assert "global ledger" in ask(prompt("s2", cwd=str(project)))
    write_files(locate(project).default, certificate("own ledger"))
    assert "own ledger" in ask(prompt("s3", cwd=str(project)))
    named = write_files(tmp_path / "named", certificate("named ledger"))
    settings = json.dumps({"autoMemoryDirectory": str(named)})
    write_files(project, {".claude/settings.local.json": settings})
    assert "named ledger" in ask(prompt("s4", cwd=str(project)))
    write_files(project / ".claude/agent-memory/critic", certificate("critic's ledger"))
    assert "critic's ledger" in ask(prompt("s5", cwd=str(project), agent_type="critic"))
    assert not recent_failures()


def test_a_write_is_credited_to_the_session_that_made_it(serve, folder, store):
    ask = serve(folder)
    ask(prompt("before a clear"))
    write_files(folder, certificate("blue ledger"))
    ask(call("Write", "PostToolUse", file_path=str(folder / "cert.md")))
    assert [(it.actor, it.session) for it in store.log("cert.md")] == [("agent", "s1")]


def test_a_stuck_answer_is_given_up_reported_and_holds_up_no_other(serve, folder, monkeypatch):
    ask, release = serve(folder), threading.Event()
    monkeypatch.setattr(routing, "respond", lambda *_: release.wait())
    assert ask(call("Bash", command="true"), seconds=0) == ""
    assert ask(prompt(), seconds=None) == ""
    assert "gave up" in recent_failures()[0].message
    assert "did not answer" in server_health.complaint()
    release.set()


def test_a_prompt_that_the_server_never_got_is_reported_until_it_gets_one(serve, folder):
    def end_turn(turn):
        stop = {"hook_event_name": "Stop", "session_id": "s1", "prompt_id": turn}
        command(folder, stop, "--check-server")
        return server_health.complaint()

    ask = serve(folder)
    ask(prompt(prompt_id="1"))
    assert not end_turn("1")
    assert "did not answer" in end_turn("2")
    ask(prompt(prompt_id="3"))
    assert not server_health.complaint()


def test_the_command_behind_the_server_stops_a_call_and_says_nothing_else(folder, store):
    write_files(folder, {"push.md": GUARD})
    push = call("Bash", command="git push")
    assert command(folder, push, "--only-stop") == ""
    guards.arm(store, guards.guard_for(store, "push.md", "deny"))
    assert json.loads(command(folder, push, "--only-stop"))["hookSpecificOutput"].keys() == {
        *("hookEventName", "permissionDecision", "permissionDecisionReason")
    }


def test_over_stdio_the_model_has_no_hook_and_bad_input_ends_nothing(folder, store):
    write_files(folder, certificate("blue ledger"))
    with running_server("--dir", str(folder)) as server:
        assert "hook" not in [tool["name"] for tool in server.ask("tools/list")["tools"]]
        by_model = {"arguments": as_sent(prompt()), "_meta": {"claudecode/toolUseId": "toolu_1"}}
        assert server.ask("tools/call", name="hook", **by_model)["isError"]
        huge = server.ask("tools/call", name="search", arguments={"query": "x" * MAX_INPUT_BYTES})
        assert "larger than the 32 MB" in huge["message"]
        assert server.hook(hook_event_name="Other") == ""
        assert server.hook(**call("Bash") | {"tool_input": "[" * 100_000}) == ""
        assert "blue ledger" in server.hook(**prompt(text=f"{QUESTION} \ud83d"))


def test_a_hook_that_the_client_gave_up_on_is_reported_and_uses_nothing_up(folder):
    write_files(folder, certificate("blue ledger"))
    hook = {"name": HOOK_TOOL, "arguments": as_sent(prompt())}
    backlog = [
        {"id": "late", "method": "tools/call", "params": hook},
        {"method": "notifications/cancelled", "params": {"requestId": "late"}},
    ]
    with running_server("--dir", str(folder)) as server:
        lines = (json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in backlog)
        server.process.stdin.write("".join(lines).encode())
        server.ask("tools/list")
        assert "did not answer" in server_health.complaint()
        assert "blue ledger" in server.hook(**prompt())


def test_the_server_is_sent_every_field_that_hooks_read_at_its_moments():
    at_other_moments = {"source", "trigger", "transcript_path"}
    at_other_moments |= {"last_assistant_message", "prompt_response"}
    files = (REPOSITORY / "core/memtend/agent/hooks").glob("*.py")
    code = "".join(file.read_text(encoding="utf-8") for file in files)
    assert set(re.findall(r'\.(?:text|payload\.get)\("(\w+)"', code)) <= {
        *FIELDS,
        *at_other_moments,
    }


def test_a_big_first_index_is_left_to_another_process(serve, tmp_path, monkeypatch):
    started, files = [], {f"note{number}.md": "A note.\n" for number in range(BACKLOG)}
    monkeypatch.setattr(background, "start_in_background", lambda *job: started.append(job))
    ask = serve(folder := write_files(tmp_path / "big", files | certificate("blue ledger")))
    assert not ask(prompt())
    assert started == [("cache", folder)]
    with Store.open(folder) as store:
        store.catch_up()
    assert "blue ledger" in ask(prompt())
    assert not recent_failures()


def test_while_idle_it_gets_ready_and_takes_in_changes(folder, store, monkeypatch):
    monkeypatch.setattr(served, "_IDLE_SECONDS", 0.01)
    with closing(HookServer(Scope(str(folder)))) as server:
        server.start()
        wait_until(lambda: store.history.heads.get(DB).present)
        if sys.platform == "linux":
            write_files(folder, certificate("blue ledger"))
            wait_until(lambda: store.history.heads.get("cert.md").present)
    assert not store.history.database.rows("SELECT * FROM turns")
