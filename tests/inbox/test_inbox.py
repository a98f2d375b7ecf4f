import itertools
import time
from unittest import mock

import pytest

from memtend.base.errors import MemtendError
from memtend.inbox.inbox import Inbox
from memtend.inbox.proposals import EXPIRES_AFTER, Catch
from memtend.sweep.runner import run_checks
from memtend.sweep.sweep import Sweep
from tests.inbox.models import configure
from tests.sessions.transcripts import START
from tests.support import contents

SQUASH = "Always squash commits before merging a branch."
numbers = itertools.count()


def catch(text=SQUASH, **fields):
    return Catch("pattern", text, 0.8, START, "s1", f"u{next(numbers)}", text)._replace(**fields)


@pytest.fixture
def inbox(store):
    return Inbox(store)


def texts(inbox):
    return [candidate.text for candidate in inbox.open()]


def test_nothing_is_saved_or_recalled_before_approval(store, inbox):
    before = contents(store.root)
    inbox.offer([catch()])
    assert texts(inbox) == [SQUASH]
    assert contents(store.root) == before
    assert not store.recall(SQUASH)


def test_accepting_writes_a_typed_entry_with_its_source_and_index_line(store, inbox):
    [offered] = inbox.offer([catch(uuid="u", why="bisecting was hopeless", passage="pls squash")])
    entry = store.entry(inbox.accept(offered.id).paths[0])
    text = store.read(entry.path)
    assert (entry.type, entry.indexed) == ("feedback", True)
    assert (entry.name, entry.description) == ("squash-commits-merging-branch", SQUASH[:-1])
    assert '  kind: pattern\n  confidence: 0.8\n  source: "s1#u"\n' in text
    assert "**Why:** Bisecting was hopeless.\n\n**How to apply:** Before merging a branch." in text
    assert "Said on 2026-03-02: “pls squash”" in text
    assert entry.modified == pytest.approx(START)
    assert not run_checks(store, only=[entry.path]).findings
    with pytest.raises(MemtendError, match="already an entry"):
        inbox.accept(offered.id)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("One more: don't edit api/gen/client.py (it is generated).", "no-edit-client-py"),
        ("Role.", "role-2"),
        ("🎉", "entry"),
    ],
)
def test_the_name_is_its_telling_words_and_is_free(store, inbox, text, name):
    [offered] = inbox.offer([catch(text)])
    assert store.entry(inbox.accept(offered.id).paths[0]).name == name


def test_no_reason_is_made_up(store, inbox):
    [offered] = inbox.offer([catch("Never push to main.")])
    assert "**Why:** No reason was noted." in store.read(inbox.accept(offered.id).paths[0])


def test_type_name_and_text_can_be_changed_and_the_old_words_stay_out(store, inbox):
    [offered] = inbox.offer([catch(passage="that fool never squashes")])
    with pytest.raises(MemtendError, match="already called"):
        inbox.accept(offered.id, name="role")
    inbox.accept(offered.id, type="user", name="tidy-history", text="Likes a tidy history.")
    assert store.entry("tidy-history").type == "user"
    assert "fool" not in store.read("tidy-history")


def test_undo_reopens_and_redo_closes_but_a_prune_is_final(store, inbox):
    before = contents(store.root)
    [offered] = inbox.offer([catch()])
    path = inbox.accept(offered.id).paths[0]
    store.undo()
    assert (texts(inbox), contents(store.root)) == ([SQUASH], before)
    store.redo()
    assert not texts(inbox)
    store.prune(path)
    inbox.offer([catch()])
    assert not texts(inbox)


def test_another_entry_in_its_place_does_not_close_it(store, inbox):
    first, second = inbox.offer([catch(), catch("Never push to main.")])
    inbox.accept(first.id, name="git")
    store.undo()
    inbox.accept(second.id, name="git")
    assert texts(inbox) == [SQUASH]


def test_repeats_are_counted_but_a_fork_is_no_repeat(inbox):
    first = catch()
    inbox.offer([first, first._replace(session="fork")])
    inbox.offer([catch("Squash the commits before you merge branches", confidence=0.9)])
    assert [(it.text, it.count, it.confidence) for it in inbox.open()] == [(SQUASH, 2, 0.9)]


