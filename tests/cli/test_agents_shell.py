"""What the command line does, and refuses, where an agent runs it."""

import json
import sys

import pytest

from memtend.base.person import agents_session
from tests.support import entry_text, write_files

SHELLS = {"CLAUDECODE": "1", "CODEX_THREAD_ID": "t1", "GEMINI_CLI": "1"}
EDIT = {"path": "deploy.md", "old": "make deploy", "new": "scripts/deploy.sh"}


@pytest.fixture
def proposal(cli, folder):
    write_files(folder, {"deploy.md": entry_text("deploy", "How to ship", body="Run make deploy.")})
    evidence = [{"file": "deploy.md", "quote": "Run make deploy."}]
    verdict = {"path": "deploy.md", "verdict": "stale", "why": "Moved.", "evidence": evidence}
    answer = json.dumps({"verdicts": [verdict | {"edits": [EDIT]}]})
    return cli.json("verify", "--answer", "-", input=answer)[0]["proposal"]


@pytest.mark.parametrize("variable", SHELLS)
def test_the_persons_verdicts_are_refused_and_writes_are_the_agents(
    cli, folder, proposal, monkeypatch, variable
):
    with monkeypatch.context() as shell:
        shell.setenv(variable, SHELLS[variable])
        for command in (
            ("status", "--mark-seen"),
            ("inbox", "accept", proposal),
            ("inbox", "accept", proposal, "--side", 1),
            ("inbox", "reject", proposal),
            ("lock", "deploy"),
            ("unlock", "deploy"),
            ("forget", "deploy", "--yes"),
            ("recommendations", "dismiss", 1),
        ):
            assert "Only the user can" in cli(*command, status=1).output
        cli("archive", "role")
    assert "make deploy" in (folder / "deploy.md").read_text()
    assert {each["actor"] for each in cli.json("status")["unseen"]} == {"agent", "outside"}
    cli("inbox", "accept", proposal)


def test_only_claudes_variables_yield_to_a_terminal(monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("CLAUDECODE", "1")
    assert agents_session() is None
    monkeypatch.setenv("CODEX_THREAD_ID", "t1")
    assert agents_session() == "t1"
