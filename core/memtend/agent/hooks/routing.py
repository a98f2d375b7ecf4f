"""Which store an event goes to: a role's, the project's or the global one. And what follows it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from memtend.agent.hooks import background, handlers, steering
from memtend.agent.hooks.answers import Answer
from memtend.agent.hooks.events import Event
from memtend.agent.hooks.log import logged, record_run
from memtend.base.characters import utf16_length
from memtend.base.errors import BusyError, NoStoreError
from memtend.base.news_token import may_have_news
from memtend.base.paths import ROLE_VARIABLE, data_home
from memtend.base.settings import AUDIT_ENABLED, BACKGROUND_SYNC, KEEP_SESSIONS, mistakes
from memtend.machine.global_store import global_root
from memtend.store.registry import Registration, Registry, choose, resolved
from memtend.store.store import Store

# One MCP server serves all subagents, and outlives `/clear`. These arguments tell it who calls.
ROLE_ARGUMENT = "_role"
SESSION_ARGUMENT = "_session"
# Seconds to wait for another memtend's lock.
LOCK_TIMEOUT = 0.5
# More files than this are left to a real prompt, which hands them to another process.
BACKLOG = 300
_LONGEST_LOG = 500_000


class _Options(NamedTuple):
    folder: str | None = None
    project: str | None = None
    role: str | None = None


class Scope(_Options):
    """The options that the hook was started with, and how it comes by its stores."""

    leaves_shortcuts = True

    def registry(self) -> Registry:
        return Registry(data_home(), LOCK_TIMEOUT)

    def open(self, registry: Registry, registration: Registration, event: Event) -> Store:
        store = Store(registry, registration, "agent", event.session, LOCK_TIMEOUT)
        store.may_fork = True
        return store

    def role_of(self, event: Event) -> str:
        """The agent's type if a store has that name, else the session's role. Empty for none."""
        if (agent := event.text("agent_type")) and self._role_folder(event, agent):
            return agent
        return self.role or os.environ.get(ROLE_VARIABLE, "")

    def project_store(self, registry: Registry, event: Event) -> Registration | None:
        with suppress(NoStoreError):
            return choose(registry, self.folder, self.project, event.start_folder)
        return None

    def role_store(self, registry: Registry, event: Event, role: str) -> Registration | None:
        from memtend.folder.discovery import project_root

        folder = self._role_folder(event, role)
        return registry.register(folder, project_root(self.start_folder(event))) if folder else None

    def second_store(self, registry: Registry, event: Event) -> Registration | None:
        """The client's own folder for the project, if it has one that is not the project's."""
        find = event.client.second_memory
        folder = find(self.start_folder(event)) if find else None
        if not (folder and os.path.isdir(folder)):
            return None
        project = self.project_store(registry, event)
        if project and project.root == resolved(folder):
            return None
        return registry.register(resolved(folder), self.start_folder(event))

    def signed_input(self, event: Event) -> dict[str, Any] | None:
        """A tool call's arguments with the caller's role and session, if the tool is memtend's."""
        arguments = event.payload.get("tool_input")
        if not isinstance(arguments, dict) or not (event.own_tool and event.client.can_sign):
            return None
        return arguments | {ROLE_ARGUMENT: self.role_of(event), SESSION_ARGUMENT: event.session}

    def start_folder(self, event: Event) -> Path:
        return resolved(self.project or event.start_folder)

    def _role_folder(self, event: Event, name: str) -> Path | None:
        from memtend.machine.roles import role_folder

        return role_folder(self.start_folder(event), name, self.folder)


def respond(event: Event, scope: Scope) -> Answer:
    """The answer to any event. It reads no stream, prints nothing and does not exit."""
    if event.moment == "call":
        answer = Answer()
        with logged(event.name):
            answer = _about_call(event, scope)
        return answer._replace(arguments=scope.signed_input(event))
    if event.moment == "failure":
        return _about_call(event, scope)
    news, informants = "", list[Store]()
    with logged(event.name):
        if _concerns_news(event):
            informants, _ = _stores_of(event, scope)
            news = _news(informants, event)
    second = ""
    with logged(event.name):
        second = _in_second_store(event, scope)
    context = handle(_leaving_room_for(news + second, event), scope)
    # A log is emptied only as the last connection to it closes.
    for store in informants:
        _empty_long_logs(store)
    context = "\n\n".join(filter(None, (news, context, second)))
    if event.moment == "tool" and (event.error or not event.client.can_tell):
        with logged(event.name):
            context = "\n\n".join(filter(None, (context, _about_call(event, scope).context)))
    return Answer(context)


