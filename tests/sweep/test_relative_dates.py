from datetime import date, timedelta

import pytest

from memtend.base.clock import DAY
from memtend.sweep.runner import run_checks
from memtend.text.dates import relative_dates
from tests.agent.support import age
from tests.support import entry_text, write_files

THURSDAY = date(2026, 1, 29)


def expired(store):
    return [each for each in run_checks(store).findings if each.rule == "expired"]


@pytest.mark.parametrize(
    ("phrase", "day"),
    [
        ("Tomorrow", "01-30"),
        ("tonight", "01-29"),
        ("the day after tomorrow", "01-31"),
        ("yesterday", "01-28"),
        ("this Friday", "01-30"),
        ("this coming Monday", "02-02"),
        ("next Friday", "02-06"),
        ("last Thursday", "01-22"),
        ("this weekend", "02-01"),
        ("next week", "02-08"),
        ("next month", "02-28"),
        ("2 weeks from now", "02-12"),
    ],
)
def test_the_latest_day_that_a_phrase_can_mean(phrase, day):
    [found] = relative_dates(f"Ana's audit: {phrase}, in the team's room.")
    assert found.last_day(THURSDAY) == date.fromisoformat(f"2026-{day}")


@pytest.mark.parametrize(
    "text",
    [
        "The parser takes \"tomorrow\" and 'next Friday'.",
        "Run `at tomorrow`.",
        "```\nsleep until tomorrow\n```",
        "> See you tomorrow",
        "The audit is tomorrow (2026-01-30).",
        "The audit is next Friday, 6 February.",
        "Never put off a migration until tomorrow.",
        "A hack today is an outage tomorrow.",
        "Nobody can do today what they could not do yesterday.",
        "Write for tomorrow's reader.",
        "Invoices go out the next month.",
        "Vague words, e.g. next week, are refused.",
        "The theme is tomorrow-night, in themes/tomorrow.",
    ],
)
def test_quotations_code_sayings_and_dated_sentences_have_none(text):
    assert not list(relative_dates(text))


def test_check_counts_from_the_day_of_writing_despite_later_edits(store):
    text = entry_text("audit", "Audit", body="The auditors come tomorrow.\n")
    write_files(store.root, {"audit.md": text})
    assert not expired(store)
    text = text.replace("auditors", "inspectors")
    age(write_files(store.root, {"audit.md": text}) / "audit.md", 9 * DAY)
    store.catch_up()
    write_files(store.root, {"audit.md": text + "\nBring the ledgers.\n"})
    [finding] = expired(store)
    assert f"{date.today() - timedelta(8)}, which has passed" in finding.message
    assert (finding.severity, finding.fix) == ("warning", None)


@pytest.mark.parametrize(
    ("path", "words"),
    [("a.md", "next month"), ("a.md", "as of yesterday"), ("2026-01-29.md", "tomorrow")],
)
def test_what_lies_ahead_or_is_a_record_has_not_expired(store, path, words):
    write_files(store.root, {path: entry_text("a", f"The audit is on, {words}")})
    age(store.root / path, 9 * DAY)
    assert not expired(store)
