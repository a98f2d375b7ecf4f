"""Patterns and prose that a model adds. Each must cite evidence that exists."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, Field

from memtend.base.characters import shortened
from memtend.base.errors import MemtendError
from memtend.learning.observations import (
    FEWEST_SESSIONS,
    Evidence,
    Pattern,
    PatternKind,
    Remark,
    sessions_in,
)
from memtend.learning.week import Week
from memtend.text.secrets import masked_line

GUIDANCE = f"""\
A pattern is the same correction, decision, sequence of commands or error, in any words, in \
{FEWEST_SESSIONS} or more sessions: state it as a rule to follow, and cite each of them, \
at least one from the latest week. \
A remark is one or two sentences that the owner would act on. Cite only references that you were \
given, exactly. Leave out what is reported already, one-offs, and what every session does. \
Nothing is a fine answer."""

# No count of sessions can tell whether a model read them rightly.
_CONFIDENCE = 0.5
_LONGEST = 500

_Text = Annotated[str, Field(min_length=1, max_length=_LONGEST)]


class Claim(BaseModel):
    """What a model says it found. With a `kind` it is a pattern, and without one a remark."""

    text: _Text
    evidence: list[str] = Field(max_length=30)
    kind: PatternKind | None = Field(None, description="For a pattern; none for a remark.")
    steps: list[_Text] = Field([], max_length=20)

    def supported_by(self, citable: Mapping[str, Evidence], week: Week) -> Pattern | Remark:
        """The claim with its evidence looked up. Raises if that is unknown or not enough."""
        text = masked_line(self.text)
        refusal = f"The claim “{shortened(text, 40)}” was refused"
        if unknown := [each for each in self.evidence if each not in citable]:
            cited = shortened(masked_line(unknown[0]), 100)
            raise MemtendError(f"{refusal}: '{cited}' is not among the evidence.")
        evidence = tuple(citable[each] for each in dict.fromkeys(self.evidence))
        if not (evidence and text):
            raise MemtendError(f"{refusal}: it needs both text and evidence.")
        if not self.kind:
            return Remark(text, evidence)
        if sessions_in(evidence) < FEWEST_SESSIONS:
            raise MemtendError(f"{refusal}: a pattern must cite {FEWEST_SESSIONS} sessions.")
        if not any(week.holds(each.time) for each in evidence if each.source != "entry"):
            raise MemtendError(f"{refusal}: a pattern must cite something from {week.label}.")
        steps = tuple(map(masked_line, self.steps))
        return Pattern(self.kind, text, _CONFIDENCE, evidence, steps, by_model=True)
