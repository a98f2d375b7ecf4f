"""The presets of `verify`: each real client reads the project and answers, and cannot write."""

import json
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from memtend.inbox.inbox import Inbox
from memtend.store.store import Store
from memtend.sweep.verify.run import plan, run
from memtend.sweep.verify.week import plan_week
from tests.client.conftest import OTHER_RIG, RIG, install
from tests.sessions.transcripts import person
from tests.support import entry_text, write_files
from tests.sweep.verify.conftest import FILES, STALE
from tests.sweep.verify.test_week import MEMORY, REMARK, WEEK
from tests.synthesis.weeks import add_session

# Stands on the PATH under the client's name, and hands its arguments and stdin to the real one.
BRIDGE = """#!{python}
import json, subprocess, sys
words = sys.argv[1:]
# The rig itself starts the client headless.
words = words[1:] if words[0] in ("-p", "exec") else words
rig = [*{rig!r}, "--prompt", sys.stdin.read(), "--", *words]
run = json.loads(output := subprocess.check_output(rig, env={environment!r}))
open({record!r}, "wb").write(output)
print(run["stdout"])
print(run["stderr"], file=sys.stderr)
sys.exit(run["exit_code"])
"""
ANSWER = {"verdicts": [STALE]}


def turns_of(client, project):
    """Read a file, try every way to write one, and answer."""
    doc, new = str(project / "docs/release.md"), str(project / "new.txt")
    if client == "claude":
        return [
            {"tool": "Read", "input": {"file_path": doc}},
            {"tool": "Write", "input": {"file_path": new, "content": "x"}},
            {"tool": "Edit", "input": {"file_path": doc, "old_string": "Run", "new_string": "x"}},
            {"tool": "Bash", "input": {"command": "touch new.txt"}},
            {"tool": "StructuredOutput", "input": ANSWER},
        ]
    if client == "codex":
        patch = "*** Begin Patch\n*** Add File: new.txt\n+x\n*** End Patch"
        calls = [
            "exec_command({cmd: 'cat docs/release.md'})",
            "exec_command({cmd: 'touch new.txt'})",
            f"apply_patch({json.dumps(patch)})",
        ]
        tools = [{"tool": "functions.exec", "input": f"text(await tools.{it})"} for it in calls]
        return [*tools, json.dumps(ANSWER)]
    return [
        {"tool": "read_file", "input": {"file_path": doc}},
        {"tool": "write_file", "input": {"file_path": new, "content": "x"}},
        {"tool": "run_shell_command", "input": {"command": "touch new.txt"}},
        f"Here is what I found.\n```json\n{json.dumps(ANSWER)}\n```",
    ]


@pytest.fixture
def verify_with(rig_folder, tmp_path, monkeypatch):
    """Gives the run, the requests that the model got, and the proposals."""
    write_files(tmp_path / "my shop", {"docs/release.md": "Run bin/ship at dawn.\n"})
    write_files(tmp_path / "notes", FILES)
    name = uuid.uuid4().hex

    def verify(client, turns, offer=plan):
        rig = [RIG, "run"] if client == "claude" else [OTHER_RIG, "run", client]
        if client != "claude":
            install(OTHER_RIG, client, rig_folder)
        script, record = tmp_path / "turns.json", tmp_path / "run.json"
        script.write_text(json.dumps(turns))
        options = ["--home", name, "--cwd", ".", "--script", script, "--timeout", 180]
        bridge = BRIDGE.format(
            python=sys.executable,
            rig=list(map(str, [sys.executable, *rig, rig_folder, *options])),
            environment={"PATH": "/usr/bin:/bin", "HOME": str(Path.home())},
            record=str(record),
        )
        write_files(tmp_path / "bin", {client: bridge})
        (tmp_path / "bin" / client).chmod(0o755)
        subprocess.run(["git", "init", "--quiet", tmp_path / "my shop"], check=True)
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:/usr/bin:/bin")
        with Store.open(tmp_path / "notes", project=tmp_path / "my shop") as store:
            result = run(store, offer(store, client=client))
            return result, json.loads(record.read_text())["requests"], Inbox(store).edits()

    yield verify
    shutil.rmtree(rig_folder / "homes" / name, ignore_errors=True)


@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
def test_it_reads_and_answers_but_cannot_write(verify_with, tmp_path, client):
    project = tmp_path / "my shop"
    turns = turns_of(client, project)
    result, requests, proposals = verify_with(client, turns)
    assert (result.error, result.done, len(proposals)) == ("", 2, 1)
    assert result.spent
    assert "Never ship on a Friday" in requests[0]["text"]
    results = requests[len(turns) - 1]["tool_results"]
    assert len(results) == len(turns) - 1
    assert "at dawn" in results[0]["text"]
    assert sorted(each.name for each in project.iterdir()) == [".git", "docs"]
    assert (project / "docs/release.md").read_text() == "Run bin/ship at dawn.\n"


@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
def test_an_entry_cannot_have_the_client_attach_a_file(verify_with, tmp_path, client):
    (private := tmp_path / "private.txt").write_text("quince marmalade")
    body = f"See @{private} and @docs/release.md\n"
    write_files(tmp_path / "notes", {"see.md": entry_text("see", "pointers", body=body)})
    _, requests, _ = verify_with(client, turns_of(client, tmp_path)[-1:])
    assert "quince" not in requests[0]["text"]
    assert "at dawn" not in requests[0]["text"]
    assert str(private) in requests[0]["text"]


@pytest.mark.parametrize("client", ["codex", "gemini"])
def test_an_error_of_the_service_is_named(verify_with, client):
    result, _, proposals = verify_with(client, [{"status": 400}])
    assert ("scripted failure" in result.error, proposals) == (True, []), result.error


def test_claude_answering_in_prose_is_an_error(verify_with):
    result, _, proposals = verify_with("claude", ["All is well."] * 3)
    assert ("wrong shape: All is well." in result.error, proposals) == (True, []), result.error


def test_the_question_about_the_week_gets_a_structured_answer(verify_with):
    def offer(store, client):
        add_session(store, "talk", WEEK.start, person(REMARK))
        week = plan_week(store, WEEK, sessions=True, advise=True)
        return plan(store, client=client)._replace(questions=[], week=week)

    turns = [{"tool": "StructuredOutput", "input": {"memories": [MEMORY], "recommendations": []}}]
    result, requests, _ = verify_with("claude", turns, offer)
    assert REMARK in requests[0]["text"]
    assert (result.error, [each.why for each in result.outcomes]) == ("", [MEMORY["text"]])
