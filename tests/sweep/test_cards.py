from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.sweep.cards import Decision, OpenCard, card_of, choose_cards
from memtend.sweep.findings import SEVERITIES, Finding


def many(count, rule, severity="warning", other=""):
    return [Finding(rule, severity, f"{n}.md", "", other=other) for n in range(count)]


def test_several_alike_share_a_card_but_pairs_never_do():
    cards, remaining = choose_cards(many(2, "a") + many(3, "b") + many(3, "c", other="x.md"))
    sizes = [(card.rule, len(card.findings)) for card in cards]
    assert sizes == [("a", 1), ("a", 1), ("b", 3), ("c", 1), ("c", 1), ("c", 1)]
    assert remaining == 0


def test_a_noisy_rule_does_not_crowd_out_the_rest():
    cards, remaining = choose_cards(many(100, "noisy", "error", "x.md") + many(1, "rare", "hint"))
    assert (len(cards), cards[-1].rule, remaining) == (25, "rare", 76)


def opened(findings, *outcomes):
    return OpenCard(card_of(findings), outcomes or ("",) * len(findings), tuple(findings))


@pytest.mark.parametrize(
    ("card", "allowed"),
    [
        (opened(many(3, "a")), "keep snooze archive prune retype edit"),
        (opened(many(1, "a"), "kept"), "edit"),
        (opened([Finding("a", "hint", "MEMORY.md", "")]), "keep snooze edit"),
        (
            opened(many(1, "a", other="x.md")),
            "keep snooze archive prune retype keep_left keep_right merge edit split",
        ),
    ],
    ids=["group", "decided", "index", "pair"],
)
def test_what_a_card_allows(card, allowed):
    assert list(filter(card.allows, get_args(Decision))) == allowed.split()


def test_a_decision_is_about_the_undecided_of_a_group_or_the_one_singled_out():
    first, _, third = findings = many(3, "a")
    card = opened(findings, "", "kept", "skipped")
    assert card.targets == card.moved(1).moved(-1).targets == [first, third]
    assert card.moved(2).targets == []
    assert card.moved(2).past_decided().targets == [third]


_KINDS = st.tuples(st.integers(1, 90), st.sampled_from(SEVERITIES), st.sampled_from(["", "x.md"]))


@given(st.lists(_KINDS, max_size=30))
def test_every_finding_is_offered_or_counted_and_errors_lead(kinds):
    findings = [f for n, (count, *rest) in enumerate(kinds) for f in many(count, str(n), *rest)]
    cards, remaining = choose_cards(findings)
    assert len(cards) <= 25
    assert len({f for card in cards for f in card.findings}) + remaining == len(findings)
    ranks = [SEVERITIES.index(card.severity) for card in cards]
    assert ranks == sorted(ranks)
