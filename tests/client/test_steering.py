"""The person's decisions, as the model behind the real client gets to see them."""

import shlex
import sys

from memtend.agent.hooks.log import recent_failures
from memtend.base.paths import data_home
from tests.cli.conftest import CommandLine

memtend = CommandLine()

DB = "feedback_real_db.md"
NEWS = "the user has changed your memory"


def call(tool, **arguments):
    return {"tool": tool, "input": arguments}


def in_shell(*arguments, as_person=False):
    """The session's own shell is the only way to act in the middle of it."""
    unset = ["-u", "CLAUDECODE", "-u", "CLAUDE_CODE_SESSION_ID"] * as_person
    start = ["env", *unset, f"MEMTEND_HOME={data_home()}", sys.executable, "-m", "memtend"]
    return call("Bash", command=shlex.join([*start, *arguments]))


def test_a_prune_reaches_the_running_session_once_and_its_own_does_not(claude, memory):
    memtend("setup", "claude", "--yes")
    idle = call("Bash", command="true")
    rule = (memory / DB).read_text()

    *_, before, _, told, last = claude.run(
        "Tidy up.",
        in_shell("archive", "role"),
        in_shell("prune", "real-db", as_person=True),
        idle,
        call("Write", file_path=str(memory / "testing.md"), content=rule),
        "Done.",
        flags=("--allowedTools", "Bash"),
    )

    assert NEWS not in before["text"]
    assert f"Removed {DB}" in told["text"]
    assert last["text"].count(NEWS) == 1
    assert "Archived" not in last["text"]
    assert "says again what the user pruned" in last["text"]
    assert not recent_failures()


def test_a_lock_holds_against_the_clients_tools_and_takes_a_proposal(claude, memory):
    memtend("setup", "claude", "--yes")
    memtend("lock", "real-db")
    file, rule = str(memory / DB), (memory / DB).read_bytes()
    change = {"entry": DB, "old_text": "Postgres", "new_text": "SQLite"}

    *_, last = claude.run(
        "Use SQLite.",
        call("Read", file_path=file),
        call("Edit", file_path=file, old_string="Postgres", new_string="SQLite"),
        call("Write", file_path=file, content="Mock it."),
        call("mcp__memtend__update", **change),
        in_shell("unlock", "real-db"),
        call("mcp__memtend__update", **change, propose="It is quicker."),
        "Proposed.",
        flags=("--allowedTools", "Bash"),
    )

    _, *refused, unlocking, proposed = last["tool_results"]
    assert [each["is_error"] and "propose" in each["text"] for each in refused] == [True] * 3
    assert "Only the user can unlock" in unlocking["text"]
    assert not proposed["is_error"]
    assert (memory / DB).read_bytes() == rule
    assert [each["paths"] for each in memtend.json("inbox")] == [[DB]]
    assert [each["path"] for each in memtend.json("list") if each["locked"]] == [DB]
    assert not recent_failures()
