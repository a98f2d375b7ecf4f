"""What each moment of a session calls for. A handler returns the text to give the agent, if any."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from memtend.agent.background import start_in_background
from memtend.agent.clients import Moment
from memtend.agent.hooks.events import Event
from memtend.agent.hooks.log import logged, record_run
from memtend.base.errors import NoStoreError
from memtend.base.paths import data_home
from memtend.base.text import printable
from memtend.history.visits import Visit
from memtend.store.opening import choose
from memtend.store.registry import Registry
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.agent.brief import Brief

# Seconds to wait for another memtend's lock.
_PATIENCE = 0.5
# With more files than this to take in, a hook leaves them to a process in the background.
_PROMPT_BACKLOG = 300
_BACKLOG = 2_000
_FILES_CHECKED = 5
_QUOTED = 2_000


def handle(event: Event, folder: str | None, project: str | None) -> str:
    if event.moment == "tool":
        from memtend.agent.hooks.tool_use import may_matter

        if not may_matter(event):
            return ""
    record_run()
    registry = Registry(data_home(), _PATIENCE)
    try:
        registration = choose(registry, folder, project, event.start_folder)
    except NoStoreError:
        _keep_sessions(None, event)
        return ""
    store = Store(registry, registration, "agent", event.session, _PATIENCE)
    try:
        return _HANDLERS[event.moment](store, event) or ""
    finally:
        # Last, so that the new process does not compete with the hook.
        _keep_sessions(store.root, event)
        _sync(store, event)


def _sync(store: Store, event: Event) -> None:
    if event.moment not in ("start", "end"):
        return
    from memtend.base.config import setting
    from memtend.history.syncs import read_state

    with logged(event.name):
        if read_state(store.history) and setting("sync.background", False):
            start_in_background("sync", store.root)


def _keep_sessions(root: Path | None, event: Event) -> None:
    if event.moment not in ("start", "compact", "end"):
        return
    from memtend.learning.audit.shelf import is_on
    from memtend.sessions.keeping.policy import is_keeping

    transcript = event.text("transcript_path")
    with logged(event.name):
        if root and transcript and is_on():
            start_in_background("audit", root, transcript)
        if is_keeping():
            start_in_background(
                "sessions", root, str(event.start_folder), event.session, transcript
            )


def _start(store: Store, event: Event) -> str:
    from memtend.agent.brief import compose_brief

    _catch_up(store, event, _BACKLOG)
    source = event.text("source") or "startup"
    brief = compose_brief(store, client=event.client.name, source=source, session=event.session)

    def begin(visit: Visit) -> Visit:
        # A resumed session still has in its context what it was given before.
        briefed, kept = (visit.briefed, visit.given) if source == "resume" else (time.time(), ())
        return visit._replace(
            briefed=briefed, given=tuple(dict.fromkeys((*kept, *brief.paths))), ended=0
        )

    _update(store, event, begin)
    return _hand_over(store, event, brief, "")


def _delegate(store: Store, event: Event) -> str:
    from memtend.agent.brief import compose_brief

    _catch_up(store, event, _BACKLOG)
    agent = event.text("agent_type") or "subagent"
    brief = compose_brief(
        store, quick=True, client=event.client.name, session=event.session, agent=agent
    )
    return _hand_over(store, event, brief, agent)


def _hand_over(store: Store, event: Event, brief: "Brief", agent: str) -> str:
    from memtend.learning.audit.delivery import mark_delivered

    with logged(event.name):
        mark_delivered(store, agent, brief.notes)
    return brief.text


def _prompt(store: Store, event: Event) -> str:
    from memtend.agent.prompt_context import context_for

    _catch_up(store, event, _PROMPT_BACKLOG)
    prompt = event.text("prompt")
    visit = store.history.visits.get(event.session)
    known = store.history.usage.used_in(event.session, visit.briefed).union(visit.given)
    context = context_for(store, prompt, cap=event.client.cap, skip=known)
    with logged(event.name), store.history.database.transaction():
        store.history.usage.note_recalls(event.session, {hit.path: hit.why for hit in context.hits})
        asked = visit.with_request(_quoted(prompt))._replace(given=visit.given + context.marks)
        store.history.visits.put(asked._replace(active=time.time(), ended=0))
    return context.text


def _tool(store: Store, event: Event) -> str:
    from memtend.agent.hooks.tool_use import record_tool_use

    memory, files = record_tool_use(store, event)
    if files:
        _update(store, event, lambda visit: visit.with_files(files)._replace(active=time.time()))
    # Until history has the whole folder, links to the rest of it would look dead.
    if not memory or not store.catch_up_within(_PROMPT_BACKLOG):
        return ""
    from memtend.agent.write_check import problem_with

    return problem_with(store, memory[:_FILES_CHECKED])


def _reply(store: Store, event: Event) -> None:
    from memtend.store.upkeep import lacks_vectors

    reply = _quoted(event.text("last_assistant_message") or event.text("prompt_response"))
    _update(store, event, lambda visit: visit._replace(reply=reply, active=time.time()))
    _catch_up(store, event, _BACKLOG)
    if lacks_vectors(store):
        start_in_background("cache", store.root)


def _report(store: Store, event: Event) -> None:
    _catch_up(store, event, _BACKLOG)


def _compact(store: Store, event: Event) -> None:
    _update(store, event, lambda visit: visit._replace(briefed=time.time(), given=()))
    _leave_note(store, event)


def _end(store: Store, event: Event) -> None:
    _update(store, event, lambda visit: visit._replace(ended=time.time()))
    _leave_note(store, event)


def _leave_note(store: Store, event: Event) -> None:
    from memtend.agent.auto_notes import note_unfinished

    _catch_up(store, event, _PROMPT_BACKLOG)
    note_unfinished(store, event.session)


def _catch_up(store: Store, event: Event, backlog: int) -> None:
    """If this fails, what the cache already holds is still worth giving."""
    with logged(event.name):
        if not store.catch_up_within(backlog):
            start_in_background("cache", store.root)


def _update(store: Store, event: Event, change: Callable[[Visit], Visit]) -> None:
    visits = store.history.visits
    with logged(event.name), store.history.database.transaction():
        visits.put(change(visits.get(event.session)))


def _quoted(text: str) -> str:
    return printable(text[:_QUOTED])


_HANDLERS: dict[Moment, Callable[[Store, Event], str | None]] = {
    "start": _start,
    "delegate": _delegate,
    "prompt": _prompt,
    "tool": _tool,
    "reply": _reply,
    "report": _report,
    "compact": _compact,
    "end": _end,
}
