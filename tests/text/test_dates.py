from datetime import date

import pytest

from memtend.text.dates import periods_in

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
