"""What a session is told when its memory, its settings or a clock are not as they should be."""

import json
import shlex
import shutil
import time
from datetime import date, timedelta

import pytest
import time_machine

from memtend import Store
from memtend.agent.handoff import leave_handoff, read_handoff, stamp, write_note
from memtend.agent.hooks import background, routing
from memtend.agent.hooks.log import recent_failures
from memtend.agent.hooks.scope import Scope
from memtend.agent.instructions import instructions_path
from memtend.agent.journal import latest_observations, observe
from memtend.agent.mcp.entry_tools import read, remember, search, update
from memtend.agent.prompt_context import context_for
from memtend.base.clock import DAY, HOUR, YEAR
from memtend.base.errors import MemtendError
from memtend.base.settings import config_path
from memtend.folder.discovery import locate
from memtend.folder.handoff_notes import find_notes, merge_notes
from tests.agent.events import read_event
from tests.agent.support import age, brief_of, hand_off
from tests.agent.test_hooks import run_hook
from tests.cli.conftest import CommandLine
from tests.support import contents, entry_text, write_files

memtend = CommandLine()


def make_project(tmp_path, monkeypatch, entries):
    project = write_files(tmp_path / "bakery", {".git/HEAD": ""})
    monkeypatch.chdir(project)
    files = {f"n{n}.md": entry_text(f"n{n}", f"Oven {n} runs hot") for n in range(entries)}
    folder = write_files(locate(project).default, {"MEMORY.md": "# Index\n", **files})
    memtend("list")
    return project, folder


def payload(project, event, **fields):
    known = {"hook_event_name": event, "session_id": "s", "cwd": str(project)}
    return json.dumps(known | fields).encode()


def send(project, event="SessionStart", **fields):
    """What the agent is given, and what the person is shown."""
    answer = json.loads(run_hook(payload(project, event, **fields)).stdout or "{}")
    given = answer.get("hookSpecificOutput", {}).get("additionalContext", "")
    return given, answer.get("systemMessage", "")


def folder_verdict():
    findings = json.loads(memtend("doctor", "--json", status=1).stdout)
    return next(each["severity"] for each in findings if each["check"] == "folder")


@pytest.mark.parametrize("is_remade", [True, False])
@pytest.mark.parametrize(("entries", "severity"), [(6, "error"), (2, "warning")])
def test_a_wipe_is_told_until_it_is_mended(tmp_path, monkeypatch, entries, severity, is_remade):
    project, folder = make_project(tmp_path, monkeypatch, entries)
    shutil.rmtree(folder)
    if is_remade:
        folder.mkdir()
    given, shown = send(project)
    assert f"{entries} entries" in shown
    assert "`memtend restore --deleted`" in shown
    assert shown in given
    assert "Nothing is saved" not in given
    assert folder_verdict() == (severity if is_remade else "error")
    memtend("restore", "--deleted")
    assert send(project)[1] == ""
    assert folder_verdict() == "ok"


def test_a_deletion_that_check_is_not_to_report_is_not_told(tmp_path, monkeypatch):
    project, folder = make_project(tmp_path, monkeypatch, 6)
    for file in folder.iterdir():
        file.unlink()
    config_path().write_text("[check.mass-deletion]\nenabled = false\n")
    assert (send(project)[1], folder_verdict()) == ("", "ok")


@pytest.mark.parametrize("has_folder", [True, False])
def test_a_moved_project_is_told_where_its_memory_is(tmp_path, monkeypatch, has_folder):
    project, folder = make_project(tmp_path, monkeypatch, 3)
    monkeypatch.chdir(tmp_path)  # Windows cannot rename the working folder.
    moved = project.rename(tmp_path / "patisserie")
    if has_folder:
        locate(moved).default.mkdir(parents=True)
    given, shown = send(moved)
    assert f"memtend adopt {shlex.quote(str(folder))}" in shown
    assert shown in given
    assert "Nothing is saved" not in given


def test_a_new_memory_is_quiet(tmp_path, monkeypatch):
    make_project(tmp_path, monkeypatch, 3)
    new = write_files(tmp_path / "dairy", {".git/HEAD": ""})
    assert send(new) == ("", "")
    locate(new).default.mkdir(parents=True)
    given, shown = send(new)
    assert "Nothing is saved yet" in given
    assert not shown


MISTAKES = [
    (b"[budget]\n[sessions]\nkeep = True\n", "line 3"),
    (
        b'[sessions]\nkeep = true\n[budget]\nbrief = "9"\nquick = "9"\nprompt = "9"\n',
        "budget.brief",
    ),
    (b"[global]\n[budget]\n# d\xe9j\xe0\n", "line 3 is not UTF-8"),
    (b'[sessions]\nkeep = true\nexclude = "~/bank"\n', "sessions.exclude"),
    (b'[sessions]\nkeep = true\nexlude = ["~/bank"]\n', "Did you mean 'exclude'?"),
    (b'[audit]\nenabled = "no"\n', "audit.enabled"),
]


@pytest.mark.parametrize(("text", "cause"), MISTAKES)
def test_a_mistake_in_the_config_silences_no_hook(tmp_path, monkeypatch, text, cause):
    project, folder = make_project(tmp_path, monkeypatch, 0)
    rule = entry_text("rye", "Rye dough proves overnight", "feedback")
    write_files(folder, {"rye.md": rule.replace("metadata:", "metadata:\n  tier: 0")})
    config_path().write_bytes(text)
    assert "rye.md" in send(project, "UserPromptSubmit", prompt="how long does rye dough prove")[0]
    given, shown = send(project)
    assert cause in shown
    assert shown in given
    assert "proves overnight" in given
    assert "proves overnight" in send(project, "SubagentStart")[0]
    file = write_files(folder, {"bad.md": "---\nname: bad\ntype: user\n"}) / "bad.md"
    written = {"tool_name": "Write", "tool_input": {"file_path": str(file)}}
    assert "bad.md" in send(project, "PostToolUse", **written)[0]
    assert not recent_failures()


