import json
import os

import pytest

from memtend.base.errors import ConflictError, MemtendError
from memtend.inbox.edits import proposed_texts
from memtend.inbox.inbox import Inbox
from memtend.inbox.proposals import Catch
from memtend.machine.model import ModelError
from memtend.sweep.runner import run_checks
from memtend.sweep.sweep import Sweep
from memtend.sweep.verify.answer import take_answer
from memtend.sweep.verify.run import printed_question
from tests.platforms import WINDOWS
from tests.support import entry_text, write_files
from tests.sweep.verify.conftest import (
    CLASH,
    EDIT,
    FILES,
    HOLDS,
    SOURCE,
    STALE,
    answer,
    configure,
)

KEY = "ghp_" + "q7Lm2Xv9Tb4Nc8Rd1Fh6Jk3Pw5Zs0YaUeGi4"
FRIDAY = STALE | {"edits": [{"path": "ship.md", "old": "Friday", "new": "holiday"}]}


def on_disk(store):
    files = (file for file in store.root.rglob("*") if file.is_file())
    return {file.relative_to(store.root).as_posix(): file.read_bytes().decode() for file in files}


def waiting(store):
    return [each.id for each in Inbox(store).edits()]


def test_nothing_is_written_until_it_is_accepted_and_undo_reopens_it(shop):
    configure(catch={"auto_accept": 0.01})
    stale, holds = answer(shop, STALE, HOLDS)
    assert on_disk(shop) == FILES
    assert (holds.proposal, list(shop.history.decisions.confirmed())) == (None, ["mail.md"])
    Inbox(shop).accept(stale.proposal)
    assert on_disk(shop) == FILES | {"ship.md": FILES["ship.md"].replace("make ship", "bin/ship")}
    assert not waiting(shop)
    shop.undo()
    assert (on_disk(shop), waiting(shop)) == (FILES, [stale.proposal])
    shop.redo()
    assert not waiting(shop)


def test_a_revert_reopens_it_too(shop):
    [stale] = answer(shop, STALE)
    Inbox(shop).accept(stale.proposal)
    shop.revert(shop.log("ship.md")[0].id)
    assert waiting(shop) == [stale.proposal]


def test_two_proposals_on_one_entry_can_both_be_accepted(shop):
    for each in answer(shop, STALE, FRIDAY):
        Inbox(shop).accept(each.proposal)
    assert "`bin/ship`. Tag the commit first.\nNever ship on a holiday." in shop.read("ship.md")


def test_a_proposal_whose_entry_changed_is_not_applied(shop):
    [stale] = answer(shop, STALE)
    write_files(shop.root, {"ship.md": FILES["ship.md"] + "Tell support.\n"})
    with pytest.raises(ConflictError, match=r"ship\.md has changed"):
        Inbox(shop).accept(stale.proposal)
    assert "make ship" in shop.read("ship.md")
    assert not waiting(shop)


def test_an_answer_about_an_entry_that_changed_since_the_question_is_dropped(shop):
    printed_question(shop)
    write_files(shop.root, {name: FILES[name] + "More.\n" for name in ("ship.md", "mail.md")})
    assert all("has changed" in each.dropped for each in answer(shop, STALE, HOLDS))
    assert not waiting(shop)
    assert not shop.history.decisions.confirmed()


def test_a_rejected_proposal_does_not_return_in_other_words_but_another_may_come(shop):
    [stale] = answer(shop, STALE)
    assert answer(shop, STALE)[0].proposal == stale.proposal
    Inbox(shop).reject(stale.proposal)
    reworded = STALE | {"why": "Else.", "edits": [EDIT | {"old": "`make ship`", "new": "a script"}]}
    same, alike, other = answer(shop, STALE, reworded, FRIDAY)
    assert (same.rejected, alike.rejected, waiting(shop)) == (True, True, [other.proposal])


