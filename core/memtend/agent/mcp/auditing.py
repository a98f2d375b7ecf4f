"""The `audit` tool."""

from typing import Annotated

from pydantic import Field

from memtend.agent.mcp.tool import Effect, Tool
from memtend.audit.record import EVERYONE, MAIN, Note, decisions_from
from memtend.audit.writer import add_record
from memtend.store.store import Store


def audit(
    store: Store,
    activity: Annotated[str, Field(description="The piece of work, in a few words.")] = "",
    summary: Annotated[str, Field(description="What happened.")] = "",
    decision: Annotated[str, Field(description="What you chose.")] = "",
    options: Annotated[tuple[str, ...], Field(description="What else you considered.")] = (),
    why: Annotated[str, Field(description="The reason.")] = "",
    data: Annotated[tuple[str, ...], Field(description="Figures and findings.")] = (),
    note: Annotated[str, Field(description="For another agent's next brief.")] = "",
    to: Annotated[str, Field(description="Its subagent type, main, or all.")] = EVERYONE,
    agent: Annotated[str, Field(description="Your own subagent type.")] = MAIN,
) -> str:
    """Add a decision, data or a note to the audit trail. Commands and files get there unasked."""
    record = add_record(
        store,
        agent=agent,
        activity=activity,
        session=store.session,
        summary=summary,
        decisions=decisions_from(decision, options, why),
        data=data,
        notes=(Note(to, note),) if note.strip() else (),
    )
    return f"Recorded in {record.reference}."


TOOLS = (Tool(audit, Effect.ADDS),)
