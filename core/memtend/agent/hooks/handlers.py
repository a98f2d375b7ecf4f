"""What each moment of a session calls for. A handler returns the text to give the agent, if any."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from memtend.agent.hooks import background
from memtend.agent.hooks.events import Event
from memtend.agent.hooks.log import logged
from memtend.agent.hooks.scope import BACKLOG
from memtend.base.characters import one_line, printable, shortened, utf16_length
from memtend.base.settings import mistakes
from memtend.folder.layout import is_instruction_file
from memtend.history.agent_sessions import AgentSession
from memtend.machine.clients import Moment
from memtend.machine.global_store import GLOBAL_PREFIX, global_beside
from memtend.search.hits import Hit
from memtend.store.refresh import read_caught_up
from memtend.store.registry import resolved
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.agent.brief import Brief
    from memtend.agent.prompt_context import Context

# A first index holds the lock for seconds, so waiting for it would only delay the session.
_LOCK_TIMEOUT_WHILE_INDEXING = 0.02
# `BACKLOG` for the moments at which the person is not waiting on a prompt or a call.
_LONG_BACKLOG = 2_000
_FILES_CHECKED = 5
_CHANGES_BETWEEN_TURNS = 50
_QUOTED = 2_000
_PROMPT_LINE = 200
# Enough to hold a whole private key, since the end of one is not recognised as a secret.
_REPLY_KEPT = 8_000


def with_global_only(shared: Store, event: Event) -> str:
    """With no store of the project's, brief and recall from the global one, and leave no notes."""
    from memtend.agent.brief import global_brief
    from memtend.agent.prompt_context import global_context

    if event.moment not in ("start", "delegate", "prompt"):
        return ""
    _catch_up(shared, event, BACKLOG)
    session = shared.history.agent_sessions.get(event.session)
    if event.moment == "prompt":
        used = shared.history.usage.used_in(event.session, session.briefed)
        known = {*session.given, *(GLOBAL_PREFIX + path for path in used)}
        context = global_context(shared, event.text("prompt"), cap=event.client.cap, skip=known)
        _note_global_recalls(shared, event, context.hits)
        return context.text
    brief = global_brief(shared, quick=event.moment == "delegate", client=event.client.name)
    return _begin(shared, event, brief) if event.moment == "start" else brief.text


def on_start(store: Store, event: Event, project: Store | None = None, role: str = "") -> str:
    from memtend.agent.brief import compose_brief

    _catch_up(store, event, _LONG_BACKLOG)
    if project:
        _catch_up(project, event, _LONG_BACKLOG)
    source = event.text("source") or "startup"
    brief = compose_brief(
        store,
        client=event.client.name,
        source=source,
        session=event.session,
        agent=role,
        project=project,
    )
    event.notices.extend(brief.notices)
    _note_delivery(project or store, event, brief, role)
    return _begin(store, event, brief)


def on_delegate(store: Store, event: Event, project: Store | None = None) -> str:
    from memtend.agent.brief import compose_brief

    _catch_up(store, event, _LONG_BACKLOG)
    agent = event.text("agent_type") or "subagent"
    brief = compose_brief(
        store,
        quick=True,
        client=event.client.name,
        session=event.session,
        agent=agent,
        project=project,
    )
    _note_delivery(project or store, event, brief, agent)
    return brief.text


def on_prompt(store: Store, event: Event) -> str:
    from memtend.text.secrets import mask

    prompt = event.text("prompt")

    def read() -> "tuple[AgentSession, str, Context]":
        from memtend.agent.prompt_context import context_for

        session = store.history.agent_sessions.get(event.session)
        known = already_given(store, event, session)
        edits = _edits_between_turns(store, event, session)
        cap = event.client.cap - utf16_length(edits)
        return session, edits, context_for(store, prompt, cap=cap, skip=known)

    catch_up = partial(_catch_up, store, event, BACKLOG)
    session, edits, context = read_caught_up(store, catch_up, read)
    if borrowed := [hit for hit in context.hits if hit.path.startswith(GLOBAL_PREFIX)]:
        with global_beside(store) as shared:
            if shared:
                _note_global_recalls(shared, event, borrowed)
    request = printable(mask(prompt[:_QUOTED]))
    line, horizon = _prompt_line(store, event, request)
    # No prompt waits for the disk: a power cut may lose this note, but no version.
    store.history.database.set_durable(False)
    with logged(event.name), store.history.database.transaction():
        recalls = {hit.mark: hit.why for hit in context.hits if hit not in borrowed}
        store.history.usage.note_recalls(event.session, recalls)
        given = (*session.given, *context.marks, *(hit.mark for hit in borrowed))
        asked = session.with_request(request)._replace(given=given)
        store.history.agent_sessions.put(asked._replace(active=time.time(), ended=0))
        store.history.turns.begin(event.session, line)
        if horizon > 0:
            store.history.turns.expire(horizon)
    return edits + context.text if context.text else edits.rstrip()


def on_tool(store: Store, event: Event) -> str:
    from memtend.agent.hooks.tool_use import record_tool_use

    memory, files = record_tool_use(store, event)
    if all(map(is_instruction_file, memory)):
        with global_beside(store) as shared:
            if shared:
                record_tool_use(shared, event)
    if files:
        if not memory:
            # As for a prompt's note: an edit of the project does not wait for the disk.
            store.history.database.set_durable(False)
        update_session(
            store, event, lambda session: session.with_files(files)._replace(active=time.time())
        )
    # Until history has the whole folder, links to the rest of it would look dead.
    if not memory or not store.catch_up_within(BACKLOG):
        return ""
    from memtend.agent.write_check import problem_with

    return problem_with(store, memory[:_FILES_CHECKED])


