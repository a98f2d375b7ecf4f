import os

import pytest

from memtend.agent.handoff import leave_handoff, read_handoff
from memtend.agent.journal import observe
from memtend.base.errors import MemtendError
from memtend.folder.header import read_header
from memtend.sweep.cards import choose_cards
from memtend.sweep.runner import run_checks
from tests.support import entry_text
from tests.sync.machines import add, converge

DB = "feedback_real_db.md"


def test_entries_keep_their_ages(pair):
    a, b = pair
    a.write("old.md", entry_text("old", "From long ago"))
    os.utime(a.root / "old.md", (1_600_000_000, 1_600_000_000))
    a.store.catch_up()
    a.replace("old.md", "Some", "Other")
    os.utime(a.root / "old.md", (1_700_000_000, 1_700_000_000))
    converge(a, b)
    assert b.ages()["old.md"] == (1_700_000_000 * 10**9, 1_600_000_000)


def test_a_copied_file_takes_the_earlier_age(pair):
    a, b = pair
    for machine in pair:
        machine.write("copy.md", "The same text.\n")
    os.utime(a.root / "copy.md", (1_600_000_000, 1_600_000_000))
    converge(b, a)
    assert b.ages()["copy.md"] == (1_600_000_000 * 10**9, 1_600_000_000)


def test_index_lines_notes_and_journal_from_both_sides_merge(pair):
    for machine, word in zip(pair, ("alpha", "beta"), strict=True):
        add(machine, word)
        leave_handoff(machine.store, did=word)
        observe(machine.store, word)
    converge(*pair)
    a, b = pair
    assert sorted(note.fields["Did"] for note in read_handoff(a.store).notes) == ["alpha", "beta"]
    for word in ("alpha", "beta"):
        assert a.text("MEMORY.md").count(f"{word}.md") == 1
        assert a.text("self_observation.md").count(word) == 1
    assert a.text("self_observation.md").count("# Self") == 1
    assert not b.conflicts()


def test_edits_to_different_lines_merge_despite_the_clients_stamp(pair):
    a, b = pair
    a.replace(DB, "  type:", "  modified: 2026-01-01T00:00:00.000Z\n  type:")
    # A stamp alone would not make the entry newer, on either machine.
    a.replace(DB, "Postgres", "Postgres 16")
    converge(a, b)
    for machine, month, old, new in ((a, "03", "Postgres", "MySQL"), (b, "02", "start", "boot")):
        machine.replace(DB, "2026-01", f"2026-{month}")
        machine.replace(DB, old, new)
    converge(a, b)
    assert all(word in a.text(DB) for word in ("MySQL", "boot", "2026-03"))
    assert not b.conflicts()


def test_a_conflict_keeps_both_texts_and_is_a_finding_where_it_was_met(pair):
    a, b = pair
    a.replace(DB, "Postgres", "MySQL")
    b.replace(DB, "Postgres", "SQLite")
    converge(a, b)
    copy = "feedback_real_db-conflict.md"
    assert "MySQL" in a.text(DB)
    assert "SQLite" in a.text(copy)
    assert read_header(a.text(copy)).get("name") == "real-db-conflict"
    assert a.store.entry(copy).indexed
    assert not a.conflicts()
    (card,), _ = choose_cards(b.conflicts())
    assert (card.findings[0].path, card.findings[0].other) == (DB, copy)
    b.store.prune(copy)
    assert not b.conflicts()


def test_a_conflict_gets_no_second_card_for_its_two_like_texts(pair):
    a, b = pair
    a.replace(DB, "start", "boot")
    b.replace(DB, "start", "launch")
    converge(a, b)

    def pair_rules(machine):
        return [each.rule for each in run_checks(machine.store).findings if each.other]

    assert pair_rules(b) == ["sync-conflict"]
    # The machine that did not meet the conflict has only this card to settle it by.
    assert pair_rules(a) == ["related"]


