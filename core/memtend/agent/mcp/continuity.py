"""The tools `brief`, `handoff` and `journal`: what one session passes to the next."""

import os
from contextlib import nullcontext
from typing import Annotated

from pydantic import Field

from memtend.agent.brief import current_brief, global_brief
from memtend.agent.handoff import leave_handoff
from memtend.agent.journal import observe
from memtend.agent.mcp.tool import Effect, Tool
from memtend.audit.delivery import mark_delivered
from memtend.audit.record import MAIN
from memtend.machine.roles import project_store_of
from memtend.store.store import Store


def brief(store: Store) -> str:
    """Where you left off: standing rules, the last handoff and the active projects.

    Call it first, unless the session began with a memory brief.
    """
    composed = current_brief(store, client=_client(), session=store.session)
    with project_store_of(store) or nullcontext() as project:
        mark_delivered(project or store, store.root.name if project else MAIN, composed.notes)
    return composed.text or "The brief is switched off. Use `search`."


def brief_of_global(shared: Store) -> str:
    """For a project that has no memory of its own."""
    shared.catch_up()
    return global_brief(shared, client=_client()).text


def _client() -> str:
    # Only Claude Code sets this. Any other client, like Codex, needs the index in its brief.
    return "claude" if "CLAUDE_PROJECT_DIR" in os.environ else "codex"


def handoff(
    store: Store,
    did: Annotated[str, Field(description="What this session did.")] = "",
    changed: Annotated[str, Field(description="Files, decisions or state that changed.")] = "",
    next: Annotated[str, Field(description="What the next session should do first.")] = "",
) -> str:
    """Leave a short note for the next session, whose brief shows it. Earlier notes are kept."""
    leave_handoff(store, did=did, changed=changed, next=next)
    return "Handoff saved."


def journal(
    store: Store, text: Annotated[str, Field(description="The observation, in a line or two.")]
) -> str:
    """Note a habit or a repeated mistake of your own. The latest notes are in each brief."""
    observe(store, text)
    return "Noted in the journal."


TOOLS = (Tool(brief, Effect.READS), Tool(handoff, Effect.ADDS), Tool(journal, Effect.ADDS))
