import time
from dataclasses import replace

import pytest

from memtend import Store
from memtend.base.clock import DAY
from memtend.base.errors import MemtendError
from memtend.sweep.findings import Fix
from memtend.sweep.runner import run_checks
from memtend.sweep.schedule import is_due
from memtend.sweep.sweep import Sweep
from tests.support import contents, entry_text, write_files
from tests.sweep.planted import install, plant

ROLE, BOARD, CHECKOUT = "user_role.md", "reference_latency.md", "project_checkout.md"


@pytest.fixture(autouse=True)
def faults(monkeypatch, folder):
    """Four cards: wrong on the board, typos on the checkout and the role, dull on the board."""
    install(monkeypatch)
    plant(folder, BOARD, "WRONG DULL")
    plant(folder, CHECKOUT, "TYPO")
    plant(folder, ROLE, "TYPO")


@pytest.fixture
def days_pass(monkeypatch):
    now = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: now() + days * DAY)


def begin(store):
    return Sweep.open(store, run_checks(store))


def found(store, path):
    return [finding.key for finding in run_checks(store).findings if finding.path == path]


def on(sweep, path):
    return [finding for card in sweep.cards for finding in card.findings if finding.path == path]


def test_a_kept_finding_is_quiet_until_its_entry_changes(store, folder):
    sweep = begin(store)
    sweep.keep(on(sweep, ROLE))
    (folder / ROLE).rename(folder / "user_job.md")
    assert found(store, "user_job.md") == []
    assert len(run_checks(store, include_quiet=True).findings) == 4
    plant(folder, "user_job.md", "More.")
    assert found(store, "user_job.md") == ["TYPO"]


def test_a_kept_finding_on_the_index_outlasts_edits_but_not_new_evidence(store, folder):
    plant(folder, "MEMORY.md", "DULL1")
    sweep = begin(store)
    sweep.keep(on(sweep, "MEMORY.md"))
    plant(folder, "MEMORY.md", "DULL2")
    assert found(store, "MEMORY.md") == ["DULL2"]


def test_keeping_confirms_and_clears_a_doubt_and_a_new_doubt_wakes_it(store):
    reviews = store.history.decisions
    reviews.doubt(ROLE)
    sweep = begin(store)
    sweep.keep(on(sweep, ROLE))
    assert (list(reviews.doubted()), list(reviews.confirmed())) == ([], [ROLE])
    sweep.undo()
    assert (list(reviews.doubted()), list(reviews.confirmed())) == ([ROLE], [])
    sweep.keep(on(sweep, ROLE))
    reviews.doubt(ROLE)
    assert found(store, ROLE) == ["TYPO"]


def test_a_snooze_misses_one_sweep(store, days_pass):
    sweep = begin(store)
    sweep.snooze(on(sweep, ROLE))
    days_pass(8)
    assert found(store, ROLE) == []
    days_pass(14)
    assert found(store, ROLE) == ["TYPO"]
    assert not store.history.decisions.confirmed()


def test_a_sweep_is_due_a_week_after_the_first_sight_or_the_last_sweep(store, days_pass):
    assert not is_due(store)
    days_pass(7.1)
    assert is_due(store)
    begin(store).finish()
    days_pass(14)
    assert not is_due(store)
    days_pass(14.2)
    assert is_due(store)


def test_the_other_cards_of_an_archived_entry_drop_out(store):
    sweep = begin(store)
    sweep.change(sweep.card.findings, "archive")
    sweep.apply_fixes(sweep.of_kind(sweep.card))
    assert sweep.card is None
    assert list(map(sweep.outcome, sweep.cards)) == ["archive", "fix", "fix", "gone"]
    before, after, outcomes, *_ = sweep.summary()
    assert (before.entries, before.errors, before.warnings) == (5, 1, 2)
    assert (after.entries, after.errors, after.warnings) == (4, 0, 0)
    assert outcomes == {"archive": 1, "fix": 2, "gone": 1}


def test_a_file_that_changed_is_skipped_and_the_rest_applied(store, folder):
    sweep = begin(store)
    plant(folder, CHECKOUT, "Written meanwhile.")
    write_files(folder, {"new.md": entry_text("new", "Written meanwhile")})
    plant(folder, "MEMORY.md", "- [New](new.md) — written meanwhile")
    result = sweep.change(on(sweep, CHECKOUT) + on(sweep, ROLE), "archive")
    assert result.skipped == [CHECKOUT]
    assert sweep.change(on(sweep, BOARD), "retype", "project").skipped == []
    assert {entry.path for entry in store.entries() if entry.indexed} >= {CHECKOUT, "new.md"}
    assert not (folder / ROLE).exists()
    assert sweep.outcome(sweep.cards[1]) == "changed"


def test_text_that_the_person_has_not_seen_is_not_kept(store, folder):
    sweep = begin(store)
    plant(folder, ROLE, "Written meanwhile.")
    assert sweep.keep(on(sweep, ROLE)).skipped == [ROLE]
    assert not store.history.decisions.confirmed()


