"""What a model is asked to propose, be it the running agent or the configured command."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from memtend.base.characters import one_line
from memtend.sessions.catching.inbox import LONGEST_TEXT
from memtend.sessions.catching.kinds import KINDS, Catch
from memtend.sessions.conversation import Turn

GUIDANCE = """\
Find what will still matter in three months, and is not in the code or in git. The kinds are:
- decision: a lasting choice, with its reason
- commitment: a promise, with its date if it has one
- insight: a realisation
- learning: a fact that was found out
- cross-agent: something that another agent needs
- gap: two workflows that should share information
- correction: the person correcting how the agent works
- pattern: a standing preference or habit of the person
- workflow: how a job is done here
Leave out the task of the moment, secrets, and any guess or plan that was later withdrawn. \
Write each as a sentence or two that make sense alone, in the language of the conversation. \
Give a reason only if one was stated. Most conversations have few, and zero is a fine result."""


def _known_kind(kind: str) -> str:
    if kind not in KINDS:
        raise ValueError(f"give one of {', '.join(KINDS)}")
    return kind


class Proposal(BaseModel):
    kind: Annotated[str, AfterValidator(_known_kind), Field(json_schema_extra={"enum": [*KINDS]})]
    text: str = Field(min_length=1, max_length=LONGEST_TEXT)
    confidence: float = Field(ge=0, le=1)
    quote: str = Field(min_length=1, description="A few exact words from where it was said.")
    why: str = ""

    def is_in(self, turn: Turn) -> bool:
        return _plain(self.quote) in _plain(turn.text)

    def caught_at(self, session: str, turn: Turn) -> Catch:
        """As a catch from `turn`. If the quote is not in it, the whole turn is the passage."""
        passage = self.quote if self.is_in(turn) else turn.text
        return Catch(
            self.kind,
            self.text,
            self.confidence,
            turn.time,
            session,
            turn.uuid,
            passage,
            (),
            self.why,
        )


def is_spoken(turn: Turn) -> bool:
    """Whether the person or the agent said it. Anybody may have written a tool's output."""
    return turn.role in ("person", "agent")


def _plain(text: str) -> str:
    return one_line(text).casefold()