@pytest.mark.parametrize(
    "flaw",
    [
        {"path": "../shop/docs/release.md"},
        {"path": "nowhere.md"},
        {"path": "ship\0.md"},
        {"path": "ship\ud800.md"},
        {"verdict": "dubious"},
        {"evidence": "trust me"},
        {"evidence": [SOURCE | {"quote": "Run make"}]},
        {"evidence": [SOURCE | {"quote": " "}]},
        {"evidence": [SOURCE | {"file": "docs"}]},
        {"evidence": [SOURCE | {"file": "x" * 5000}]},
        {"evidence": [{"file": "../private.txt", "quote": "hush"}]},
        {"evidence": [{"file": "link.txt", "quote": "hush"}]},
        {"evidence": [{"file": "linked.md", "quote": "hush"}]},
        {"evidence": [{"file": "pipe", "quote": "hush"}]},
        {"edits": [EDIT | {"old": "ship"}]},
        {"edits": [EDIT | {"old": "make love"}]},
        {"edits": [EDIT | {"new": "make ship"}]},
        {"edits": [EDIT | {"new": "\ud800"}]},
        {"edits": [EDIT | {"new": KEY}]},
        {"edits": [EDIT | {"archive": True}]},
        {"edits": [{"path": "ship.md", "old": "---\nname", "new": "name"}]},
        {"edits": [{"path": "docs/release.md", "old": "Run", "new": "Skip"}]},
        {"edits": [{"path": "MEMORY.md", "archive": True}]},
        {"edits": [{"path": "../out.md", "create": "Text."}]},
        {"edits": [{"path": ".git/hooks/x.md", "create": "Text."}]},
        {"edits": [{"path": "run.sh", "create": "Text."}]},
        {"edits": [{"path": "away/out.md", "create": "Text."}]},
        {"edits": [{"path": "mail.md", "create": "Text."}]},
    ],
    ids=lambda flaw: ascii(flaw)[:60],
)
def test_an_unsound_verdict_is_dropped_and_the_others_stand(shop, tmp_path, flaw):
    (private := tmp_path / "private.txt").write_text("hush")
    (shop.project / "link.txt").symlink_to(private)
    (shop.root / "linked.md").symlink_to(private)
    (shop.root / "away").symlink_to(shop.project)
    if not WINDOWS:
        os.mkfifo(shop.project / "pipe")
    unsound, sound = answer(shop, STALE | flaw, HOLDS)
    assert (bool(unsound.dropped), unsound.proposal, waiting(shop)) == (True, None, [])
    assert sound.confirmed


@pytest.mark.parametrize("wrapping", ["Here {it} is:\n```json\n%s\n```\nBye {}", "\ufeff%s\r\n"])
def test_an_answer_in_prose_or_a_fence_is_read(shop, wrapping):
    [outcome] = take_answer(shop, wrapping % json.dumps({"verdicts": [STALE]}, indent=1))
    assert outcome.proposal


@pytest.mark.parametrize(
    "text",
    ["", "Usage limit reached", '{"verdicts": 3}', '{"verdicts": [1]}', '{"a":' * 50_000],
    ids=lambda text: text[:20],
)
def test_a_malformed_answer_is_an_error(shop, text):
    with pytest.raises(ModelError, match="wrong shape"):
        take_answer(shop, text)


@pytest.mark.parametrize(("end", "last"), [("\r\n", "\n"), ("\r", "\r")])
def test_files_with_crlf_and_a_bom_are_quoted_and_spliced_as_they_are(shop, end, last):
    saved = "\ufeff" + FILES["ship.md"].replace("\n", end) + f"Odd one.{last}"
    (shop.root / "ship.md").write_bytes(saved.encode())
    (shop.project / "docs/release.md").write_bytes(b"\xef\xbb\xbfOne\r\nTwo\r\n")
    edit = {"path": "ship.md", "old": "first.\nNever", "new": "last.\nDo not"}
    [outcome] = answer(
        shop, STALE | {"evidence": [SOURCE | {"quote": "One\nTwo"}], "edits": [edit]}
    )
    Inbox(shop).accept(outcome.proposal)
    assert on_disk(shop)["ship.md"] == saved.replace(f"first.{end}Never", f"last.{end}Do not")


@pytest.mark.parametrize("is_masked", [True, False])
def test_a_secret_is_not_sent_or_stored_and_survives_an_edit_around_it(shop, is_masked):
    write_files(shop.root, {"bot.md": entry_text("bot", "The bot", body=f"Use {KEY} at noon.\n")})
    [question] = printed_question(shop).questions
    assert KEY not in question.text
    shown = question.text.partition("\nUse [")[2].partition("]")[0].join("[]") if is_masked else KEY
    quote = {"file": "bot.md", "quote": f"Use {shown} at noon"}
    edit = {"path": "bot.md", "old": quote["quote"], "new": f"Use {shown} at dusk"}
    [outcome] = answer(shop, STALE | {"path": "bot.md", "evidence": [quote], "edits": [edit]})
    assert KEY not in repr(Inbox(shop).edits())
    Inbox(shop).accept(outcome.proposal)
    assert f"Use {KEY} at dusk." in shop.read("bot.md")


