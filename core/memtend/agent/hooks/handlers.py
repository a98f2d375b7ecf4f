"""What each moment of a session calls for. A handler returns the text to give the agent, if any."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memtend.agent.background import start_in_background
from memtend.agent.hooks.events import Event
from memtend.agent.hooks.log import logged, record_run
from memtend.agent.hooks.scope import Scope
from memtend.base.characters import printable
from memtend.base.paths import data_home
from memtend.base.settings import AUDIT_ENABLED, BACKGROUND_SYNC, KEEP_SESSIONS, mistakes
from memtend.history.agent_sessions import AgentSession
from memtend.machine.clients import Moment
from memtend.machine.global_store import GLOBAL_PREFIX, global_beside, global_folder
from memtend.search.hits import Hit
from memtend.store.registry import Registration, Registry, resolved
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.agent.brief import Brief

# Seconds to wait for another memtend's lock.
_PATIENCE = 0.5
# A first index holds the lock for seconds, so waiting for it would only delay the session.
_PATIENCE_WHILE_INDEXING = 0.02
# With more files than this to take in, a hook leaves them to a process in the background.
_PROMPT_BACKLOG = 300
_BACKLOG = 2_000
_FILES_CHECKED = 5
_QUOTED = 2_000
_LONGEST_LOG = 500_000


def handle(event: Event, scope: Scope) -> str:
    """Pass the event to the store that it concerns: a role's, the project's or the global one."""
    if event.moment == "tool":
        from memtend.agent.hooks.tool_use import may_matter

        if not may_matter(event):
            return ""
    record_run()
    registry = Registry(data_home(), _PATIENCE)

    def opened(registration: Registration | None) -> Store | None:
        return registration and Store(registry, registration, "agent", event.session, _PATIENCE)

    project = opened(scope.project_store(registry, event))
    own = project
    try:
        if role := scope.role_of(event):
            own = opened(scope.role_store(registry, event, role))
            if own and not (project and project.root == own.root):
                return _as_role(role, own, project, event)
            if project and not own:
                return _without_role_store(project, event)
        if project:
            return _HANDLERS[event.moment](project, event) or ""
        if event.moment == "start":
            from memtend.agent.brief.compose import notices_for

            with logged(event.name):
                event.notices.extend(notices_for(scope.start_folder(event)))
        answer = ""
        with logged(event.name):
            root = resolved(global_folder())
            shared = opened(registry.register(root) if os.path.isdir(root) else None)
            answer = _with_global_only(shared, event) if shared else ""
        return "\n".join(filter(None, [*event.notices, answer]))
    finally:
        for store in filter(None, (project, own)):
            _empty_long_logs(store)
        # Last, so that the new process does not compete with the hook.
        _keep_in_background(project.root if project else None, event)
        _sync_in_background(registry, own, event)


def _empty_long_logs(store: Store) -> None:
    """Close the store if a write-ahead log has grown long, which empties that log.

    A hook otherwise exits without closing, which is quicker, but each open reads the whole log.
    """
    for database in (store.history.database.path, store.catalog.path):
        with suppress(OSError):
            if os.path.getsize(f"{database}-wal") > _LONGEST_LOG:
                store.close()


def _sync_in_background(registry: Registry, own: Store | None, event: Event) -> None:
    if event.moment not in ("start", "end"):
        return
    from memtend.history.syncs import read_state

    with logged(event.name):
        if not BACKGROUND_SYNC.read_or_default() or any(m.stops_syncing for m in mistakes()):
            return
        stores = [own] if own else []
        shared = registry.find(resolved(global_folder()))
        if shared and not (own and own.root == shared.root):
            stores.append(Store(registry, shared, timeout=_PATIENCE))
        for store in stores:
            if read_state(store.history):
                start_in_background("sync", store.root)


def _as_role(role: str, own: Store, project: Store | None, event: Event) -> str:
    """Handle the event in a role's own store. A task delegated to the role counts as a session."""
    is_delegate = event.text("agent_type") == role
    if event.moment == "start":
        return _start(own, event, project, role)
    if event.moment == "delegate" and is_delegate:
        # No hook is told the task, but it counts as a request.
        _update_visit(own, event, lambda visit: visit.with_request(""))
        return _start(own, event, project, role)
    if event.moment == "delegate":
        return _delegate(own, event, project)
    if event.moment == "report" and is_delegate:
        _reply(own, event)
        _end(own, event)
        return ""
    answer = _HANDLERS[event.moment](own, event) or ""
    # The client tells a subagent of the project's memory too, so it may write there.
    remark = _tool(project, event) if project and event.moment == "tool" else ""
    return answer or remark