def only_stop(event: Event, scope: Scope) -> Answer:
    """Whether a lock or a guard stops the call. All else about it is left to the MCP server."""
    from memtend.agent.hooks import calls

    stores, is_whole = _stores_of(event, scope)
    if not (stop := calls.stop_for(stores, event)):
        calls.catch_up(stores, event, scope if is_whole else None)
    return Answer(stop=stop)


def rehearse(event: Event, scope: Scope) -> None:
    """Open and load all that this prompt would need, and record nothing of it."""
    from memtend.agent.prompt_context import context_for

    for store in _stores_of(event, scope)[0]:
        if store.catch_up_within(BACKLOG):
            context_for(store, event.text("prompt"))


def _concerns_news(event: Event) -> bool:
    if event.moment in ("prompt", "tool"):
        return may_have_news(event.listener)
    is_subagent = event.listener != event.session
    return event.moment in ("start", "end", *("delegate", "report") * is_subagent)


def _news(stores: list[Store], event: Event) -> str:
    """Ask before the brief is made: what is decided meanwhile is then told twice, not never."""
    if event.moment in ("start", "delegate"):
        steering.begin_listening(stores, event)
        return steering.warn_of_breaches(stores)
    if event.moment in ("end", "report"):
        steering.stop_listening(stores, event)
        return ""
    return steering.news_for(stores, event)


def _in_second_store(event: Event, scope: Scope) -> str:
    if not event.client.second_memory or (event.moment == "tool" and not event.may_leave_a_trace):
        return ""
    registry = scope.registry()
    if not (registration := scope.second_store(registry, event)):
        return ""
    from memtend.agent.hooks.second_memory import follow

    store = scope.open(registry, registration, event)
    try:
        return follow(store, event)
    finally:
        _empty_long_logs(store)


def _leaving_room_for(text: str, event: Event) -> Event:
    client = event.client._replace(cap=event.client.cap - utf16_length(text))
    return Event(client, event.payload, event.notices)


def _about_call(event: Event, scope: Scope) -> Answer:
    from memtend.agent.hooks import calls

    stores, is_whole = _stores_of(event, scope)
    try:
        is_before = event.moment == "call"
        # A refusal waits for nothing that could fail or be slow.
        stop = calls.stop_for(stores, event) if is_before else None
        # The person may decline, and then the client drops the context.
        if stop and (stop.how == "ask" or not event.client.can_tell):
            return Answer(stop=stop)
        if not stop:
            with logged(event.name):
                calls.catch_up(
                    stores, event, scope if is_whole and scope.leaves_shortcuts else None
                )
        is_heard = event.client.can_tell or not is_before
        return Answer(calls.context_for_call(stores, event) if is_heard else "", stop)
    finally:
        for store in stores:
            _empty_long_logs(store)


def _stores_of(event: Event, scope: Scope) -> tuple[list[Store], bool]:
    """The role's, the project's, the client's and the global one, if there. And if all opened."""
    registry = scope.registry()
    role, shared = scope.role_of(event), global_root()
    found = (
        scope.role_store(registry, event, role) if role else None,
        scope.project_store(registry, event),
        scope.second_store(registry, event),
        registry.register(shared) if shared else None,
    )
    stores, registrations = [], {each.root: each for each in found if each}
    for registration in registrations.values():
        with logged(event.name):
            stores.append(scope.open(registry, registration, event))
    return stores, len(stores) == len(registrations)


