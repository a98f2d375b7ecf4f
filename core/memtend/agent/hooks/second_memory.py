"""A folder in which a client keeps memory of its own, beside the project's."""

import time

from memtend.agent.hooks.events import Event
from memtend.agent.hooks.handlers import already_given, update_session
from memtend.agent.hooks.scope import BACKLOG
from memtend.store.store import Store

# The project's memory comes first, so this gets only a share of what a hook may add.
_SHARE = 4


def follow(store: Store, event: Event) -> str:
    """Log what the agent does there, and give what bears on the event. It leaves no notes."""
    room = event.client.cap // _SHARE
    if event.moment == "tool":
        return _record(store, event)
    store.catch_up_within(BACKLOG)
    if event.moment == "prompt":
        return _recall(store, event, room)
    if event.moment == "start":
        return _brief(store, event, room)
    if event.moment == "compact":
        update_session(store, event, lambda each: each._replace(briefed=time.time(), given=()))
    return ""


def _record(store: Store, event: Event) -> str:
    from memtend.agent.hooks.tool_use import record_tool_use

    written = record_tool_use(store, event).memory
    if not written or not store.catch_up_within(BACKLOG):
        return ""
    from memtend.agent.write_check import problem_with

    return problem_with(store, written[:1])


def _brief(store: Store, event: Event, room: int) -> str:
    from memtend.agent.brief.compose import second_brief

    if event.text("source") == "resume":
        return ""
    brief = second_brief(store, event.client.name, room)
    given = tuple(brief.paths)
    update_session(store, event, lambda each: each._replace(briefed=time.time(), given=given))
    return brief.text


def _recall(store: Store, event: Event, room: int) -> str:
    from memtend.agent.prompt_context import second_context

    history = store.history
    session = history.agent_sessions.get(event.session)
    known = already_given(store, event, session)
    context = second_context(store, event.text("prompt"), cap=room, skip=known)
    if context.hits:
        history.usage.note_recalls(event.session, {hit.mark: hit.why for hit in context.hits})
    return context.text
