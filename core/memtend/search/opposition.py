"""Whether two statements cannot both be followed. When in doubt, they can."""

from collections.abc import Sequence
from typing import Literal

from memtend.search.claims import Claim
from memtend.search.likeness import Terms, overlap

Opposition = Literal["instruction", "value"]

_SAME_WORDS = 0.8


def opposition(ours: Sequence[Claim], theirs: Sequence[Claim]) -> Opposition | None:
    """How the claims of two statements clash: by opposite instructions, or different values."""
    if not (kind := _clash(ours, theirs)):
        return None
    # A statement that seems to clash with itself draws a distinction that was not understood.
    return None if _clash(ours, ours) or _clash(theirs, theirs) else kind


def _clash(ours: Sequence[Claim], theirs: Sequence[Claim]) -> Opposition | None:
    for one in ours:
        for other in theirs:
            if one.hinges != other.hinges and one.scope and other.scope:
                continue
            if _rules_out(one, other) or _rules_out(other, one):
                return "instruction"
            if one.stance == other.stance == "for" and _differ_in_value(one, other):
                return "value"
    return None


def _rules_out(denial: Claim, claim: Claim) -> bool:
    if claim.stance != "for" or denial.stance == "for" or not denial.act:
        return False
    act = frozenset(denial.act)
    if denial.stance == "optional":
        return claim.firm and denial.terms <= claim.terms and not act.isdisjoint(claim.act)
    if not _covers(denial, claim):
        return False
    if overlap(act, frozenset(claim.act)) >= _SAME_WORDS:
        # One verb alone, as in "do not ask", leaves open what it is about.
        return denial.bare or len(denial.terms & claim.terms) > 1
    chosen = frozenset().union(*claim.values.values())
    is_chosen = not denial.frame & act and any(found <= chosen for found in denial.values.values())
    return denial.bare and (is_chosen or (claim.firm and denial.act == claim.act[1:]))


def _covers(denial: Claim, claim: Claim) -> bool:
    """Whether the denial holds wherever the claim does."""
    if not denial.scope or (claim.firm and not claim.scope and not denial.hinges):
        return True
    return denial.scope <= claim.terms or overlap(denial.scope, claim.scope) >= _SAME_WORDS


def _differ_in_value(one: Claim, other: Claim) -> bool:
    for kind in one.values.keys() & other.values.keys():
        ours, theirs = one.values[kind], other.values[kind]
        if any(_is_same(a, b) for a in ours for b in theirs):
            continue
        # "Node 18 on main" and "Node 22 on develop": one value is the other's scope.
        if any(
            one.values.get(k) != other.values.get(k) for k in {*one.values, *other.values} - {kind}
        ):
            continue
        job: Terms = frozenset() if isinstance(kind, str) else kind
        if one.frame - job == other.frame - job and (job or one.frame):
            return True
    return False


def _is_same(one: str, other: str) -> bool:
    """Version 3 includes 3.12, and a command is the same with more arguments."""
    shorter, longer = sorted((one.removeprefix("v"), other.removeprefix("v")), key=len)
    return longer.startswith(shorter) and not longer[len(shorter) :][:1].isdigit()
