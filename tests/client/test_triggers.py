"""A trigger, a known error and a guard, through the real client."""

import json

import pytest

from memtend.agent.hooks.log import recent_failures
from memtend.folder.discovery import locate
from tests.cli.conftest import CommandLine
from tests.support import write_files

memtend = CommandLine()

TRIGGERED = "Folders for reports are made by the installer."
GUARDED = "The marker file starts a release."
RECORDED = "Renew the lease with the blue ledger."
ENTRIES = {
    "MEMORY.md": "- [Folders](folders.md)\n- [Marker](marker.md)\n- [Lease](lease.md)\n",
    "folders.md": f"---\ndescription: A rule\ncommands: mkdir *\n---\n{TRIGGERED}\n",
    "marker.md": f"---\ndescription: A rule\ncommands: touch\nfiles: '*.lock'\n---\n{GUARDED}\n",
    "lease.md": f"---\ndescription: Lease\n---\nOn `fatal: warehouse lease expired` {RECORDED}\n",
}
COMMANDS = (
    "echo 'mkdir a; touch marker'",
    "cd . && FOO=1 mkdir reports",
    "cd . && FOO=1 touch marker",
    "echo 'fatal: warehouse lease expired' && exit 3",
)


def check(requests, project):
    """Each request follows one more of `COMMANDS`."""
    heard = [
        [text in json.dumps(each) for text in (TRIGGERED, GUARDED, RECORDED)] for each in requests
    ]
    assert [sum(each) for each in heard[:5]] == [0, 0, 1, 2, 3]
    assert heard[3] == [True, True, False]
    assert (project / "reports").exists()
    assert not (project / "marker").exists()
    assert not recent_failures()


@pytest.mark.parametrize("mode", ["deny", "ask"])
def test_claude(claude, mode):
    write_files(locate(claude.project).default, ENTRIES)
    memtend("setup", "claude", "--yes")
    memtend("guard", "marker", mode)
    turns = [{"tool": "Bash", "input": {"command": command}} for command in COMMANDS]
    lock = claude.project / "uv.lock"
    turns.append({"tool": "Write", "input": {"file_path": str(lock), "content": "x"}})

    requests = claude.run("Go on.", *turns, "Done.", flags=["--allowedTools", "Bash,Write"])

    check(requests, claude.project)
    assert not lock.exists()
