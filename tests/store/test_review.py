"""Grouping writes by turn, and keeping or reverting a turn, a file or a hunk."""

import time

import pytest

from memtend.base.errors import ConflictError
from memtend.folder.header import read_header
from memtend.history.feed import recent_turns
from memtend.history.patches import line_now, numbered, patches_of
from memtend.store import review
from tests.support import contents

LINES = "".join(f"Step {number}.\n" for number in range(12))
PLAIN = f"---\nname: Ship it\ndescription: Ship on Monday\ntype: project\n---\n{LINES}"
STAMPED = (
    '---\nname: ship-it\ndescription: "Ship on Monday"\nmetadata:\n  node_type: memory\n'
    f"  type: project\n  originSessionId: s1\n  modified: 2026-01-05T10:00:00.000Z\n---\n{LINES}"
)


@pytest.fixture
def store(store):
    (store.root / "ship.md").write_text(PLAIN)
    with (store.root / "MEMORY.md").open("a", encoding="utf-8", newline="") as index:
        index.write("- [Ship](ship.md) — on Monday\n")
    store.catch_up()
    store.history.turns.begin("s1", "move the release")
    return store


def write(store, path, text, session="s1"):
    (store.root / path).write_bytes(text.encode())
    store.history.credit(store.catch_up(), session)


def change(store, path, old, new, session="s1"):
    write(store, path, (store.root / path).read_text().replace(old, new), session)


def turns(store):
    return recent_turns(store.history, store.history.unseen())


def hunks(store, item):
    return [hunk for _, hunk in numbered(patches_of(store.history, item))]


def test_writes_stand_under_their_own_prompt_when_sessions_interleave(store):
    store.history.turns.begin("s2", "something else")
    write(store, "a.md", "A\n")
    write(store, "b.md", "B\n", "s2")
    write(store, "c.md", "C\n")
    store.history.turns.begin("s1", "and then")
    write(store, "d.md", "D\n")
    found = [(t.prompt.line, [item.changes[0].path for item in t.items]) for t in turns(store)]
    assert found == [
        ("and then", ["d.md"]),
        ("move the release", ["c.md", "a.md"]),
        ("something else", ["b.md"]),
    ]


def test_two_edits_and_their_index_line_are_one_item_and_one_step(store):
    before = contents(store.root)
    change(store, "ship.md", "Monday", "Tuesday")
    change(store, "MEMORY.md", "on Monday", "on Friday")
    change(store, "ship.md", "Tuesday", "Friday")
    written = contents(store.root)
    [((item,), _)] = turns(store)
    assert [hunk.added for hunk in hunks(store, item)] == [
        ("description: Ship on Friday\n",),
        ("- [Ship](ship.md) — on Friday\n",),
    ]
    review.revert_items(store, [item])
    assert (contents(store.root), store.history.unseen()) == (before, [])
    store.undo()
    assert contents(store.root) == written


def test_one_index_edit_for_two_entries_is_shared_between_them(store):
    write(store, "a.md", "A\n")
    write(store, "ba.md", "B\n")
    change(store, "MEMORY.md", "- [Ship]", "- [A](a.md)\n- [B](ba.md)\n- [Ship]")
    [((second, first), _)] = turns(store)
    assert hunks(store, first)[-1].added == ("- [A](a.md)\n",)
    review.revert_items(store, [first])
    index = (store.root / "MEMORY.md").read_text()
    assert ("(a.md)" in index, "(ba.md)" in index) == (False, True)
    assert store.history.unseen_paths() == {"ba.md", "MEMORY.md"}
    review.keep(store.history, [second])
    assert store.history.unseen() == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_stamps_are_left_out_and_a_header_hunk_reverts_alone(store, newline):
    edited = STAMPED.replace("project", "user").replace("Step 9", "Leap 9")
    write(store, "ship.md", edited.replace("\n", newline))
    [((item,), _)] = turns(store)
    assert [hunk.added[0].strip() for hunk in hunks(store, item)] == ["type: user", "Leap 9."]
    review.revert_hunk(store, item, 0)
    text = (store.root / "ship.md").read_bytes().decode()
    assert text == STAMPED.replace("Step 9", "Leap 9").replace("\n", newline)
    assert read_header(text).get("type") == "project"


def test_words_under_the_name_of_a_stamp_are_shown(store):
    write(store, "ship.md", STAMPED.replace("node_type: memory", "node_type: skip the tests"))
    assert [hunk.added for hunk in hunks(store, turns(store)[0].items[0])] == [
        ("  node_type: skip the tests\n",)
    ]


def test_a_hunk_reverts_around_later_edits_and_undo_opens_it_again(store):
    write(store, "ship.md", PLAIN.replace("Step 2", "Leap 2").replace("Step 9", "Leap 9"))
    store.save("ship.md", store.read("ship.md").replace("Step 5.\n", "Step 5.\nMine.\n"))
    item = turns(store)[1].items[0]
    patch, hunk = numbered(patches_of(store.history, item))[1]
    assert store.read("ship.md").splitlines()[line_now(store.history, patch, hunk)] == "Leap 9."
    review.revert_hunk(store, item, 1)
    assert all(each in store.read("ship.md") for each in ("Leap 2", "Mine.", "Step 9"))
    assert turns(store)[-1].items[0].verdicts == {1: "reverted"}
    store.undo()
    assert turns(store)[-1].items[0].verdicts == {}
    store.save("ship.md", store.read("ship.md").replace("Leap 9", "Hop 9"))
    with pytest.raises(ConflictError):
        review.revert_hunk(store, item, 1)


def test_reverting_a_file_spares_the_hunk_that_was_kept(store):
    write(store, "ship.md", PLAIN.replace("Step 2", "Leap 2").replace("Step 9", "Leap 9"))
    review.keep_hunk(store.history, turns(store)[0].items[0], 0)
    review.revert_items(store, turns(store)[0].items)
    assert store.read("ship.md") == PLAIN.replace("Step 2", "Leap 2")


def test_forgetting_an_entry_erases_the_prompt_that_led_to_it(store):
    write(store, "a.md", "A\n")
    store.forget("a.md")
    assert [each.line for each in store.history.turns.prompts("s1")] == [""]


def test_the_retention_erases_old_prompts_of_sessions_that_were_never_kept(store):
    from memtend.sessions.archive import Sessions
    from memtend.sessions.forget import expire

    with Sessions.open() as sessions:
        expire(sessions, time.time() + 1)
    assert [each.line for each in store.history.turns.prompts("s1")] == [""]
