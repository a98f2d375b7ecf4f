import pytest

from memtend.text.tokens import estimate_tokens, rounded


def test_a_character_costs_more_the_further_it_is_from_english():
    costs = [estimate_tokens(letter * 100) for letter in ("", "a", "я", "記")]
    assert costs == pytest.approx([0, 27, 40, 90], abs=1)


def test_bytes_that_were_not_utf8_still_count():
    assert estimate_tokens("\udcff" * 10) > 0


def test_an_estimate_is_shown_no_more_exactly_than_it_is_known():
    shown = [rounded(n) for n in (7, 854, 996, 6_149, 9_960, 1_234_000)]
    assert shown == ["7", "850", "1.0k", "6.1k", "10k", "1,234k"]