def handle(event: Event, scope: Scope) -> str:
    """Pass the event to the store that it concerns: a role's, the project's or the global one."""
    if event.moment == "tool" and not event.may_leave_a_trace:
        return ""
    record_run()
    registry = scope.registry()

    def opened(registration: Registration | None) -> Store | None:
        return registration and scope.open(registry, registration, event)

    project = opened(scope.project_store(registry, event))
    own = project
    try:
        _follow_instructions(project, event, scope)
        if role := scope.role_of(event):
            own = opened(scope.role_store(registry, event, role))
            if own and not (project and project.root == own.root):
                return _as_role(role, own, project, event)
            if project and not own:
                return _without_role_store(project, event)
        if project:
            return handlers.HANDLERS[event.moment](project, event) or ""
        if event.moment == "start":
            from memtend.agent.brief.compose import notices_for

            with logged(event.name):
                event.notices.extend(notices_for(scope.start_folder(event)))
        answer = ""
        with logged(event.name):
            root = global_root()
            shared = opened(registry.register(root) if root else None)
            answer = handlers.with_global_only(shared, event) if shared else ""
        return "\n".join(filter(None, [*event.notices, answer]))
    finally:
        for store in filter(None, (project, own)):
            _empty_long_logs(store)
        # Last, so that the new process does not compete with the hook.
        _keep_in_background(project.root if project else None, event)
        _sync_in_background(registry, own, event)


def _follow_instructions(project: Store | None, event: Event, scope: Scope) -> None:
    """A prompt does not wait for this: it only catches up with the files already followed."""
    if project and event.moment in ("start", "tool", "reply"):
        from memtend.agent.hooks.instructions import notice

        # If history is busy, the next hook can do it.
        project.history.database.set_timeout(LOCK_TIMEOUT / 5)
        with logged(event.name), suppress(BusyError):
            notice(project, event, scope.start_folder(event))
        project.history.database.set_timeout(LOCK_TIMEOUT)


def _as_role(role: str, own: Store, project: Store | None, event: Event) -> str:
    """Handle the event in a role's own store. A task delegated to the role counts as a session."""
    is_delegate = event.text("agent_type") == role
    if event.moment == "start":
        return handlers.on_start(own, event, project, role)
    if event.moment == "delegate" and is_delegate:
        # No hook is told the task, but it counts as a request.
        handlers.update_session(own, event, lambda session: session.with_request(""))
        return handlers.on_start(own, event, project, role)
    if event.moment == "delegate":
        return handlers.on_delegate(own, event, project)
    if event.moment == "report" and is_delegate:
        handlers.on_reply(own, event)
        handlers.on_end(own, event)
        return ""
    answer = handlers.HANDLERS[event.moment](own, event) or ""
    # The client tells a subagent of the project's memory too, so it may write there.
    remark = handlers.on_tool(project, event) if project and event.moment == "tool" else ""
    return answer or remark


def _without_role_store(project: Store, event: Event) -> str:
    """A role with no store gets the project's rules, as any subagent does, and leaves no notes."""
    if event.moment in ("start", "delegate"):
        return handlers.on_delegate(project, event)
    return handlers.on_tool(project, event) if event.moment == "tool" else ""


def _empty_long_logs(store: Store) -> None:
    """Close the store if a write-ahead log has grown long, which empties that log.

    A hook otherwise exits without closing, which is quicker, but each open reads the whole log.
    """
    for database in (store.history.database.path, store.catalog.path):
        with suppress(OSError):
            if os.path.getsize(f"{database}-wal") > _LONGEST_LOG:
                store.close()


def _keep_in_background(root: Path | None, event: Event) -> None:
    if event.moment not in ("start", "compact", "end"):
        return
    if any(each.stops_keeping for each in mistakes()):
        return
    transcript = event.text("transcript_path")
    with logged(event.name):
        if root and transcript and AUDIT_ENABLED.read():
            background.start_in_background("audit", root, transcript)
        if KEEP_SESSIONS.read():
            background.start_in_background(
                "sessions", root, str(event.start_folder), event.session, transcript
            )


def _sync_in_background(registry: Registry, own: Store | None, event: Event) -> None:
    if event.moment not in ("start", "end"):
        return
    with logged(event.name):
        if not BACKGROUND_SYNC.read_or_default() or any(m.stops_syncing for m in mistakes()):
            return
        from memtend.history.syncs import read_state

        stores = [own] if own else []
        shared = registry.find(root) if (root := global_root()) else None
        if shared and not (own and own.root == shared.root):
            stores.append(Store(registry, shared, timeout=LOCK_TIMEOUT))
        for store in stores:
            if read_state(store.history):
                background.start_in_background("sync", store.root)
