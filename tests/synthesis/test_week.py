import time
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.base.clock import HOUR, WEEK
from memtend.base.errors import MemtendError
from memtend.synthesis.week import Week
from tests.platforms import needs_tzset


@pytest.mark.parametrize("text", ["2026-W01", " 2026w1 ", "2025-12-29", "2026-01-04"])
def test_a_week_is_read_from_its_label_or_any_of_its_days(text):
    assert Week.parse(text).label == "2026-W01"


@pytest.mark.parametrize("text", ["", "2025-W53", "2026-W00", "0001-W01", "9999-W52", "soon"])
def test_anything_else_is_refused(text):
    with pytest.raises(MemtendError, match="is not a week"):
        Week.parse(text)


def test_last_is_the_week_before_this():
    assert Week.parse("last") == Week.parse("this").previous


@given(st.integers(10**8, 4 * 10**9))
def test_weeks_cover_time_without_gap_or_overlap(moment):
    week = Week.of(moment)
    assert week.holds(moment)
    assert week.previous.end == week.start
    assert Week.parse(week.label) == week > week.previous


@needs_tzset
def test_a_week_runs_from_midnight_to_midnight_when_the_clocks_change(monkeypatch):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    week = Week(2026, 13)
    assert week.end - week.start == WEEK - HOUR
    assert datetime.fromtimestamp(week.end) == datetime(2026, 3, 30)
