"""Whole sessions of Codex and Gemini CLI after `memtend setup`, as their model sees them.

These clients are slow to start, so each session shows many things.
"""

from itertools import pairwise

import pytest

from memtend import Store
from memtend.agent.hooks.log import recent_failures
from memtend.folder.discovery import codex_home, locate
from tests.cli.conftest import CommandLine
from tests.client.test_claude import IN_THE_BRIEF, QUESTION, RECALLED
from tests.client.test_steering import DB, NEWS, in_shell
from tests.client.test_triggers import COMMANDS, ENTRIES, check
from tests.support import entry_text, write_files, write_sample

pytestmark = pytest.mark.parametrize("client", ["codex", "gemini"])

memtend = CommandLine()

RULE = "Integration tests use a real Postgres."
LOCKED = f"The user has locked {DB}"
SANDBOXED = "its sandbox may be the cause"
# In place of the person who trusts the hooks in /hooks.
TRUST_HOOKS = "--dangerously-bypass-hook-trust"
# Codex must wait for the tools, as the guide says. Its sandbox would leave all of /tmp writable.
CODEX_CONFIG = """\
mcp_optional_startup_grace_ms = 120000
sandbox_workspace_write.exclude_slash_tmp = true
"""


@pytest.fixture
def memory(other, monkeypatch):
    monkeypatch.chdir(other.project)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", other.environment["CLAUDE_CONFIG_DIR"])
    folder = write_sample(write_files(locate(other.project).default, ENTRIES))
    entry = entry_text("certificate", "Warehouse signing certificate", "reference", RECALLED)
    write_files(folder, {"reference_certificate.md": entry})
    write_files(codex_home(), {"config.toml": CODEX_CONFIG})
    memtend("setup", other.name, "--yes")
    memtend("lock", "real-db")
    yield folder
    assert not recent_failures()


def command(*arguments):
    return in_shell(*arguments)["input"]["command"]


def heard_after_each(requests):
    """What each request adds to the one before."""
    pairs = list(pairwise(request["text"] for request in requests))
    assert all(now.startswith(before) for before, now in pairs)
    return [now.removeprefix(before) for before, now in pairs]


def authors(*paths):
    """The actor and session of each file's last change, and the only session that there was."""
    with Store.open() as store:
        [session] = store.history.agent_sessions.recent(5)
        last = [store.history.of_entry(str(path))[0] for path in paths]
    return [(each.actor, each.session) for each in last], session.session


def test_a_session_with_memtends_tools_and_its_resumption(other, memory):
    """Only the set-up allows the tools. Codex's default sandbox lets nothing else write."""
    is_codex = other.name == "codex"
    flags = [TRUST_HOOKS if is_codex else "--allowed-tools=run_shell_command"]
    change = {"entry": DB, "old_text": "Postgres", "new_text": "SQLite"}
    fact = {"type": "feedback", "name": "use-uv", "description": "Use uv", "body": "Never pip."}
    # Gemini offers its model this argument with every tool.
    in_order = {} if is_codex else {"wait_for_previous": True}

    requests = other.run(
        other.project,
        other.memtend("search", query="dashboard", **in_order),
        other.memtend("remember", **fact),
        other.shell(command("unlock", "real-db")),
        other.shell(command("archive", "checkout-v2")),
        other.memtend("update", **change),
        other.memtend("update", **change, propose="It is quicker."),
        lambda: memtend("prune", "no-force-push"),
        other.memtend("handoff", did="Moved checkout", next="Backfill the 2019 orders"),
        "Done.",
        prompt=QUESTION,
        flags=flags,
    )

    assert IN_THE_BRIEF in requests[0]["text"]
    assert RECALLED in requests[0]["text"]
    found, _, unlocking, archiving, refused, _, told, _ = heard_after_each(requests)
    assert "reference_latency.md" in found
    # In the sandbox, whether a database even opens depends on who else has it open.
    assert "Only the user can unlock" in unlocking or (is_codex and SANDBOXED in unlocking)
    assert (SANDBOXED if is_codex else "Done: archive") in archiving
    assert LOCKED in refused
    assert RULE in (memory / DB).read_text()
    assert [each["paths"] for each in memtend.json("inbox")] == [[DB]]
    assert "Removed feedback_no_force_push.md" in told
    assert requests[-1]["text"].count(NEWS) == 1
    writers, session = authors("feedback_use_uv.md", "message.md")
    assert writers == [("agent", session)] * 2
    assert "Backfill the 2019 orders" in memtend("brief").output

    memtend("prune", "latency-board")
    resume = ["resume", "--last", "-"] if is_codex else ["--resume", "latest"]
    [resumed] = other.run(other.project, "Hello.", flags=[*flags, *resume])

    assert "Saved feedback_use_uv.md" in resumed["text"]
    assert resumed["text"].count(IN_THE_BRIEF) == 1
    assert "Removed reference_latency.md" in resumed["text"]


def test_a_session_with_the_clients_own_tools(other, memory):
    """The client is given the memory folder, which its file tools otherwise leave alone."""
    if other.name == "codex":
        rules = other.project / "AGENTS.md"
        flags = [TRUST_HOOKS, "--sandbox", "workspace-write", "--add-dir"]
    else:
        rules, flags = other.project / "GEMINI.md", ["--yolo", "--include-directories"]
    rules.write_text("- Indent with tabs.\n")
    memtend("guard", "marker", "ask")

    requests = other.run(
        other.project,
        *map(other.shell, COMMANDS),
        other.shell("touch marker", folder=memory),
        other.write(other.project / "uv.lock", "x"),
        other.edit(memory / DB, RULE, "Mock it."),
        other.write(memory / "habit.md", entry_text("habit", "A habit", "user", "Small diffs.")),
        other.shell("echo More. >> project_checkout.md", folder=memory),
        other.edit(rules, "- Indent with tabs.", "- Indent with spaces."),
        "Done.",
        flags=[*flags, memory],
    )

    check(requests, other.project)
    assert not (memory / "marker").exists()
    *_, guarded, refused, _, _, _ = heard_after_each(requests)
    assert "guards `*.lock`" in guarded
    assert not (other.project / "uv.lock").exists()
    assert LOCKED in refused
    assert RULE in (memory / DB).read_text()
    writers, session = authors("habit.md", "project_checkout.md", rules)
    assert writers == [("agent", session)] * 3
    assert [each["actor"] for each in memtend.json("log", rules)] == ["agent", "outside"]