@pytest.mark.parametrize("text", [text for text, _ in MISTAKES] + [None])
def test_nothing_is_kept_while_the_config_has_a_mistake(tmp_path, monkeypatch, text):
    project, _ = make_project(tmp_path, monkeypatch, 1)
    config_path().write_bytes(text or b"[sessions]\nkeep = true\n")
    started = []
    monkeypatch.setattr(background, "start_in_background", lambda job, *_: started.append(job))
    data = payload(project, "SessionEnd", transcript_path=str(tmp_path / "t.jsonl"))
    routing.handle(read_event(data, None), Scope())
    assert started == ([] if text else ["audit", "sessions"])


@pytest.mark.parametrize(("ahead", "wait"), [(YEAR, 0), (HOUR, 2 * HOUR)])
def test_the_note_written_last_leads_whatever_the_clock_said(store, ahead, wait):
    with time_machine.travel(time.time() + ahead):
        hand_off(store, "a", next="first plan")
    hand_off(store, "b", next="second plan")
    with time_machine.travel(time.time() + wait):
        text = brief_of(store).text
    assert "second plan" in text
    assert "first plan" not in text


def note(moment, plan):
    return write_note(stamp(moment), "agent", "", {"Next": plan})


def test_a_note_that_was_appended_by_hand_goes_by_its_date(store):
    text = note(time.time() - 3 * DAY, "first plan") + note(time.time(), "second plan")
    write_files(store.root, {"message.md": text})
    assert "second plan" in brief_of(store).text
    assert "first plan" not in brief_of(store).text


def test_a_merge_puts_new_notes_above_one_from_the_future():
    base = note(time.time() + YEAR, "first")
    sides = [note(time.time() - 60, "second") + base, note(time.time(), "third") + base]
    for ours, theirs in (sides, sides[::-1]):
        merged = find_notes(merge_notes(base, ours, theirs, None))
        assert [each.fields["Next"] for each in merged] == ["third", "second", "first"]


def test_a_journal_note_from_the_future_does_not_hide_later_ones(store):
    with time_machine.travel(time.time() + YEAR):
        observe(store, "first")
    observe(store, "second")
    assert [each.text for each in latest_observations(store, 2)] == ["second", "first"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_utf16_is_refused_by_name_and_never_garbled(store, encoding):
    texts = {
        "message.md": "Crème next\n",
        "self_observation.md": "- Crème habit\n",
        "MEMORY.md": "- Crème index\n",
        "who.md": entry_text("who", "Crème baker", "user"),
        "tart.md": entry_text(
            "tart", "Custard tart glaze, crème", body="Custard tart glaze, crème"
        ),
    }
    for name, text in texts.items():
        (store.root / name).write_bytes(text.encode(encoding))
    instructions_path().write_bytes("Crème rules".encode(encoding))
    before = contents(store.root)
    store.catch_up()
    for name, act in (
        ("message.md", lambda: leave_handoff(store, did="x")),
        ("message.md", lambda: read_handoff(store)),
        ("self_observation.md", lambda: observe(store, "x")),
        ("tart.md", lambda: read(store, "tart.md")),
    ):
        with pytest.raises(MemtendError, match=f"{name}.*UTF-16"):
            act()
    assert contents(store.root) == before
    brief = brief_of(store).text
    assert all(name in brief for name in [*texts, "instructions.md"])
    for given in (brief, context_for(store, "custard tart glaze").text, search(store, "custard")):
        assert "tart.md" in given
        assert "UTF-16" in given
        assert not {"\ufffd", "\u2400"} & set(given)


def test_the_agent_is_asked_for_the_date_once_as_it_writes(store):
    assert "Give the date" in remember(store, "project", "fair", "The fair", "It is next Friday.")
    assert "Give the date" not in update(store, "fair", append="Bring trestles.")
    assert '"tomorrow"' in update(store, "fair", append="The van comes tomorrow.")


def test_the_hook_asks_for_the_date(tmp_path, monkeypatch):
    project, folder = make_project(tmp_path, monkeypatch, 1)
    write_files(folder, {"fair.md": entry_text("fair", "The fair opens tomorrow")})
    written = {"tool_name": "Write", "tool_input": {"file_path": str(folder / "fair.md")}}
    assert str(date.today()) in send(project, "PostToolUse", **written)[0]


@pytest.mark.parametrize("days", [0, 6])
def test_an_old_tomorrow_is_not_passed_on_as_fresh(tmp_path, days):
    words = "The harvest fair opens tomorrow"
    files = {
        "fair.md": entry_text("fair", words, body=words),
        "who.md": entry_text("who", "Baker", "user", "Is away tomorrow."),
        "MEMORY.md": f"- [Fair](fair.md) — {words}\n- The van comes tomorrow\n",
        "message.md": note(time.time() - days * DAY, "Load up tomorrow"),
    }
    for file in write_files(tmp_path / "fair", files).iterdir():
        age(file, days * DAY)
    dated = f"tomorrow [meaning {date.today() - timedelta(days - 1)}, now past]"
    with Store.open(tmp_path / "fair") as store:
        brief = brief_of(store).text
        assert brief.count(" tomorrow") == 5
        for given in (brief, context_for(store, "harvest fair").text, search(store, "harvest")):
            assert "tomorrow" in given
            assert given.count(dated) == (given.count(" tomorrow") if days else 0)
