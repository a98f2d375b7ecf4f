import re
import time
from functools import reduce

import pytest

from memtend.agent.auto_notes import MAX_NOTES, note_unfinished, pending_notes
from memtend.base.clock import HOUR
from memtend.history.agent_sessions import AgentSession
from tests.agent.support import add_session, age, brief_of, hand_off
from tests.support import contents, write_files


def pending(store):
    store.catch_up()
    return [note.session for note in pending_notes(store)]


def end(store, session, **known):
    add_session(store, session, ended=time.time(), **known)
    store.catch_up()
    note_unfinished(store, session)


def test_a_session_without_a_handoff_gets_a_masked_note_outside_the_folder(store, folder):
    secret = "ghp_" + "aB3dE5gH7jK9" * 3
    before = contents(folder)
    request = f"Deploy {'x' * 275} {secret}"
    end(store, "../s", request=request, reply="Half done", files=(str(store.project / "a.py"),))
    [file] = (store.home / "handoffs").iterdir()
    for text in (file.read_text(encoding="utf-8"), brief_of(store).text):
        assert "automatic" in text.lower()
        assert "- **Last reply:** Half done\n- **Files touched:** a.py" in text
        assert "aB3dE5" not in text
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("prompts", "fields"),
    [
        (["Move the search to SQLite", "ok, go on"], ["**Task:** Move the search to SQLite"]),
        (["Implement the following plan:\n\n# Gift cards\nAdd a table."], ["**Task:** Gift cards"]),
        (
            ["hi", "Move the search to SQLite", "Now drop the old tables", "yes please"],
            ["**Task:** Move the search to SQLite", "**Last request:** Now drop the old tables"],
        ),
    ],
)
def test_a_note_has_the_task_and_the_end_of_the_reply(store, prompts, fields):
    session = reduce(AgentSession.with_request, prompts, store.history.agent_sessions.get("s"))
    reply = "Copied a table. " * 60 + "The tags are still missing."
    store.history.agent_sessions.put(session._replace(reply=reply, ended=time.time()))
    [note] = pending_notes(store)
    *asked, answered = note.text.strip().splitlines()
    assert asked == [f"- {field}" for field in fields]
    assert re.fullmatch(r"- \*\*Last reply:\*\* ….{250,300} are still missing\.", answered)


def test_a_compacted_session_gets_its_note_until_it_hands_off(store):
    add_session(store, "s")
    note_unfinished(store, "s")
    assert "the request of s" in brief_of(store, session="s", source="compact").text
    hand_off(store, "s", next="go on")
    end(store, "s", lasted=HOUR)
    assert pending(store) == []


def test_a_handoff_that_names_no_session_counts_by_its_time(store, folder):
    write_files(folder, {"message.md": "Go on with the importer."})
    end(store, "s", lasted=HOUR)
    assert pending(store) == []


def test_work_long_after_a_handoff_is_noted(store, folder):
    write_files(folder, {"message.md": "Go on with the importer."})
    age(folder / "message.md", 2 * HOUR)
    end(store, "s", lasted=3 * HOUR)
    assert pending(store) == ["s"]


def test_a_session_that_fell_silent_is_noted_but_not_one_at_work(store):
    add_session(store, "killed", ago=HOUR)
    add_session(store, "working")
    assert pending(store) == ["killed"]
    assert not (store.home / "handoffs").exists()
    note_unfinished(store, "other")
    assert [file.name for file in (store.home / "handoffs").iterdir()] == ["killed.md"]


def test_a_later_session_settles_a_note_and_a_parallel_one_does_not(store):
    add_session(store, "parallel", lasted=HOUR)
    end(store, "s", ago=60)
    hand_off(store, "parallel", did="something else")
    assert pending(store) == ["s"]
    add_session(store, "later")
    hand_off(store, "later", did="finished it")
    assert pending(store) == []


def test_small_sessions_bury_neither_a_handoff_nor_real_work(store):
    hand_off(store, "real", next="finish the backfill")
    end(store, "work", files=("a.py",))
    for number in range(3):
        end(store, f"chat{number}")
    end(store, "hello", prompts=1, request="hello")
    assert pending(store) == ["chat2", "chat1", "chat0", "work"]
    text = brief_of(store).text
    assert text.index("finish the backfill") < text.index("of chat2") < text.index("of work")
    assert "chat1" not in text


def test_only_the_newest_notes_are_kept(store):
    for number in range(MAX_NOTES + 3):
        end(store, f"s{number:02}")
    kept = sorted(file.stem for file in (store.home / "handoffs").iterdir())
    assert kept == [f"s{number:02}" for number in range(3, MAX_NOTES + 3)]
