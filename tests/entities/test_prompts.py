"""What the prompt hook gives for names, and for work done before."""

import json
import subprocess
import sys

import pytest

from memtend import Sessions
from memtend.agent.hooks.log import recent_failures
from memtend.base.settings import PROMPT_BUDGET
from tests.sessions.transcripts import agent, person, tool, write_transcript
from tests.support import write_files

TASK = "Fix the rounding of invoice totals"
AGAIN = "the invoice rounding is wrong again"


@pytest.fixture
def send(store, project):
    def send(prompt="", session="now", event="UserPromptSubmit", **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(project)}
        output = subprocess.check_output(
            [sys.executable, "-m", "memtend", "hook", "--dir", store.root],
            input=json.dumps(payload | fields | {"prompt": prompt}).encode(),
        )
        assert not recent_failures()
        return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""

    return send


def test_a_name_brings_its_entry_and_memories_once(send, store):
    context = send("can you ask Mark?")
    assert "people/mark.md (just now)" in context
    assert "freeze.md (project, just now)" in context
    assert "freeze.md" in {recall.path for recall in store.history.usage.recalls(9)}
    assert send("can you ask Mark?") == ""


def test_a_common_word_brings_nothing(send):
    assert send("Mark it as done") == send("checkout main") == ""


def test_a_name_that_fits_two_gives_both_and_says_to_ask(send):
    context = send("send it to Dan")
    assert "Runs the ledger" in context
    assert "Draws the icons" in context
    assert "never guess" in context
    assert send("send it to Dan") == ""


def test_a_full_name_is_not_in_doubt_but_a_later_first_name_is(send):
    context = send("send it to Dan Lee")
    assert "okafor" not in context
    assert "never guess" not in context
    assert "never guess" in send("and what does Dan think?")


def test_all_parts_share_the_budget(send, folder):
    names = ["Anouk", "Bertil", "Csaba", "Dagny", "Eero"]
    write_files(folder, {f"people/{name}.md": "Knows a lot 🙂. " * 99 for name in names})
    context = send(f"invite Dan, {', '.join(names)}")
    assert len(context.encode("utf-16-le")) / 2 <= PROMPT_BUDGET.default
    passage, *pointers = (line for line in context.split("\n") if line.startswith("- "))
    assert passage.startswith("- people/Anouk.md")
    assert [len(line) < len(passage) / 2 for line in pointers] == [True] * 3
    assert "never guess" in context


@pytest.fixture(params=["archive", "hooks"])
def worked(request, send, project, tmp_path):
    files = [str(project / "src" / name) for name in ("money.py", "gone.py")]
    if request.param == "archive":
        turns = [person(TASK), *(tool("Edit", file=file) for file in files), agent("Done.")]
        with Sessions.open() as sessions:
            sessions.import_files([write_transcript(tmp_path, "old", str(project), turns)])
    else:
        send(TASK, "old")
        for file in files:
            send("", "old", "PostToolUse", tool_name="Edit", tool_input={"file_path": file})
        send("thanks, commit it", "old")


def test_earlier_work_brings_its_remaining_files_once_to_other_sessions(send, worked):
    assert send(AGAIN, "old") == ""
    assert send("email the invoice as a PDF attachment") == ""
    assert send(AGAIN).endswith("): src/money.py")
    assert send(AGAIN) == ""
