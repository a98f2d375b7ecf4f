import pytest

from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry, FileState
from memtend.folder.header_edit import set_field
from memtend.folder.parser import parse_entry
from memtend.folder.status import says_superseded
from tests.support import entry_text


def parsed(content, path="note.md"):
    return parse_entry(FileState(path, content.encode() if isinstance(content, str) else content))


def test_fields_come_from_the_header():
    text = (
        "---\nname: db\ndescription: |\n  two\n  lines\ntype: Feedback\n"
        "metadata:\n  tier: 0\n  status: on-hold\n  superseded_by: [[new-db]]\n---\nBody"
    )
    entry = Entry("note.md", "db", "two lines", "feedback", "ON HOLD", 0, "new-db")
    assert parsed(text) == (entry, "Body")


def test_odd_values_are_kept_or_passed_over():
    entry = parsed("---\ntype: Decision\ntier: high\nsuperseded_by: []\n---\n").entry
    assert entry == Entry("note.md", "note", type="Decision")


@pytest.mark.parametrize(
    ("text", "name", "description"),
    [
        (
            "# The **API**\n\nIt is [slow](a.md), e.g. at\nnoon. More.",
            "The API",
            "It is slow, e.g. at noon.",
        ),
        ("\ufeffTitle\r\n=====\r\n\r\n- one\r\n- two\r\n", "Title", "one"),
        ("<!-- # no -->\n```sh\n# no\n```\n---\n先测试。再发布。", "note", "先测试。"),
        ("# Notes on C#\n", "Notes on C#", ""),
        ("x" * 5000, "note", "x" * 199 + "…"),
        ("", "note", ""),
    ],
    ids=range(6),
)
def test_a_file_with_no_header_is_named_from_its_text(text, name, description):
    assert parsed(text).entry == Entry("note.md", name, description)


@pytest.mark.parametrize(
    ("description", "body", "status"),
    [
        ("Importer rewrite — COMPLETE", "", "COMPLETE"),
        ("Importer COMPLETED 2026-03-01, see notes", "", "COMPLETE"),
        ("HIGH PRIORITY: fix login", "", "HIGH PRIORITY"),
        ("Billing (on hold)", "", "ON HOLD"),
        ("Billing is ON HOLD until March", "", "ON HOLD"),
        ("Plan", "# Platform 🎯 STRATEGIC\n", "STRATEGIC"),
        ("Plan", "- **Status:** ✅ Complete (May)\n", "COMPLETE"),
        ("Plan", "## Status\r\n\r\nOn hold\r\n", "ON HOLD"),
        ("Plan", "Intro\n\n**HIGH PRIORITY**\n", "HIGH PRIORITY"),
        ("Needs the COMPLETE result set", "", ""),
        ("A complete, strategic plan of high priority", "", ""),
        ("INCOMPLETE; NOT COMPLETE; 80% COMPLETE", "", ""),
        ("Phase 1 COMPLETE, phase 2 open", "", ""),
        ("Jobs end as `COMPLETE` or TASK_COMPLETE", "", ""),
        ("Plan", "Status: not complete\n", ""),
        ("Plan", "Status: complete rewrite needed\n", ""),
        ("Plan", "```\nstatus: complete\n```\n", ""),
        ("Plan", "The old importer is COMPLETE.\n", ""),
        ("Plan", "States:\n- COMPLETE\n- ON HOLD\n", ""),
    ],
)
def test_status_markers(description, body, status):
    assert parsed(entry_text("n", description, body=body)).entry.status == status


def test_a_declared_status_outranks_markers():
    assert parsed("---\nname: Billing ON HOLD\nstatus: active\n---\n").entry.status == ""


def test_a_rule_about_a_status_does_not_have_it():
    assert parsed(entry_text("n", "Test before saying COMPLETE", "feedback")).entry.status == ""


@pytest.mark.parametrize(
    ("encoding", "cause"), [("cp1252", "Line 8 is not UTF-8"), ("utf-16", "UTF-16")]
)
def test_another_encoding_is_named_and_the_rest_is_read(encoding, cause):
    entry, body = parsed(entry_text("menu", "Lunch", body="café opens\n").encode(encoding))
    assert cause in entry.problem
    assert (entry.name, entry.type, body) == ("menu", "project", "\ncaf\ufffd opens\n")


