"""The `propose` tool, and the prompt that has the agent look over its conversation with it."""

import time
from typing import Annotated

from pydantic import Field

from memtend.agent.mcp.tool import Effect, Tool
from memtend.base.errors import MemtendError
from memtend.inbox.inbox import Inbox
from memtend.inbox.model import GUIDANCE, Proposal, is_spoken
from memtend.inbox.proposals import Catch
from memtend.sessions.conversation import Conversation, Turn
from memtend.sessions.locations import find_transcripts
from memtend.sessions.readers.transcript import open_transcript, read_masked
from memtend.store.store import Store
from memtend.text.secrets import mask


def propose(store: Store, candidates: Annotated[list[Proposal], Field(max_length=50)]) -> str:
    """Put memories from this conversation in the user's inbox, to accept or reject."""
    conversation = _running(store.session)
    catches = [_catch(proposal, store.session, conversation) for proposal in candidates]
    new = Inbox(store).offer(catches)
    saved = sum(candidate.state == "accepted" for candidate in new)
    return (
        f"Waiting in `memtend inbox`: {len(new) - saved}. Saved at once: {saved}. "
        f"In memory already, or proposed before: {len(catches) - len(new)}."
    )


def catch() -> str:
    """Propose memories from this conversation."""
    return (
        f"Look back over our conversation.\n{GUIDANCE}\n"
        "Pass what you find to memtend's `propose` tool in one call, each with an exact quote "
        "from my words or yours. Do not `remember` them: I decide in the inbox."
    )


def _running(session: str) -> Conversation | None:
    """The transcript of the calling session, for the record ids that the agent cannot see."""
    for path in find_transcripts() if session else ():
        if path.stem == session:
            with open_transcript(path) as file:
                return read_masked(file, str(path))
    return None


def _catch(proposal: Proposal, session: str, conversation: Conversation | None) -> Catch:
    proposal = proposal.model_copy(update={"quote": mask(proposal.quote)})
    spoken = filter(is_spoken, conversation.turns if conversation else ())
    if turn := next(filter(proposal.is_in, spoken), None):
        return proposal.caught_at(session, turn)
    if conversation and any(not is_spoken(t) and proposal.is_in(t) for t in conversation.turns):
        raise MemtendError(
            f"Nothing was proposed: '{proposal.quote}' comes from a tool or a program. "
            "Quote the user or yourself, and call again."
        )
    # The transcript can lag behind the conversation, so the quote may well be genuine.
    return proposal.caught_at(
        "" if conversation else session, Turn("agent", proposal.quote, time.time())
    )


TOOLS = (Tool(propose, Effect.ADDS),)
