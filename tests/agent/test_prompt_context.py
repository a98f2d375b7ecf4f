"""Passages and pointers, as the prompt hook gives them over a session."""

import json
import subprocess
import sys

import pytest

from memtend.agent.hooks.log import recent_failures
from memtend.agent.prompt_context import context_for
from memtend.base.clock import DAY
from tests.agent.support import age
from tests.support import entry_text, write_files

VAGUE, PRECISE = "the walrus certificate", "rotate the walrus certificate with tuskctl"


@pytest.fixture
def folder(folder):
    files = {
        "rotate.md": entry_text("a", "Rotate the walrus certificate", body="Run tuskctl roll.\n"),
        "vendor.md": entry_text("b", "Who sells the walrus certificate", body="Ask Floe Ltd.\n"),
    }
    write_files(folder, files)
    for path in files:
        age(folder / path, 3 * DAY)
    return folder


def test_a_pointer_may_become_a_passage_and_nothing_comes_twice(store, tmp_path):
    def send(prompt):
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "prompt": prompt}
        output = subprocess.check_output(
            [sys.executable, "-m", "memtend", "hook", "--dir", store.root],
            input=json.dumps(payload | {"cwd": str(tmp_path)}).encode(),
        )
        assert not recent_failures()
        return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""

    assert sorted(send(VAGUE).split("\n")[2:]) == [
        "- rotate.md (project, 3 days ago): Rotate the walrus certificate",
        "- vendor.md (project, 3 days ago): Who sells the walrus certificate",
    ]
    assert send(VAGUE) == ""
    assert send(PRECISE).split("\n")[1:] == [
        "- rotate.md (project, 3 days ago): Rotate the walrus certificate | Run tuskctl roll."
    ]
    assert send(PRECISE) == ""
    assert store.history.usage.tally("rotate.md").recalls == 2


def test_no_pointer_follows_a_passage(store):
    store.catch_up()
    assert [hit.path for hit in context_for(store, VAGUE, skip={"rotate.md"}).hits] == ["vendor.md"]


@pytest.mark.parametrize("prompt", [VAGUE, PRECISE])
def test_passages_and_pointers_carry_the_standing(store, prompt):
    write_files(store.root, {"rotate.md": store.read("rotate.md") + "Twice a year.\n"})
    store.catch_up()
    assert "rotate.md (project, just now, not yet reviewed)" in context_for(store, prompt).text


def test_a_passage_says_a_thing_once(store):
    section = "## Releases\n- Tag before you publish.\n- Write the changelog first.\n"
    body = f"How **releases** are made.\n\n{section}\n{section}\n{section}- Sign the tag.\n"
    write_files(store.root, {"flow.md": entry_text("flow", "How releases are made", body=body)})
    store.catch_up()
    text = context_for(store, "how are releases made").text
    assert [text.count(said) for said in ("are made", "Tag before", "Sign the tag")] == [1, 1, 1]