def test_a_rejected_one_does_not_return(inbox):
    first = catch()
    [offered] = inbox.offer([first])
    inbox.reject(offered.id)
    inbox.offer([first._replace(session="fork", text="Wants one squashed commit for each branch")])
    inbox.offer([catch("Before merging, the branch's commits should be squashed.")])
    assert not texts(inbox)
    inbox.reopen(offered.id)
    assert texts(inbox) == [SQUASH]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (SQUASH, "Never squash commits before merging a branch."),
        ("Use pnpm, not npm.", "Use npm, not pnpm."),
        (
            "The staging database listens on port 5433.",
            "The staging database listens on port 6000.",
        ),
        ("We will use Redis for the order queue.", "We will use Kafka for the order queue."),
        ("Dana owns the billing service rollout.", "Priya owns the billing service rollout."),
    ],
)
def test_a_change_of_mind_is_neither_a_repeat_nor_known(inbox, earlier, later):
    [offered] = inbox.offer([catch(earlier)])
    inbox.accept(offered.id)
    inbox.offer([catch(later)])
    assert texts(inbox) == [later]


def test_what_memory_says_is_not_proposed(store, inbox):
    assert not inbox.offer([catch("Never mock the database in integration tests.")])
    inbox.offer([catch()])
    store.add(type="feedback", name="squash", description="Squash a branch's commits on merging")
    inbox.close_known()
    assert not texts(inbox)


def test_ignored_ones_expire_from_when_they_were_offered(inbox, monkeypatch):
    first = catch(time=1.0)
    inbox.offer([first])
    assert texts(inbox) == [SQUASH]
    later = time.time() + EXPIRES_AFTER + 1
    monkeypatch.setattr(time, "time", lambda: later)
    inbox.offer([first])
    assert [it.state for it in inbox.all()] == ["expired"]
    inbox.offer([catch()])
    assert texts(inbox) == [SQUASH]


def test_a_threshold_lets_confident_ones_in_as_the_agent_once(store, inbox):
    configure("catch", auto_accept=0.9)
    inbox.offer([catch(confidence=0.95), catch("Never push to main.")])
    assert texts(inbox) == ["Never push to main."]
    changes = store.history.unseen()
    assert {(change.actor, change.session) for change in changes} == {("agent", "s1")}
    store.revert(*(change.id for change in changes))
    inbox.offer([catch(confidence=1)])
    assert SQUASH in texts(inbox)


def test_secrets_are_masked(store, inbox):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    [offered] = inbox.offer([catch(f"Deploy with {token}", why=token)])
    assert token not in str(offered) + store.read(inbox.accept(offered.id).paths[0])


def test_forgetting_the_entry_erases_the_candidate(store, inbox):
    said = catch("Quetzal keeps the vault combination.")
    [offered] = inbox.offer([said])
    store.rename(inbox.accept(offered.id).paths[0], "vault")
    store.forget("vault")
    assert not inbox.offer([said])
    assert not [file for file in store.home.iterdir() if b"uetzal" in file.read_bytes()]


def test_a_sweep_accepts_and_undoes(store, inbox):
    inbox.offer([catch(), catch("Always squash commits when merging branch hotfixes by hand")])
    inbox.offer([catch("Never push to main."), catch("Write release notes in German.")])
    waiting = texts(inbox)
    sweep = Sweep.open(store, run_checks(store))
    cards = [card for card in sweep.cards if card.rule == "candidate"]
    assert len(cards) == len(sweep.apply_fixes(sweep.of_kind(cards[0])).done) == len(waiting)
    assert not texts(inbox)
    sweep.undo_all()
    assert texts(inbox) == waiting


def test_candidates_are_compared_with_memory_only_when_either_changed(store, inbox):
    [offered] = inbox.offer([catch()])
    inbox.close_known()
    with mock.patch("memtend.inbox.inbox.is_known") as is_known:
        inbox.close_known()
    is_known.assert_not_called()
    inbox.reject(offered.id)
    store.add(type="feedback", name="squash", description=SQUASH, body=SQUASH)
    inbox.close_known()
    inbox.reopen(offered.id)
    inbox.close_known()
    assert inbox.get(offered.id).state == "known"
