import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.agent.handoff import KEPT_NOTES, leave_handoff, read_handoff, stamp, write_note
from memtend.base.clock import DAY, HOUR
from memtend.base.errors import MemtendError
from memtend.folder.handoff_notes import find_notes
from tests.agent.support import add_session, age, brief_of, hand_off
from tests.support import contents, write_files


def notes(store):
    store.catch_up()
    return [note.fields for note in read_handoff(store).notes]


def test_a_session_updates_its_own_note_and_leaves_the_others(store):
    hand_off(store, "a", did="one", next="two")
    hand_off(store, "b", did="elsewhere")
    hand_off(store, "a", changed="flag", next="three")
    assert notes(store) == [
        {"Did": "one", "Changed": "flag", "Next": "three"},
        {"Did": "elsewhere"},
    ]


def test_the_id_of_a_session_that_ended_does_not_overwrite_its_note(store):
    hand_off(store, "a", did="before the clear")
    add_session(store, "a", ended=time.time())
    hand_off(store, "a", did="after the clear")
    assert notes(store) == [{"Did": "after the clear"}, {"Did": "before the clear"}]


def test_parallel_sessions_all_keep_theirs(store):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: hand_off(store, name, next=f"task {name}"), "abc"))
    text = brief_of(store).text
    assert all(f"task {name}" in text for name in "abc")


def test_older_notes_roll_to_the_archive_and_one_undo_brings_them_back(store, folder):
    for number in range(KEPT_NOTES + 1):
        leave_handoff(store, did=f"zebra{number}")
    before = contents(folder)
    leave_handoff(store, did="last")
    [archive] = store.entries(archived=True)
    rolled = find_notes(store.read(archive.path))
    assert [note.fields["Did"] for note in rolled] == ["zebra1", "zebra0"]
    assert len(notes(store)) == KEPT_NOTES
    assert not store.search("zebra0")
    store.undo()
    assert contents(folder) == before


def test_restoring_the_archived_notes_leaves_the_handoff_alone(store, folder):
    for number in range(KEPT_NOTES + 1):
        leave_handoff(store, did=str(number))
    before = (folder / "message.md").read_bytes()
    store.restore(store.entries(archived=True)[0].path)
    assert (folder / "message.md").read_bytes() == before


pieces = ["## 2030-01-01 00:00 · agent · b", "- **Next:** x", "\n", "\r", "\u2028", " ", "```", "a"]


@given(st.lists(st.sampled_from(pieces)).map("".join), st.text(max_size=20))
def test_no_text_can_forge_a_note_or_a_field(text, session):
    written = write_note(stamp(0), "agent", session, {"Did": f"{text}."})
    [note] = find_notes(written)
    assert (list(note.fields), note.end) == (["Did"], len(written))
    assert sum(line.lstrip().startswith("##") for line in written.splitlines()) == 1


@pytest.mark.parametrize(
    ("top", "text"),
    [
        ("", "Watch the importer."),
        ("", "  Watch the importer.\n\n## 2026-01-01\n- **Did:** this, my way\n"),
        ("\ufeff", "# Notes\r\n\r\nWatch the importer.\r\n"),
        ("---\nname: message\n---\n", "Watch the importer.\n"),
    ],
)
def test_free_text_stays_byte_for_byte_and_in_the_brief(store, folder, top, text):
    write_files(folder, {"Message.md": top + text})
    for number in range(KEPT_NOTES + 2):
        leave_handoff(store, did=str(number))
    saved = (folder / "Message.md").read_bytes().decode()
    assert saved.startswith(f"{top}## ")
    assert saved.endswith(text)
    assert saved.count("\r\n") == (saved.count("\n") if "\r" in text else 0)
    assert len(notes(store)) == KEPT_NOTES
    assert "Watch the importer." in brief_of(store).text


def test_free_text_keeps_its_age_until_a_later_session_follows_it_up(store, folder):
    write_files(folder, {"message.md": "Watch the importer.\n"})
    age(folder / "message.md", 3 * DAY)
    leave_handoff(store, did="a typo")
    assert "message.md (3 days ago):\nWatch the importer." in brief_of(store).text
    add_session(store, "later")
    hand_off(store, "later", next="The importer is fine")
    text = brief_of(store).text
    assert "Watch the importer." not in text
    assert "Earlier notes are in message.md." in text


def test_only_a_note_that_says_what_is_next_replaces_an_earlier_one(store, folder):
    real = write_note(stamp(time.time() - 2 * DAY), "agent", "a", {"Next": "finish the backfill"})
    write_files(folder, {"message.md": real})
    add_session(store, "b", lasted=HOUR)
    hand_off(store, "b", did="answered a question")
    assert "finish the backfill" in brief_of(store).text
    hand_off(store, "b", next="raise the flag")
    assert "finish the backfill" not in brief_of(store).text


@pytest.mark.parametrize(("text", "cause"), [(" \n", "needs some text"), ("x" * 20_001, "at most")])
def test_an_empty_or_endless_note_is_refused(store, folder, text, cause):
    with pytest.raises(MemtendError, match=cause):
        leave_handoff(store, did=text)
    assert not (folder / "message.md").exists()
