import random
from datetime import date, timedelta

import pytest

from memtend.text.dates import day_in, end_dates, periods_in, relative_dates

TODAY = date(2026, 3, 10)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("what broke on 8 May, 2025?", "2025-05-08", "2025-05-08"),
        ("on the 3rd of Feb 2026", "2026-02-03", "2026-02-03"),
        ("October 13th, 2025", "2025-10-13", "2025-10-13"),
        ("the outage in December 2025", "2025-12-01", "2025-12-31"),
        ("since 2026-02-14", "2026-02-14", "2026-02-14"),
        ("the 2024-02 release", "2024-02-01", "2024-02-29"),
        ("back in 2025", "2025-01-01", "2025-12-31"),
        ("what did we do yesterday", "2026-03-09", "2026-03-09"),
    ],
)
def test_reads_a_date(text, first, last):
    [period] = periods_in(text, TODAY)
    assert tuple(map(str, period)) == (first, last)


def test_a_date_without_a_year_is_any_recent_one():
    assert {date(2025, 6, 1), date(2024, 6, 1)} < {p.first for p in periods_in("in June", TODAY)}


@pytest.mark.parametrize("text", ["it may fail", "port 2024", "31 June 2025", "2 decimals"])
def test_finds_no_date(text):
    assert periods_in(text, TODAY) == []


@pytest.mark.parametrize(
    ("phrase", "last"),
    [
        ("tomorrow", "2026-12-17"),
        ("this Monday", "2026-12-21"),
        ("next Friday", "2026-12-25"),
        ("last Friday", "2026-12-11"),
        ("2 weeks from now", "2026-12-30"),
        ("this weekend", "2026-12-20"),
        ("next week", "2026-12-27"),
        ("next month", "2027-01-31"),
    ],
)
def test_dates_count_from_when_they_were_said(phrase, last):
    [found] = relative_dates(f"The release is {phrase}.")
    assert str(found.last_day(date(2026, 12, 16))) == last


@pytest.mark.parametrize(
    "form",
    [
        *("{0:%Y-%m-%d}", "{0:%Y/%m/%d}", "{0.day} {0:%B %Y}", "{0.day}th of {0:%B, %Y}"),
        *("{0:%b}. {0.day}, {0:%Y}", "{0:%B} {0.day}th {0:%Y}"),
    ],
)
def test_every_reader_takes_a_written_date_for_the_same_day(form):
    rng = random.Random(2)
    for _ in range(100):
        day = TODAY + timedelta(rng.randrange(3000))
        text = f"The lease expires on {form.format(day)}. Renew it."
        assert periods_in(text, TODAY) == [(day, day)]
        assert [end.day for end in end_dates(text)] == [day]
        assert not list(relative_dates(f"It opens tomorrow, {form.format(day)}."))


@pytest.mark.parametrize(
    "text",
    ["It was due 2026-01-05.", "Due 2026-02-30.", "Due in 2026.", "Due: marketing 3, 2026"],
)
def test_a_record_of_the_past_or_half_a_date_is_no_end_date(text):
    assert not list(end_dates(text))


def test_a_day_in_figures_is_found_in_a_file_name():
    assert day_in("log_20260302.md") == day_in("2026_03_02-notes.md") == "2026-03-02"
    assert day_in("build-120260302.md") == day_in("2026-13-01") == ""


def test_no_jumble_of_date_words_trips_a_reader():
    rng = random.Random(3)
    words = "by due in the next this last of 0 3 31st 99th 2026 2026-02 may Sept. frıday Friday"
    words += " week month days from now tomorrow ſep ٣ , -"
    for _ in range(2000):
        text = " ".join(rng.choices(words.split(), k=6))
        assert all(first <= last for first, last in periods_in(text, TODAY))
        assert all(end.day.year == 2026 for end in end_dates(text))
        assert all(each.last_day(TODAY) >= TODAY - timedelta(7) for each in relative_dates(text))
