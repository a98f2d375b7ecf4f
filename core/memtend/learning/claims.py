"""Patterns and prose that a model adds. Each must cite evidence that exists."""

from collections.abc import Iterable, Mapping
from typing import Annotated

from pydantic import BaseModel, Field

from memtend.base.errors import MemtendError
from memtend.base.secrets import mask
from memtend.base.text import one_line, printable, shortened
from memtend.learning.observations import Evidence, Pattern, PatternKind
from memtend.learning.outcome import Remark
from memtend.learning.topics import REMARK, Sighting, sessions_in
from memtend.learning.tracking import Tracker
from memtend.learning.trends import ENOUGH_SESSIONS
from memtend.learning.week import Week
from memtend.sessions.catching.sameness import is_repeat

GUIDANCE = f"""\
A pattern is the same correction, decision, sequence of commands or error, in any words, in \
{ENOUGH_SESSIONS} or more sessions: state it as a rule to follow, and cite each of them, \
at least one from the latest week. \
A remark is one or two sentences that the owner would act on. Cite only references that you were \
given, exactly. Leave out what is reported already, one-offs, and what every session does. \
Nothing is a fine answer."""

# No count of sessions can tell whether a model read them rightly.
_CONFIDENCE = 0.5
_MOST_REMARKS = 5
_LONGEST = 500

_Text = Annotated[str, Field(min_length=1, max_length=_LONGEST)]


class Claim(BaseModel):
    text: _Text
    evidence: list[str] = Field(max_length=30)
    kind: PatternKind | None = Field(None, description="For a pattern; none for a remark.")
    steps: list[_Text] = Field([], max_length=20)

    def supported_by(self, citable: Mapping[str, Evidence], week: Week) -> Pattern | Remark:
        text = _clean(self.text)
        refusal = f"The claim “{shortened(text, 40)}” was refused"
        if unknown := [each for each in self.evidence if each not in citable]:
            cited = shortened(_clean(unknown[0]), 100)
            raise MemtendError(f"{refusal}: '{cited}' is not among the evidence.")
        evidence = tuple(citable[each] for each in dict.fromkeys(self.evidence))
        if not (evidence and text):
            raise MemtendError(f"{refusal}: it needs both text and evidence.")
        if not self.kind:
            return Remark(text, evidence)
        if sessions_in(evidence) < ENOUGH_SESSIONS:
            raise MemtendError(f"{refusal}: a pattern must cite {ENOUGH_SESSIONS} sessions.")
        if not any(week.holds(each.time) for each in evidence if each.source != "entry"):
            raise MemtendError(f"{refusal}: a pattern must cite something from {week.label}.")
        steps = tuple(map(_clean, self.steps))
        return Pattern(self.kind, text, _CONFIDENCE, evidence, steps, by_model=True)


def keep_claims(tracker: Tracker, claims: Iterable[Pattern | Remark]) -> None:
    for claim in claims:
        if isinstance(claim, Pattern):
            tracker.keep_pattern(claim)
        else:
            _keep_remark(tracker, claim)


def _keep_remark(tracker: Tracker, remark: Remark) -> None:
    """It replaces an earlier one on the same evidence, so that reruns do not pile them up."""
    topics, week = tracker.topics, tracker.week.label
    of_remarks = "topic IN (SELECT id FROM topics WHERE kind = ?)"
    earlier = topics.sightings(f"found AND week = ? AND {of_remarks}", week, REMARK)
    same = [
        each
        for each in earlier
        if is_repeat(each.text, remark.text) or {*topics.evidence(each)} == {*remark.evidence}
    ]
    seen = Sighting(0, week, found=True, by_model=True, text=remark.text)
    if same or len(earlier) < _MOST_REMARKS:
        id = same[0].topic if same else topics.add(REMARK, "", seen, remark.evidence)
        topics.put(seen._replace(topic=id), remark.evidence)


def _clean(text: str) -> str:
    return one_line(printable(mask(text)))
