"""Instruction files in the question, and proposals that correct one."""

import pytest

from memtend.folder.discovery import claude_config_dir, managed_folder
from memtend.inbox.edits import proposed_texts
from memtend.inbox.inbox import Inbox
from memtend.sweep.verify.run import printed_question
from tests.support import write_files
from tests.sweep.verify.conftest import CLASH, answer

RULES = "Use tabs.\r\nFriday is release day.\r\n<!-- x:start -->\r\nMade.\r\n<!-- x:end -->\r\n"
EDIT = {"path": "CLAUDE.md", "old": "Friday is", "new": "Monday is"}
QUOTES = [CLASH["evidence"][0], {"file": "CLAUDE.md", "quote": "Friday is release day"}]
WRONG = CLASH | {"evidence": QUOTES, "edits": [EDIT]}


@pytest.fixture
def main(shop):
    (shop.project / "CLAUDE.md").write_bytes(RULES.encode())
    return shop.project / "CLAUDE.md"


@pytest.mark.parametrize("subject", ["ship.md", "CLAUDE.md"])
@pytest.mark.parametrize("is_absolute", [False, True])
def test_an_edit_waits_and_is_one_step(shop, main, subject, is_absolute):
    edit = EDIT | {"path": str(main)} if is_absolute else EDIT
    [outcome] = answer(shop, WRONG | {"path": subject, "edits": [edit]})
    assert main.read_bytes() == RULES.encode()
    Inbox(shop).accept(outcome.proposal)
    assert main.read_bytes() == RULES.replace("Friday", "Monday").encode()
    shop.undo()
    assert main.read_bytes() == RULES.encode()
    assert list(proposed_texts(shop, outcome.proposal)) == [main.as_posix()]
    Inbox(shop).accept_edited(outcome.proposal, {main.as_posix(): "Mine.\n"})
    assert main.read_text() == "Mine.\n"


def test_the_users_own_file_can_be_quoted_and_corrected(shop):
    own = write_files(claude_config_dir(), {"CLAUDE.md": "Friday is release day.\n"}) / "CLAUDE.md"
    quotes = [QUOTES[0], QUOTES[1] | {"file": str(own)}]
    [outcome] = answer(shop, CLASH | {"evidence": quotes, "edits": [EDIT | {"path": str(own)}]})
    Inbox(shop).accept(outcome.proposal)
    assert own.read_text() == "Monday is release day.\n"


def test_choosing_memorys_side_takes_the_sentence_out_of_the_file(shop, main):
    [outcome] = answer(shop, WRONG | {"edits": []})
    Inbox(shop).choose(outcome.proposal, 0)
    assert main.read_bytes() == RULES.replace("Friday is release day.\r\n", "").encode()


def test_any_other_edit_outside_makes_no_proposal(shop, main):
    managed = write_files(managed_folder(), {"CLAUDE.md": "Friday is it.\n"}) / "CLAUDE.md"
    write_files(shop.project, {"notes.md": "Friday is it.\n"})
    edits = [
        EDIT | {"path": str(managed)},
        EDIT | {"path": "notes.md"},
        EDIT | {"path": str(shop.project / "notes.md")},
        EDIT | {"new": "@docs/release.md is"},
        EDIT | {"new": "Mon\u200b\u200bday is"},
        EDIT | {"old": "Made."},
        {"path": "CLAUDE.md", "archive": True},
        {"path": "CLAUDE.md", "create": "New."},
        {"path": str(shop.project / "CLAUDE.local.md"), "create": "New."},
    ]
    outcomes = answer(shop, *(WRONG | {"edits": [edit]} for edit in edits))
    assert [each for each in outcomes if not each.dropped] == []


def test_the_question_has_the_closest_parts_of_a_long_file_and_no_other_import(shop, main):
    filler = "".join(f"## Part {n}\n{'Lorem ipsum dolor. ' * 40}\n" for n in range(100))
    write_files(shop.project, {".env": "COLOUR=teal\n"})
    main.write_text(f"@.env\n{filler}## Days\nShip on a Friday, after the tag.\n")
    offer = printed_question(shop, room=12_000)
    [question] = offer.questions
    assert len(question.text) <= 12_000
    assert "## CLAUDE.md (instruction file)" in question.text
    assert "Ship on a Friday, after the tag." in question.text
    assert "teal" not in printed_question(shop).questions[0].text
    assert "3 memory files and 1 instruction file" in offer.description
