import os
import time
from datetime import date

import pytest

from memtend import Store
from memtend.agent.tiers import set_tier
from memtend.base.clock import DAY
from memtend.history.verifications import Verification
from memtend.inbox.edits import Edit, Proposal, Quote, propose
from memtend.inbox.inbox import Inbox
from memtend.store.standing import Standings
from memtend.sweep.runner import run_checks, subject_of
from tests.support import entry_text, write_files

RULE = "feedback_real_db.md"
UNREVIEWED = "not yet reviewed"


@pytest.fixture
def agent(store):
    store.catch_up()
    with Store.open(store.root, actor="agent") as opened:
        yield opened


def words(store, path=RULE):
    store.catch_up()
    return Standings(store).words(path)


def rewrite(store, old, new, path=RULE):
    file = store.root / path
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def keep_all(store):
    store.history.mark_seen_up_to(store.history.latest)


def test_what_was_there_at_first_is_seen_also_if_one_file_was_asked_about(folder):
    with Store.open(folder) as store:
        store.catch_up(["user_role.md"])
        assert words(store) == ""


def test_what_comes_into_a_folder_that_was_empty_is_not(tmp_path):
    (tmp_path / "empty").mkdir()
    with Store.open(tmp_path / "empty") as store:
        store.catch_up()
        write_files(store.root, {"a.md": entry_text("a", "A")})
        assert words(store, "a.md") == UNREVIEWED


def test_an_edit_is_unreviewed_under_any_name_until_it_is_kept(store, agent):
    rewrite(store, "Postgres", "SQLite")
    store.retype(RULE, "user")
    store.rename(RULE, "other")
    [path] = (each.path for each in store.entries() if "other" in each.path)
    assert words(store, path) == UNREVIEWED
    keep_all(store)
    assert words(store, path) == ""


@pytest.mark.parametrize(
    "refile", [lambda s: set_tier(s, RULE, 0), lambda s: s.retype(RULE, "user")]
)
def test_the_agent_cannot_raise_an_entry_unseen(store, agent, refile):
    refile(agent)
    assert words(store) == UNREVIEWED
    store.revert(store.history.of_entry(RULE)[0].id)
    assert words(store) == ""


def test_the_persons_own_edit_vouches_for_the_text(store, agent):
    rewrite(store, "Postgres", "SQLite")
    store.save(RULE, store.read(RULE) + "More.\n")
    assert words(store) == ""


@pytest.mark.parametrize(
    "added",
    [
        "  originSessionId: 1f\n  node_type: memory\n  modified: 2030-01-01T00:00:00Z\n",
        "  when: [writing a test]\n  commands:\n    - pytest*\n  files: ['tests/**']\n",
    ],
)
def test_bookkeeping_changes_neither_age_nor_standing(folder, added):
    os.utime(folder / RULE, (long_ago := time.time() - 90 * DAY,) * 2)
    with Store.open(folder) as store:
        store.catch_up()
        rewrite(store, "metadata:\n", f"metadata:\n{added}")
        assert words(store) == ""
        store.save(RULE, store.read(RULE).replace("metadata:\n", "metadata:\n  tier: 1\n"))
        store.retype(RULE, "project")
        assert store.entry(RULE).modified == pytest.approx(long_ago)
        rewrite(store, "Postgres", "SQLite")
        assert store.entry(RULE).modified > time.time() - DAY


def test_a_doubt_lasts_until_a_confirmation_and_that_until_an_edit(store, agent):
    store.history.decisions.doubt(RULE)
    assert words(store) == "doubted by the user"
    store.history.decisions.confirm(RULE)
    assert words(store) == f"confirmed {date.today()}"
    store.save(RULE, "Something else.\n")
    assert words(store) == ""


def test_a_verification_confirms_only_the_text_that_it_read(store, agent):
    blob = store.history.heads.get(RULE).blob
    store.history.verifications.note(Verification(RULE, time.time(), True, blob, {}, []))
    set_tier(store, RULE, 0)
    assert words(store) == f"confirmed {date.today()}"
    store.describe(RULE, "Mocks are fine")
    assert words(store) == ""


def test_a_verdict_counts_while_it_waits(store, agent):
    edit = Edit("replace", RULE, "bad migration", "broken migration")
    id = propose(store.history, Proposal(0, RULE, "stale", "It moved.", (), (edit,))).id
    set_tier(store, RULE, 0)
    assert words(store) == "found stale"
    store.undo()
    Inbox(store).accept(id)
    assert words(store) == ""
    store.undo()
    assert words(store) == "found stale"
    Inbox(store).reject(id)
    assert words(store) == ""


def test_a_contradiction_marks_both_sides_until_one_gives_way(store, agent):
    sides = (Quote(RULE, "bad migration", True), Quote("user_role.md", "frontend ideas", True))
    propose(store.history, Proposal(0, RULE, "contradicted", "They differ.", sides, ()))
    assert words(store) == "contradicted by user_role.md"
    assert words(store, "user_role.md") == f"contradicted by {RULE}"
    store.prune("user_role.md")
    assert words(store) == ""


def test_the_last_checks_conflicts_count_until_they_are_kept_or_mended(store):
    texts = {"a.md": "Use pnpm to install packages.", "b.md": "Use npm to install packages."}
    write_files(store.root, {p: entry_text(p[0], t, "feedback", t) for p, t in texts.items()})
    report = run_checks(store)
    keep_all(store)
    [conflict] = (each for each in report.findings if each.rule == "conflict")
    subject = subject_of(conflict, report.versions)
    store.history.decisions.snooze(subject, time.time() + DAY)
    run_checks(store)
    assert words(store, "a.md") == "contradicted by b.md"
    assert words(store, "b.md") == "contradicted by a.md"
    store.archive("b.md")
    assert words(store, "a.md") == ""
    store.undo()
    assert words(store, "a.md") == "contradicted by b.md"
    store.history.decisions.keep(subject)
    assert "contradicted" not in words(store, "a.md")
