"""What a later release wrote is refused with the way out, and left as it is."""

import re
import shutil
import subprocess

import pytest

from memtend.agent.hooks.log import recent_failures
from tests.formats.fixture import query
from tests.formats.story import WEEK, cli, send_hook
from tests.support import contents, unpack

LATER = 99


def refused(*arguments):
    assert "Upgrade memtend" in cli(*arguments, status=1).output


def raise_format(file):
    text, found = re.subn(r'(format"?: )\d+', rf"\g<1>{LATER}", file.read_text(), count=1)
    assert found
    file.write_text(text, encoding="utf-8")


def durable(folder):
    files = contents(folder).items()
    return {path: data for path, data in files if not path.endswith((".lock", "-wal", "-shm"))}


@pytest.mark.parametrize(
    ("database", "command"),
    [
        ("stores.db", ["prune", "role"]),
        ("stores.db", ["stores"]),
        ("stores/*/history.db", ["prune", "role"]),
        ("stores/*/history.db", ["restore", "latency-board"]),
        ("sessions.db", ["sessions", "import", "transcripts"]),
        ("sessions.db", ["sessions", "forget", "monday", "--yes"]),
    ],
)
def test_a_database(machine, database, command):
    for file in machine.glob(f"memtend/{database}"):
        query(file, f"PRAGMA user_version = {LATER}")
    before = durable(machine)
    refused(*command)
    assert durable(machine) == before


def test_automatic_notes_go_by_the_format_of_history(machine, store_home):
    query(store_home / "history.db", f"PRAGMA user_version = {LATER}")
    before = durable(store_home)
    assert send_hook("SessionEnd", machine / "shop") == ""
    assert "Upgrade memtend" in recent_failures()[-1].message
    assert durable(store_home) == before


def test_an_audit_record(machine, store_home):
    cli("audit", "add", "--activity", "today", "--summary", "First")
    for file in store_home.glob("audit/*/*.md"):
        raise_format(file)
    before = contents(store_home / "audit")
    assert "Upgrade memtend" in cli("audit", "list").output
    refused("audit", "validate", "--fix")
    cli("audit", "add", "--activity", "today", "--summary", "Second")
    assert contents(store_home / "audit").items() > before.items()


def test_a_synthesis(store_home):
    raise_format(store_home / f"synthesis/{WEEK}.md")
    before = contents(store_home / "synthesis")
    refused("synthesize", "--week", WEEK)
    assert contents(store_home / "synthesis") == before


def test_an_export(machine):
    unpack(machine / "export.tar", machine / "unpacked")
    raise_format(machine / "unpacked/memtend-export/manifest.json")
    file = shutil.make_archive(machine / "later", "tar", machine / "unpacked")
    before = durable(machine)
    refused("import", file, "--dir", machine / "copy")
    assert durable(machine) == before


def test_a_remote(machine):
    def git(*arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)

    git("clone", "--branch", "memtend/shop", "remote.git", "clone")
    raise_format(machine / "clone/memtend.json")
    git("-C", "clone", "commit", "--all", "-m", "Later")
    git("-C", "clone", "push")
    cli("prune", "role")
    before = contents(machine / "remote.git"), contents(machine / "memory")
    refused("sync")
    assert (contents(machine / "remote.git"), contents(machine / "memory")) == before