def test_a_file_mention_is_defused_in_the_question_and_restored_from_the_answer(shop):
    write_files(shop.root, {"see.md": entry_text("see", "pointers", body="Read @~/notes first.\n")})
    [question] = printed_question(shop).questions
    [line] = [line for line in question.text.splitlines() if "~/notes" in line]
    assert "@" not in line
    edit = {"path": "see.md", "old": line, "new": line.replace("first", "last")}
    [outcome] = answer(shop, STALE | {"path": "see.md", "edits": [edit]})
    Inbox(shop).accept(outcome.proposal)
    assert "Read @~/notes last." in shop.read("see.md")


def test_index_lines_follow_and_all_is_one_step(shop):
    edits = [
        {"path": "ship.md", "old": "how a release goes out", "new": "releases"},
        {"path": "mail.md", "archive": True},
        {"path": "tags.md", "create": entry_text("tags", "naming tags", body="Use dates.\n")},
    ]
    [outcome] = answer(shop, STALE | {"edits": edits})
    Inbox(shop).accept(outcome.proposal)
    index = shop.read("MEMORY.md")
    assert ("— releases" in index, "(tags.md)" in index, "mail" in index) == (True, True, False)
    assert Inbox(shop).edit(outcome.proposal).state == "accepted"
    shop.undo()
    assert (on_disk(shop), waiting(shop)) == (FILES, [outcome.proposal])


def test_it_can_be_accepted_in_the_persons_words(shop):
    [stale] = answer(shop, STALE)
    Inbox(shop).accept(stale.proposal, text="just ship")
    assert "`just ship`" in shop.read("ship.md")
    shop.undo()
    text = proposed_texts(shop, stale.proposal)["ship.md"] + "Then rest.\n"
    Inbox(shop).accept_edited(stale.proposal, {"ship.md": text})
    assert "bin/ship" in text
    assert (shop.read("ship.md"), waiting(shop)) == (text, [])


@pytest.mark.parametrize(
    ("side", "path", "gone"),
    [(0, "mail.md", " Ship on Fridays."), (1, "ship.md", "Never ship on a Friday.\n")],
)
def test_with_no_edit_the_person_says_which_side_is_right(shop, side, path, gone):
    [clash] = answer(shop, CLASH)
    with pytest.raises(MemtendError, match="which side"):
        Inbox(shop).accept(clash.proposal)
    Inbox(shop).choose(clash.proposal, side)
    assert (on_disk(shop), waiting(shop)) == (FILES | {path: FILES[path].replace(gone, "")}, [])


def test_choosing_memory_over_a_file_of_the_project_confirms_it(shop):
    answer(shop, CLASH | {"evidence": [CLASH["evidence"][0], SOURCE]})
    [card] = Inbox(shop).edits()
    assert Inbox(shop).choose(card.id, 0) is None
    assert (waiting(shop), list(shop.history.decisions.confirmed())) == ([], ["ship.md"])


def test_a_confirmation_lasts_while_the_text_does_and_a_problem_prevents_it(shop):
    answer(shop, HOLDS, HOLDS | {"path": "ship.md"}, STALE)
    assert list(shop.history.decisions.confirmed()) == ["mail.md"]
    shop.save("mail.md", FILES["mail.md"] + "More.\n")
    assert not shop.history.decisions.confirmed()


def test_catches_and_edits_never_share_an_id(shop):
    [first] = answer(shop, STALE)
    [caught] = Inbox(shop).offer([Catch("decision", "Prices are in cents.", 0.9, 0, "", "", "")])
    [second] = answer(shop, FRIDAY)
    assert [first.proposal, caught.id, second.proposal] == [1, 2, 3]


def test_a_proposal_follows_a_move_and_forget_erases_it(shop):
    [clash, _] = answer(shop, CLASH, HOLDS)
    (shop.root / "mail.md").rename(shop.root / "post.md")
    assert Inbox(shop).edit(clash.proposal).evidence[1].file == "post.md"
    shop.forget("post.md")
    assert not Inbox(shop).edits(everything=True)
    stored = b"".join(file.read_bytes() for file in shop.home.glob("history.db*"))
    assert b"Fridays" not in stored
    assert b"post.md" not in stored


def test_proposals_are_cards_of_the_sweep(shop):
    ids = [each.proposal for each in answer(shop, STALE, FRIDAY, CLASH | {"path": "mail.md"})]
    report = run_checks(shop)
    report.findings[:] = [each for each in report.findings if each.rule == "proposal"]
    sweep = Sweep.open(shop, report)
    assert not sweep.open_card().allows("fix")
    sweep.choose(sweep.open_card().shown, 0)
    sweep.decide(sweep.open_card(), "fix")
    sweep.decide(sweep.open_card(), "reject")
    assert (sweep.card, waiting(shop)) == (None, [])
    assert "bin/ship" in shop.read("ship.md")
    sweep.undo_all()
    assert (on_disk(shop), waiting(shop)) == (FILES, ids)
