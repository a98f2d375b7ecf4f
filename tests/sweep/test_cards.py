from hypothesis import given
from hypothesis import strategies as st

from memtend.sweep.cards import deal
from memtend.sweep.findings import SEVERITIES, Finding


def many(count, rule, severity="warning", other=""):
    return [Finding(rule, severity, f"{n}.md", "", other=other) for n in range(count)]


def test_several_alike_share_a_card_but_pairs_never_do():
    cards, remaining = deal(many(2, "a") + many(3, "b") + many(3, "c", other="x.md"))
    sizes = [(card.rule, len(card.findings)) for card in cards]
    assert sizes == [("a", 1), ("a", 1), ("b", 3), ("c", 1), ("c", 1), ("c", 1)]
    assert remaining == 0


def test_a_noisy_rule_does_not_crowd_out_the_rest():
    cards, remaining = deal(many(100, "noisy", "error", "x.md") + many(1, "rare", "hint"))
    assert (len(cards), cards[-1].rule, remaining) == (25, "rare", 76)


_KINDS = st.tuples(st.integers(1, 90), st.sampled_from(SEVERITIES), st.sampled_from(["", "x.md"]))


@given(st.lists(_KINDS, max_size=30))
def test_every_finding_is_offered_or_counted_and_errors_lead(kinds):
    findings = [f for n, (count, *rest) in enumerate(kinds) for f in many(count, str(n), *rest)]
    cards, remaining = deal(findings)
    assert len(cards) <= 25
    assert len({f for card in cards for f in card.findings}) + remaining == len(findings)
    ranks = [SEVERITIES.index(card.severity) for card in cards]
    assert ranks == sorted(ranks)
