import re
from datetime import date

import pytest

from memtend.audit.record import Decision, Note
from memtend.audit.trail import fix, read_record, read_trail, validate
from memtend.sweep.runner import run_checks
from tests.audit.test_writer import TOKEN
from tests.support import REPOSITORY, contents, write_files

DAY = f"audit/{date.today()}"
BY_HAND = """\
# Audit: zebra pricing

**Agent:** price-analyst
**Time:** 14:30

## Cross-Agent Notes
- @writer: use the new table
- For reviewer: check the rounding

## Key decisions
### Charge per seat
**Options considered:**
- Flat fee
- Per use

**Rationale:** it scales

## 1. Actions Taken
1. Compared three
   rivals
2. Drafted a table

## Summary
Priced the zebra plan.

## Files Modified
* `prices.csv`

## Errors
None.
"""


@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: re.sub(r"(?m)^## .*", lambda heading: heading[0].upper(), text),
        lambda text: re.sub(r"(?m)^#", "##", text),
        lambda text: text.replace("# ", "#\xa0").replace("\n", " \n"),
    ],
)
def test_a_hand_written_record_is_read(store, saved):
    write_files(store.root, {f"{DAY}/price-analyst-zebra.md": saved(BY_HAND)})
    [record] = read_trail(store).records
    assert (record.agent, record.activity) == ("price-analyst", "zebra")
    assert record.summary == "Priced the zebra plan."
    assert record.actions == ("Compared three rivals", "Drafted a table")
    assert record.decisions == (Decision("Charge per seat", ("Flat fee", "Per use"), "it scales"),)
    assert record.notes[0] == Note("writer", "use the new table")
    assert record.notes[1] == Note("reviewer", "check the rounding")
    assert (record.files, record.errors) == (("prices.csv",), ())


def test_tables_are_read_as_lists(store):
    text = """\
## Decisions
| # | Decision | Options considered | Rationale |
|---|:---------|--------------------|-----------|
| 1 | **Charge per seat** | Flat fee | it scales |
| 2 | Split on a \\| b | | rare in names |

## Data
| Metric | Value |
| --- | --- |
| Rivals | 3 |

| a line that only starts with a bar
"""
    write_files(store.root, {f"{DAY}/analyst-zebra.md": text.replace("\n", "\r\n")})
    [record] = read_trail(store).records
    assert record.decisions == (
        Decision("Charge per seat", ("Flat fee",), "it scales"),
        Decision("Split on a | b", (), "rare in names"),
    )
    assert record.data == ("Rivals: 3", "| a line that only starts with a bar")


def test_the_example_in_the_manual_is_valid(store):
    manual = (REPOSITORY / "docs/reference/formats.md").read_text(encoding="utf-8")
    example = manual.partition("```markdown\n")[2].partition("```")[0]
    write_files(store.home, {"audit/2026-01-31/main-checkout.md": example})
    [record] = read_trail(store).records
    assert record.automatic
    assert (record.commands, record.notes[0].to) == (("pytest tests/checkout",), "reviewer")
    assert validate(store) == []


def test_records_in_the_folder_are_not_memory(store):
    messages = [finding.message for finding in run_checks(store).findings]
    write_files(store.root, {f"{DAY}/a-zebra.md": BY_HAND})
    before = contents(store.root)
    assert [finding.message for finding in run_checks(store).findings] == messages
    assert not store.search("zebra")
    assert not store.recall("the zebra pricing plan")
    assert contents(store.root) == before
    write_files(store.root, {"audit/checklist.md": "Check the books."})
    assert [e.path for e in store.entries() if "audit" in e.path] == ["audit/checklist.md"]


def test_the_index_may_link_to_a_record(store):
    write_files(store.root, {f"{DAY}/a-zebra.md": BY_HAND})
    with (store.root / "MEMORY.md").open("a", encoding="utf-8", newline="") as index:
        index.write(f"- [Pricing]({DAY}/a-zebra.md) — how it was set\n")
    assert not [each for each in run_checks(store).findings if "zebra" in each.message]


def test_bad_records_are_named_and_make_one_finding(store):
    bad = {
        f"{DAY}/empty.md": "# Title\n",
        f"{DAY}/wide.md": BY_HAND.encode("utf-16"),
        f"{DAY}/huge.md": "x" * 1_100_000,
        "audit/2026-13-45/a.md": BY_HAND,
    }
    write_files(store.root, bad | {f"{DAY}/leak.md": f"Used {TOKEN}"})
    records, problems = read_trail(store)
    assert {reference for reference, _ in problems} == set(bad)
    assert TOKEN not in records[0].summary + read_record(store, "leak")
    [finding] = [each for each in run_checks(store).findings if each.rule == "audit-record"]
    assert "4 records" in finding.message


def test_a_fix_only_adds_a_header(store):
    original = BY_HAND.replace("\n", "\r\n").encode()
    write_files(store.root, {f"{DAY}/a.md": b"\xef\xbb\xbf" + original})
    before = read_trail(store)
    assert [flaw.rule for flaw in validate(store)] == ["header"]
    assert fix(store) == [f"{DAY}/a.md"]
    fixed = (store.root / DAY / "a.md").read_bytes()
    assert fixed.startswith(b"\xef\xbb\xbf---\r\nformat: 1\r\n")
    assert fixed.endswith(original)
    assert (read_trail(store), validate(store), fix(store)) == (before, [], [])
