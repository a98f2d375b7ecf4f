"""A made-up week on one machine, which leaves something in every durable format."""

import json
import subprocess
import sys
from pathlib import Path

from memtend import Sessions, Store
from memtend.audit.automatic import record_session
from memtend.base.clock import DAY
from memtend.folder.discovery import claude_config_dir
from memtend.history.feed import recent_turns
from memtend.store.review import keep_hunk
from memtend.sweep.runner import run_checks
from memtend.sweep.sweep import Sweep
from tests.cli.conftest import CommandLine
from tests.machine.support import fill
from tests.sessions.transcripts import START, agent, person, tool, write_transcript
from tests.support import entry_text, write_files, write_sample

WEEK = "2026-W10"
SETTINGS = b'{\n    "theme": "dark"\n}\n'
CONFIG = "[budget]\nbrief = 5000\n\n[check.never-used]\nenabled = false\n"
PROMPT = "Do integration tests mock the database?"
CORRECTIONS = {
    "monday": "no, use pnpm not npm",
    "tuesday": "stop using npm, install with pnpm",
    "wednesday": "we always use pnpm here, never npm",
    "thursday": "never log the card number",
    "friday": "don't touch the vendor folder",
}

cli = CommandLine()


def live_a_week(top):
    """`top` holds the scratch home folders, and MEMTEND_DIR must name `top/memory`."""
    write_files(top, {"memtend/config.toml": CONFIG, "shop/README.md": "A shop.\n"})
    cli("--project", top / "shop", "--dir", write_sample(top / "memory"), "status")
    _tend_entries(top)
    _hold_sessions(top)
    _learn()
    _sweep()
    _verify(top)
    _arm_a_guard(top)
    _reach_out(top)


def send_hook(event, project, **fields):
    payload = {"hook_event_name": event, "session_id": "saturday", "cwd": str(project), **fields}
    command = [sys.executable, "-m", "memtend", "hook"]
    return subprocess.check_output(command, input=json.dumps(payload), text=True)


def _tend_entries(top):
    rewritten = entry_text("role", "Backend engineer, at home in React", "user")
    write_files(top / "memory", {"user_role.md": rewritten, "chart.png": b"\x89PNG\0"})
    cli("rename", "checkout-v2", "payments")
    cli("archive", "latency-board")
    cli("lock", "role")
    cli("entities", "create", "Acme", "--kind", "organisation")
    cli("entities", "ignore", "Globex")
    cli("handoff", "--did", "Moved the checkout", "--next", "Backfill old orders")
    cli("journal", "I forget to run the migrations")
    for rule in ("Indent with tabs.\n", "Indent with spaces.\n"):
        cli("log", write_files(top / "shop", {"GEMINI.md": rule}) / "GEMINI.md")


def _hold_sessions(top):
    for day, (session, correction) in enumerate(CORRECTIONS.items()):
        turns = [
            person(f"Look into the basket for Acme, and ask Initech about it on {session}"),
            tool("Edit", file=str(top / "shop/basket.py")),
            person(correction),
            agent("Understood."),
        ]
        write_transcript(top / "transcripts", session, top / "shop", turns, START + day * DAY)
    cli("sessions", "import", top / "transcripts")
    cli("sessions", "forget", "friday", "--yes")
    with Store.open() as store, Sessions.open() as sessions:
        record_session(store, sessions.conversation("monday"))
    decision = ("--decision", "Store prices as cents", "--option", "Floats", "--why", "Rounding")
    cli("audit", "add", "--activity", "prices", *decision, "--note", "Refunds are next")
    send_hook("SessionStart", top / "shop", source="startup")
    send_hook("UserPromptSubmit", top / "shop", prompt=PROMPT)
    _write_in_a_turn(top)
    send_hook("SessionEnd", top / "shop")


def _write_in_a_turn(top):
    file = top / "memory/feedback_real_db.md"
    file.write_bytes(file.read_bytes() + b"Start it with make db.\n")
    send_hook("PostToolUse", top / "shop", tool_name="Edit", tool_input={"file_path": str(file)})
    with Store.open() as store:
        turn = recent_turns(store.history, [])[0]
        assert turn.prompt.line == PROMPT
        keep_hunk(store.history, turn.items[0], 0)


def _learn():
    candidates = cli.json("catch")
    cli("inbox", "accept", next(each["id"] for each in candidates if "card" in each["text"]))
    report = Path(cli.json("synthesize", "--week", WEEK)["path"])
    report.write_bytes(report.read_bytes() + b"A note of my own.\n")
    cli("recommendations", "accept", cli.json("recommendations")[0]["id"])


def _verify(top):
    edit = {"path": "user_role.md", "old": "at home in React", "new": "fluent in React"}
    verdicts = [
        {"path": "user_role.md", "verdict": "stale", "why": "It undersells.", "edits": [edit]},
        {"path": "feedback_real_db.md", "verdict": "holds", "why": "The tests do."},
    ]
    write_files(top, {"verdicts.json": json.dumps({"verdicts": verdicts})})
    cli("verify", "--print")
    assert len(cli.json("verify", "--answer", top / "verdicts.json")) == len(verdicts)


def _sweep():
    with Store.open() as store:
        write_files(store.root, {"stray.md": entry_text("stray", "Kept out of the index")})
        for program in ("npm", "yarn"):
            said = f"Use {program} to build the docs."
            store.add(type="reference", name=f"docs-{program}", description=said, body=said)
        sweep = Sweep.open(store, report := run_checks(store))
        sweep.keep([each for each in report.findings if each.path == "stray.md"])
        sweep.finish()
        assert store.history.decisions.conflicts()


def _arm_a_guard(top):
    write_files(top / "memory", {"tags.md": "---\ncommands: git tag -d\n---\nKeep every tag.\n"})
    cli("guard", "tags", "deny")


def _reach_out(top):
    cli("stores", "add", fill(top / "former", deploys="Ship on Monday.\n"))
    cli("adopt", top / "former", "--yes")
    cli("stores", "--check")
    cli("prune", "no-force-push")
    subprocess.run(["git", "init", "-q", "--bare", "--template=", top / "remote.git"], check=True)
    cli("sync", top / "remote.git")
    cli("export", top / "export.tar", "--history", "--sessions")
    write_files(claude_config_dir(), {"settings.json": SETTINGS})
    cli("setup", "claude", "--yes")