def test_a_conflict_in_the_archive_is_listed_once_it_is_restored(pair):
    a, b = pair
    a.replace(DB, "Postgres", "MySQL")
    b.replace(DB, "Postgres", "SQLite")
    b.store.archive(DB)
    converge(a, b)
    a.store.restore(".archive/feedback_real_db-conflict.markdown")
    assert "SQLite" in a.text("feedback_real_db-conflict.md")
    assert a.store.entry("feedback_real_db-conflict.md").indexed


def test_a_line_reworded_twice_stays_one_line(pair):
    a, b = pair
    a.store.set_index_hook(DB, "first wording")
    b.store.set_index_hook(DB, "second wording")
    converge(a, b)
    (line,) = (line for line in a.text("MEMORY.md").splitlines() if DB in line)
    assert line.endswith("first wording / second wording")
    assert [finding.path for finding in b.conflicts()] == ["MEMORY.md"]
    b.store.set_index_hook(DB, "agreed")
    assert not b.conflicts()


@pytest.mark.parametrize("order", [1, -1])
def test_an_edit_outlives_a_deletion(pair, order):
    a, b = pair
    a.store.prune(DB)
    b.replace(DB, "Postgres", "SQLite")
    converge(*pair[::order])
    assert "SQLite" in a.text(DB)
    assert a.text("MEMORY.md").count(DB) == 1


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("move", ["archive", "rename"])
def test_an_edit_follows_the_file(pair, order, move):
    a, b = pair
    operation = a.store.archive(DB) if move == "archive" else a.store.rename(DB, "true-db")
    b.replace(DB, "Postgres", "SQLite")
    b.store.set_index_hook(DB, "reworded")
    converge(*pair[::order])
    path = operation.paths[0]
    assert "SQLite" in b.text(path)
    assert DB not in b.files()
    assert DB not in b.text("MEMORY.md")
    assert b.text("MEMORY.md").count(path) == (move == "rename")


@pytest.mark.parametrize("first", ["rename", "archive"])
def test_of_a_rename_and_an_archiving_the_first_to_arrive_stands_with_its_line(pair, first):
    a, b = pair
    a.store.rename(DB, "true-db")
    b.store.archive(DB)
    converge(*(pair if first == "rename" else pair[::-1]))
    indexes = (a.files().get(path, b"") for path in ("MEMORY.md", ".archive/INDEX.markdown"))
    lines = [text.count(b"never mock the database") for text in indexes]
    assert lines == ([1, 0] if first == "rename" else [0, 1])
    assert ("true-db.md" in a.files()) == (first == "rename")


def test_incoming_changes_are_unseen_and_revertible_but_not_undoable(pair):
    a, b = pair
    b.store.history.mark_seen([change.id for change in b.store.history.unseen()])
    before = b.files()
    add(a, "alpha")
    a.store.archive(DB)
    converge(a, b)
    changes = b.store.history.unseen()
    assert len({change.operation for change in changes}) == 1
    assert {(change.actor, change.action) for change in changes} == {("outside", "sync")}
    with pytest.raises(MemtendError, match="undo"):
        b.store.undo()
    b.store.revert(*(change.id for change in changes))
    converge(b, a)
    assert a.files() == before


@pytest.mark.parametrize(
    "header",
    [
        "---\nname: cron\ndescription: 'Nightly jobs\n---\n",
        "---\nname: cron\ndescription: Nightly jobs\n",
        "---\nname: cron\nmodified: 2026-01-05\ntags: [jobs\n---\n",
    ],
)
def test_a_conflict_under_a_flawed_header_keeps_both_and_stops_nothing(pair, header):
    a, b = pair
    a.write("cron.md", f"{header}\nRuns at one.\n")
    converge(a, b)
    a.replace("cron.md", "at one", "at two")
    b.replace("cron.md", "at one", "at three")
    other = add(b, "beta")
    converge(a, b)
    assert a.text("cron.md") == f"{header}\nRuns at two.\n"
    assert a.text("cron-conflict.md") == f"{header}\nRuns at three.\n"
    assert other in a.files()