def _without_role_store(project: Store, event: Event) -> str:
    """A role with no store gets the project's rules, as any subagent does, and leaves no notes."""
    if event.moment in ("start", "delegate"):
        return _delegate(project, event)
    return _tool(project, event) if event.moment == "tool" else ""


def _with_global_only(shared: Store, event: Event) -> str:
    """With no store of the project's, brief and recall from the global one, and leave no notes."""
    from memtend.agent.brief import global_brief
    from memtend.agent.prompt_context import global_context

    if event.moment not in ("start", "delegate", "prompt"):
        return ""
    _catch_up(shared, event, _PROMPT_BACKLOG)
    visit = shared.history.agent_sessions.get(event.session)
    if event.moment == "prompt":
        used = shared.history.usage.used_in(event.session, visit.briefed)
        known = {*visit.given, *(GLOBAL_PREFIX + path for path in used)}
        context = global_context(shared, event.text("prompt"), cap=event.client.cap, skip=known)
        _note_global_recalls(shared, event, context.hits)
        return context.text
    brief = global_brief(shared, quick=event.moment == "delegate", client=event.client.name)
    if event.moment == "start":
        _update_visit(
            shared, event, lambda v: v._replace(briefed=time.time(), given=tuple(brief.paths))
        )
    return brief.text


def _note_global_recalls(shared: Store, event: Event, hits: Iterable[Hit]) -> None:
    with logged(event.name):
        recalls = {hit.path.removeprefix(GLOBAL_PREFIX): hit.why for hit in hits}
        shared.history.usage.note_recalls(event.session, recalls)


def _keep_in_background(root: Path | None, event: Event) -> None:
    if event.moment not in ("start", "compact", "end"):
        return
    if any(each.stops_keeping for each in mistakes()):
        return
    transcript = event.text("transcript_path")
    with logged(event.name):
        if root and transcript and AUDIT_ENABLED.read():
            start_in_background("audit", root, transcript)
        if KEEP_SESSIONS.read():
            start_in_background(
                "sessions", root, str(event.start_folder), event.session, transcript
            )


def _start(store: Store, event: Event, project: Store | None = None, role: str = "") -> str:
    from memtend.agent.brief import compose_brief

    _catch_up(store, event, _BACKLOG)
    if project:
        _catch_up(project, event, _BACKLOG)
    source = event.text("source") or "startup"
    brief = compose_brief(
        store,
        client=event.client.name,
        source=source,
        session=event.session,
        agent=role,
        project=project,
    )

    def begin(visit: AgentSession) -> AgentSession:
        # A resumed session still has in its context what it was given before.
        briefed, kept = (visit.briefed, visit.given) if source == "resume" else (time.time(), ())
        return visit._replace(
            briefed=briefed, given=tuple(dict.fromkeys((*kept, *brief.paths))), ended=0
        )

    _update_visit(store, event, begin)
    event.notices.extend(brief.notices)
    return _hand_over(project or store, event, brief, role)


