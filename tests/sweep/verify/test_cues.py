import os

import pytest

from memtend.inbox.inbox import Inbox
from memtend.sweep.verify.cues import MOST_CUED
from memtend.sweep.verify.run import printed_question
from tests.support import entry_text, write_files
from tests.sweep.verify.conftest import FILES, HOLDS, STALE, answer
from tests.sweep.verify.test_answer import KEY, on_disk, waiting

CUES = {"when": ["send a receipt"], "files": ["mail/**"]}
CUED = HOLDS | {"cues": CUES}


def asks_for_cues(store):
    return '"cues"' in printed_question(store, ["ship.md"]).questions[0].text


def test_cues_wait_in_the_inbox_and_leave_the_entry_confirmed_and_as_old(shop):
    os.utime(shop.root / "mail.md", (1e9, 1e9))
    assert asks_for_cues(shop)
    [outcome] = answer(shop, CUED)
    assert outcome.confirmed
    assert (on_disk(shop), waiting(shop)) == (FILES, [outcome.proposal])
    assert not asks_for_cues(shop)
    Inbox(shop).accept(outcome.proposal)
    entry = shop.entry("mail")
    assert (entry.when, entry.files) == (("send a receipt",), ("mail/**",))
    assert (shop.root / "mail.md").stat().st_mtime == 1e9
    assert list(shop.history.decisions.confirmed()) == ["mail.md"]
    assert asks_for_cues(shop)


def test_many_entries_make_one_short_card_and_a_rejected_one_is_not_cued_again(shop):
    files = {f"n{n}.md": entry_text(f"n{n}", "A note") for n in range(MOST_CUED + 2)}
    write_files(shop.root, files)
    verdicts = [CUED | {"path": path} for path in files]
    answer(shop, *verdicts)
    answer(shop, *reversed(verdicts))
    [first] = Inbox(shop).edits()
    assert first.label == f"Add cues to {MOST_CUED} entries"
    Inbox(shop).reject(first.id)
    answer(shop, *verdicts)
    assert [each.paths for each in Inbox(shop).edits()] == [list(files)[MOST_CUED:]]


@pytest.mark.parametrize("cues", ["often", {"when": [1]}, {"commands": ["*"]}, {"when": [KEY]}])
def test_unsound_cues_are_dropped_and_the_verdict_stands(shop, cues):
    holds, dropped = answer(shop, HOLDS | {"cues": cues})
    assert holds.confirmed
    assert dropped.dropped
    assert KEY not in dropped.dropped
    assert not waiting(shop)


def test_written_lists_stand_and_an_entry_in_doubt_gets_none(shop):
    write_files(shop.root, {"mail.md": "\ufeff---\r\nwhen: [mine]\r\n---\r\nPostbird.\r\n"})
    stale, holds = answer(shop, STALE | {"cues": CUES}, CUED)
    Inbox(shop).accept(stale.proposal, holds.proposal)
    assert shop.read("mail.md").endswith(
        "[mine]\r\nmetadata:\r\n  files: [mail/**]\r\n---\r\nPostbird.\r\n"
    )
    assert not shop.entry("ship").when


def test_a_fault_in_the_header_is_not_taken_for_a_repeat_of_the_cues(shop):
    [cued] = answer(shop, CUED)
    edit = {"path": "mail.md", "old": "description: receipts", "new": "description: bills"}
    [stale] = answer(shop, {"path": "mail.md", "verdict": "stale", "edits": [edit]})
    assert waiting(shop) == [cued.proposal, stale.proposal] != [cued.proposal] * 2