def on_reply(store: Store, event: Event) -> None:
    from memtend.store.store import lacks_vectors
    from memtend.text.secrets import mask

    said = event.text("last_assistant_message") or event.text("prompt_response")
    reply = printable(mask(said[-_REPLY_KEPT:]))
    update_session(store, event, lambda session: session._replace(reply=reply, active=time.time()))
    _catch_up(store, event, _LONG_BACKLOG)
    if lacks_vectors(store):
        background.start_in_background("cache", store.root)


def on_report(store: Store, event: Event) -> None:
    _catch_up(store, event, _LONG_BACKLOG)


def on_compact(store: Store, event: Event) -> None:
    update_session(store, event, lambda session: session._replace(briefed=time.time(), given=()))
    _leave_note(store, event)


def on_end(store: Store, event: Event) -> None:
    update_session(store, event, lambda session: session._replace(ended=time.time()))
    _leave_note(store, event)
    with logged(event.name):
        store.history.turns.end(event.session)


def already_given(store: Store, event: Event, session: AgentSession) -> set[str]:
    """What the session has been given, or has read, since its brief."""
    return store.history.usage.used_in(event.session, session.briefed).union(session.given)


def update_session(
    store: Store, event: Event, change: Callable[[AgentSession], AgentSession]
) -> None:
    sessions = store.history.agent_sessions
    with logged(event.name), store.history.database.transaction():
        sessions.put(change(sessions.get(event.session)))


def _edits_between_turns(store: Store, event: Event, session: AgentSession) -> str:
    """What changed in the instructions that it started with, while it ran no tool.

    A turn that was interrupted leaves no reply, and nothing then tells when its last tool ended.
    """
    if not (session.reply if session.prompts else session.briefed):
        return ""
    idle_since = max(session.active, session.briefed)
    changes = [
        change
        for change in reversed(store.history.recent(_CHANGES_BETWEEN_TURNS))
        if change.actor == "outside" and change.time > idle_since and change.after
        if is_instruction_file(change.path)
    ]
    if not changes:
        return ""
    from memtend.agent.steering import outside_edits
    from memtend.machine.instruction_files import load_instructions

    files = load_instructions(event.start_folder, event.client.name).files
    loaded = {file.real.as_posix() for file in files if file.always}
    text = outside_edits(store.history, (each for each in changes if each.path in loaded))
    return text and shortened(text, event.client.cap // 2) + "\n\n"


def _prompt_line(store: Store, event: Event, request: str) -> tuple[str, float]:
    """What Live may quote of the masked request, and the moment before which it may quote none."""
    from memtend.sessions.policy import read_policy

    if any(each.stops_keeping for each in mistakes()):
        return "", 0
    policy = read_policy(only_to_show=True)
    projects = [resolved(event.start_folder), *filter(None, [store.known_project])]
    if any(policy.objection(str(event.cwd), str(each), time.time()) for each in projects):
        return "", policy.horizon
    return shortened(one_line(request), _PROMPT_LINE), policy.horizon


def _note_global_recalls(shared: Store, event: Event, hits: Iterable[Hit]) -> None:
    with logged(event.name):
        recalls = {hit.mark.removeprefix(GLOBAL_PREFIX): hit.why for hit in hits}
        shared.history.usage.note_recalls(event.session, recalls)


def _begin(store: Store, event: Event, brief: "Brief") -> str:
    """Note what the session is given, and return it. A resumed one keeps what it had."""
    from memtend.agent.brief.resume import given_with, news_in

    before = store.history.agent_sessions.get(event.session)
    is_resumed = event.text("source") == "resume" and event.client.resumes_context

    def begin(session: AgentSession) -> AgentSession:
        briefed, kept = (session.briefed, session.given) if is_resumed else (time.time(), ())
        return session._replace(briefed=briefed, given=given_with(brief, kept), ended=0)

    update_session(store, event, begin)
    return news_in(brief, before) if is_resumed else brief.text


def _note_delivery(store: Store, event: Event, brief: "Brief", agent: str) -> None:
    from memtend.audit.notes import mark_delivered

    with logged(event.name):
        mark_delivered(store, agent, brief.notes)


def _leave_note(store: Store, event: Event) -> None:
    from memtend.agent.auto_notes import note_unfinished

    _catch_up(store, event, BACKLOG)
    note_unfinished(store, event.session)


def _catch_up(store: Store, event: Event, backlog: int) -> None:
    """A failure is only logged: what the cache already holds is still worth giving."""
    with logged(event.name):
        if not store.catch_up_within(backlog):
            store.history.database.set_timeout(_LOCK_TIMEOUT_WHILE_INDEXING)
            background.start_in_background("cache", store.root)


HANDLERS: dict[Moment, Callable[[Store, Event], str | None]] = {
    "start": on_start,
    "delegate": on_delegate,
    "prompt": on_prompt,
    "tool": on_tool,
    "reply": on_reply,
    "report": on_report,
    "compact": on_compact,
    "end": on_end,
}