def _delegate(store: Store, event: Event, project: Store | None = None) -> str:
    from memtend.agent.brief import compose_brief

    _catch_up(store, event, _BACKLOG)
    agent = event.text("agent_type") or "subagent"
    brief = compose_brief(
        store,
        quick=True,
        client=event.client.name,
        session=event.session,
        agent=agent,
        project=project,
    )
    return _hand_over(project or store, event, brief, agent)


def _hand_over(store: Store, event: Event, brief: "Brief", agent: str) -> str:
    """The brief's text. Its notes from other agents are marked as delivered."""
    from memtend.audit.notes import mark_delivered

    with logged(event.name):
        mark_delivered(store, agent, brief.notes)
    return brief.text


def _prompt(store: Store, event: Event) -> str:
    from memtend.agent.prompt_context import context_for

    _catch_up(store, event, _PROMPT_BACKLOG)
    prompt = event.text("prompt")
    visit = store.history.agent_sessions.get(event.session)
    known = store.history.usage.used_in(event.session, visit.briefed).union(visit.given)
    context = context_for(store, prompt, cap=event.client.cap, skip=known)
    if borrowed := [hit for hit in context.hits if hit.path.startswith(GLOBAL_PREFIX)]:
        with global_beside(store) as shared:
            if shared:
                _note_global_recalls(shared, event, borrowed)
    # No prompt waits for the disk: a power cut may lose this note, but no version.
    store.history.database.run("PRAGMA synchronous = NORMAL")
    with logged(event.name), store.history.database.transaction():
        recalls = {hit.path: hit.why for hit in context.hits if hit not in borrowed}
        store.history.usage.note_recalls(event.session, recalls)
        given = (*visit.given, *context.marks, *(hit.path for hit in borrowed))
        asked = visit.with_request(_quoted(prompt))._replace(given=given)
        store.history.agent_sessions.put(asked._replace(active=time.time(), ended=0))
    return context.text


def _tool(store: Store, event: Event) -> str:
    from memtend.agent.hooks.tool_use import record_tool_use

    memory, files = record_tool_use(store, event)
    if not memory:
        with global_beside(store) as shared:
            if shared:
                record_tool_use(shared, event)
    if files:
        _update_visit(
            store, event, lambda visit: visit.with_files(files)._replace(active=time.time())
        )
    # Until history has the whole folder, links to the rest of it would look dead.
    if not memory or not store.catch_up_within(_PROMPT_BACKLOG):
        return ""
    from memtend.agent.write_check import problem_with

    return problem_with(store, memory[:_FILES_CHECKED])


def _reply(store: Store, event: Event) -> None:
    from memtend.store.store import lacks_vectors

    reply = _quoted(event.text("last_assistant_message") or event.text("prompt_response"))
    _update_visit(store, event, lambda visit: visit._replace(reply=reply, active=time.time()))
    _catch_up(store, event, _BACKLOG)
    if lacks_vectors(store):
        start_in_background("cache", store.root)


def _report(store: Store, event: Event) -> None:
    _catch_up(store, event, _BACKLOG)


def _compact(store: Store, event: Event) -> None:
    _update_visit(store, event, lambda visit: visit._replace(briefed=time.time(), given=()))
    _leave_note(store, event)


def _end(store: Store, event: Event) -> None:
    _update_visit(store, event, lambda visit: visit._replace(ended=time.time()))
    _leave_note(store, event)


def _leave_note(store: Store, event: Event) -> None:
    from memtend.agent.auto_notes import note_unfinished

    _catch_up(store, event, _PROMPT_BACKLOG)
    note_unfinished(store, event.session)


def _catch_up(store: Store, event: Event, backlog: int) -> None:
    """A failure is only logged: what the cache already holds is still worth giving."""
    with logged(event.name):
        if not store.catch_up_within(backlog):
            store.history.database.set_timeout(_PATIENCE_WHILE_INDEXING)
            start_in_background("cache", store.root)


def _update_visit(
    store: Store, event: Event, change: Callable[[AgentSession], AgentSession]
) -> None:
    visits = store.history.agent_sessions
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
