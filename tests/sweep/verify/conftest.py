import json
import os
import shutil
import sys

import pytest

from memtend.base.settings import config_path
from memtend.store.store import Store
from memtend.sweep.verify.answer import take_answer
from tests.platforms import WINDOWS, write_program
from tests.support import entry_text, write_files

SHIP = "Ship with `make ship`. Tag the commit first.\nNever ship on a Friday.\n"
FILES = {
    "MEMORY.md": "- [Shipping](ship.md) — how a release goes out\n- [Mail](mail.md) — receipts\n",
    "ship.md": entry_text("ship", "how a release goes out", body=SHIP),
    "mail.md": entry_text("mail", "receipts", body="Postbird sends receipts. Ship on Fridays.\n"),
}
SOURCE = {"file": "docs/release.md", "quote": "Run bin/ship"}
EDIT = {"path": "ship.md", "old": "make ship", "new": "bin/ship"}
STALE = {
    "path": "ship.md",
    "verdict": "stale",
    "why": "A script does it now.",
    "evidence": [SOURCE],
    "edits": [EDIT],
}
HOLDS = {"path": "mail.md", "verdict": "holds", "why": "So it is.", "evidence": [SOURCE]}
CLASH = {
    "path": "ship.md",
    "verdict": "contradicted",
    "why": "They disagree about Fridays.",
    "evidence": [
        {"file": "ship.md", "quote": "Never ship on a Friday"},
        {"file": "mail.md", "quote": "Ship on Fridays."},
    ],
}


@pytest.fixture
def shop(tmp_path):
    """A store of two entries, whose project is beside it."""
    write_files(tmp_path / "shop", {"docs/release.md": "Run bin/ship to release.\n"})
    write_files(tmp_path / "notes", FILES)
    with Store.open(tmp_path / "notes", project=tmp_path / "shop") as store:
        store.catch_up()
        yield store


def answer(store, *verdicts):
    return take_answer(store, json.dumps({"verdicts": verdicts}))


def configure(**tables):
    lines = (
        f"{t}.{k} = {json.dumps(v)}\n" for t, table in tables.items() for k, v in table.items()
    )
    config_path().parent.mkdir(parents=True, exist_ok=True)
    config_path().write_text("".join(lines))


def command(log, *verdicts, then=""):
    """An agent that appends its folder and its question to `log`."""
    script = (
        "import json, os, sys\n"
        f"with open({str(log)!r}, 'a') as log:\n"
        "    print(json.dumps([os.getcwd(), sys.stdin.buffer.read().decode()]), file=log)\n"
        f"{then}\nprint({json.dumps({'verdicts': verdicts})!r})"
    )
    return [sys.executable, "-c", script]


def sent(log):
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def install(program, log, output):
    """A stand-in for a client, which logs as `command` does and prints `output`."""
    _, _, script = command(log, then=f"print({json.dumps(output)!r}); sys.exit()")
    write_program(program, script)


@pytest.fixture
def log(tmp_path):
    return tmp_path / "sent.jsonl"


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """All that is on the PATH, so that no client of this machine is found."""
    (folder := tmp_path / "bin").mkdir()
    if WINDOWS:  # A program finds its libraries beside itself, or on the PATH.
        others = [each for each in os.get_exec_path() if not _has_a_client(each)]
    else:
        others = []
        (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", os.pathsep.join([str(folder), *others]))
    return folder


def _has_a_client(folder):
    return any(shutil.which(name, path=folder) for name in ("claude", "codex", "gemini"))