def test_the_sweeps_own_changes_are_no_obstacle(store):
    sweep = begin(store)
    sweep.record(store.save(BOARD, store.read(BOARD).replace("WRONG", "")))
    assert (sweep.outcome(sweep.cards[0]), sweep.position) == ("edit", 1)
    assert sweep.keep(sweep.cards[3].findings).skipped == []
    assert found(store, BOARD) == []


def test_a_fix_that_fails_leaves_no_trace_and_the_others_land(store, folder):
    def fail(draft):
        draft.write(ROLE, "Half done")
        draft.text("missing.md")

    sweep, before = begin(store), store.read(ROLE)
    broken = replace(on(sweep, ROLE)[0], fix=Fix("Fail", fail))
    result = sweep.apply_fixes([broken, *on(sweep, CHECKOUT)])
    assert (result.operation.paths, len(result.failed)) == ((CHECKOUT,), 1)
    assert store.read(ROLE) == before


def test_going_back_undoes_one_card_and_leaves_the_later_ones(store):
    sweep = begin(store)
    sweep.change(sweep.card.findings, "prune")
    sweep.apply_fixes(sweep.card.findings)
    sweep.back()
    sweep.back()
    sweep.undo()
    assert (found(store, BOARD), found(store, CHECKOUT)) == (["WRONG", "DULL"], [])
    assert sweep.apply_fixes(sweep.card.findings).operation
    assert sweep.card.findings[0].path == ROLE


def test_a_sweep_resumes_after_a_restart_and_can_still_go_back(store, folder):
    sweep = begin(store)
    sweep.apply_fixes(sweep.card.findings)
    sweep.skip()
    with Store.open(folder) as again:
        sweep = begin(again)
        assert list(map(sweep.outcome, sweep.cards)) == ["fix", "skipped", "", ""]
        assert (sweep.position, sweep.summary().before.errors) == (2, 1)
        sweep.undo()
        assert sweep.card.findings[0].message == "Has WRONG."
        assert sweep.apply_fixes(sweep.card.findings).operation
        sweep.finish()
        assert begin(again).position == 0


def test_a_skipped_finding_that_was_put_right_meanwhile_is_not_resumed(store):
    begin(store).skip()
    store.save(BOARD, store.read(BOARD).replace("WRONG", ""))
    assert [card.rule for card in begin(store).cards] == ["typo", "typo", "dull"]


def test_a_step_that_was_undone_outside_the_sweep_is_open_again(store):
    sweep = begin(store)
    sweep.change(sweep.card.findings, "archive")
    store.undo()
    sweep = begin(store)
    assert sweep.position == 0
    assert sweep.undo_all().operation is None


def test_the_whole_sweep_is_undone_in_one_operation_that_keeps_others_changes(store, folder):
    before = contents(folder)
    sweep = begin(store)
    sweep.apply_fixes(sweep.card.findings)
    sweep.snooze(sweep.card.findings)
    sweep.keep(sweep.card.findings)
    sweep.change(sweep.card.findings, "archive")
    sweep.perform("prune", lambda draft: draft.write("feedback_real_db.md", None))
    sweep.finish()
    write_files(folder, {"MEMORY.md": "A later line.\n" + store.read("MEMORY.md")})
    swept = contents(folder)
    assert not sweep.undo_all().skipped
    assert contents(folder) == before | {"MEMORY.md": b"A later line.\n" + before["MEMORY.md"]}
    assert len(run_checks(store).findings) == 4
    assert store.history.sweeps.last_finished is None
    store.undo()
    assert contents(folder) == swept


def test_undoing_the_sweep_leaves_a_step_that_someone_built_on(store, folder):
    sweep = begin(store)
    sweep.apply_fixes(on(sweep, ROLE))
    sweep.apply_fixes(on(sweep, CHECKOUT))
    write_files(folder, {ROLE: store.read(ROLE).replace("right", "better")})
    assert sweep.undo_all().skipped == [ROLE]
    assert (found(store, ROLE), found(store, CHECKOUT)) == ([], ["TYPO"])


def test_forget_erases_the_verdicts_too(store):
    sweep = begin(store)
    sweep.keep(on(sweep, ROLE))
    store.rename(ROLE, "user_job")
    store.forget("user_job")
    saved = store.history.database.path.read_bytes()
    assert b"user_role" not in saved
    assert b"user_job" not in saved


def test_a_card_is_decided_only_once(store):
    sweep = begin(store)
    card = sweep.open_card()
    sweep.decide(card, "keep")
    with pytest.raises(MemtendError, match="decided already"):
        sweep.decide(card, "prune")


def test_a_decision_that_the_card_does_not_allow_changes_nothing(store, folder):
    sweep, before = begin(store), contents(folder)
    with pytest.raises(MemtendError, match="does not apply"):
        sweep.decide(sweep.open_card(), "keep_left")
    assert (contents(folder), sweep.position) == (before, 0)