def test_lone_carriage_returns_are_named_and_the_header_is_read():
    entry = parsed(entry_text("menu", "Lunch").replace("\n", "\r")).entry
    assert entry.name == "menu"
    assert "CR alone" in entry.problem


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("line", range(1, 6))
def test_one_lone_carriage_return_in_a_header_is_named_and_swallows_no_field(newline, line):
    lines = ["---", "name: menu", "description: Lunch", "type: user", "---", "Soup."]
    text = "".join(each + ("\r" if n == line else newline) for n, each in enumerate(lines, 1))
    entry = parsed(text).entry
    assert (entry.name, entry.description, entry.type) == ("menu", "Lunch", "user")
    assert f"Line {line} of the header holds a CR" in entry.problem
    with pytest.raises(MemtendError, match="holds a CR"):
        set_field(text, "name", "other")


def test_a_lone_carriage_return_below_the_header_is_text():
    entry, body = parsed("---\nname: menu\n---\n10%\r100%\n")
    assert (entry.problem, body) == ("", "10%\r100%\n")


def test_an_unread_file_keeps_its_problem():
    entry, body = parse_entry(FileState(".archive/big~2.markdown", None, problem="Too large."))
    assert (entry.name, entry.problem, body) == ("big", "Too large.", "")


@pytest.mark.parametrize(
    "label",
    [
        "Log in JSON; follow ADR-12, not ADR-3 (superseded)",
        "Deploy with the script instead of the wiki page (superseded)",
        "Ports are listed in ports.md (superseded)",
        "Never trust the old runbook (superseded)",
        "Sign with Ed25519. The RSA guide: SUPERSEDED",
        "Current schema, replaces draft two — SUPERSEDED",
        "Retry policy (the first draft: SUPERSEDED by this)",
        "Tax rollout; the audit it waited for is COMPLETE",
        "Tax rollout, sequel to invoicing (complete)",
        "Search depends on the importer (on hold)",
        "Schema COMPLETE, backfill still to run",
        "Fix typos after the HIGH PRIORITY: they can wait",
    ],
)
def test_a_marker_on_something_else_is_not_the_entrys(label):
    assert not says_superseded(label)
    for text in (entry_text("n", label), entry_text("n", "d", body=label), f"# {label}\n"):
        assert parsed(text).entry.status == ""


@pytest.mark.parametrize(
    "label",
    [
        "SUPERSEDED: follow ADR-3, not ADR-2",
        "[superseded] Log in XML",
        "ADR-3 (superseded)",
        "Log in XML (superseded)",
        "Logs, traces and the metrics — SUPERSEDED by logging.md",
        "Superseded by ADR-12",
    ],
)
def test_a_marker_on_the_entry_itself_counts(label):
    assert says_superseded(label)
    for text in (entry_text("n", label), entry_text("n", "d", body=label), f"# {label}\n"):
        assert parsed(text).entry.superseded


@pytest.mark.parametrize(
    "body",
    [
        "## HIGH PRIORITY\n- disks\n\n## LOW PRIORITY\n- fonts\n",
        "# Alerts\n\n## HIGH PRIORITY\n- disks\n",
        "# HIGH PRIORITY\n- disks\n\n# Later\n- fonts\n",
        "**HIGH PRIORITY**\n- disks\n\n**LOW PRIORITY**\n- fonts\n",
        "## Schema — COMPLETE\n\n## Backfill\n",
        "## SUPERSEDED\n- the first draft\n",
        "# Designs\n\n## First draft\nStatus: superseded\n",
    ],
)
def test_a_sections_status_is_not_the_entrys(body):
    assert parsed(body).entry.status == ""
    assert parsed(entry_text("n", "Alerts", "reference", body)).entry.status == ""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "top",
    [
        "Status: HIGH PRIORITY\n",
        "# Tills\n\n**Status:** active\n**Owner**: payments\n\n",
        "- Date: 2026-01-05\n- Last updated: 2026-02-01\n\n",
        "_Last updated 3 May 2026_\n\n",
        "> **Priority:** high\n\n",
        "[![build](b.svg)](ci)\n\n* * *\n",
        "**HIGH PRIORITY**\n",
        "## Status\n\nOn hold\n\n## Goal\n",
        "2026-01-05\n\n",
        "Status: ON HOLD. ",
    ],
)
def test_a_label_line_is_not_the_description(top, newline):
    text = f"{top}Tills move to the new card reader. More.\n".replace("\n", newline)
    assert parsed(text).entry.description == "Tills move to the new card reader."


@pytest.mark.parametrize("line", ["Goal: one till", "Status codes are logged", "Updated tills hum"])
def test_a_line_that_says_something_is_the_description(line):
    assert parsed(f"{line}\n\nMore.").entry.description == line
