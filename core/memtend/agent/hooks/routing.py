"""Which of a session's stores an event goes to, and how their answers are put together."""

from contextlib import suppress

from memtend.agent.hooks import background, handlers, steering
from memtend.agent.hooks.events import Answer, Event
from memtend.agent.hooks.log import logged, record_run
from memtend.agent.hooks.scope import BACKLOG, LOCK_TIMEOUT, Scope, empty_long_logs
from memtend.base.characters import utf16_length
from memtend.base.errors import BusyError
from memtend.machine.global_store import global_root
from memtend.store.registry import Registration
from memtend.store.store import Store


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
        if steering.concerns_news(event):
            informants, _ = scope.stores_of(event)
            news = steering.news_at(informants, event)
    second = ""
    with logged(event.name):
        second = _in_second_store(event, scope)
    context = handle(_leaving_room_for(news + second, event), scope)
    # A log is emptied only as the last connection to it closes.
    for store in informants:
        empty_long_logs(store)
    context = "\n\n".join(filter(None, (news, context, second)))
    if event.moment == "tool" and (event.error or not event.client.can_tell):
        with logged(event.name):
            context = "\n\n".join(filter(None, (context, _about_call(event, scope).context)))
    return Answer(context)


def rehearse(event: Event, scope: Scope) -> None:
    """Open and load all that this prompt would need, and record nothing of it."""
    from memtend.agent.prompt_context import context_for

    for store in scope.stores_of(event)[0]:
        if store.catch_up_within(BACKLOG):
            context_for(store, event.text("prompt"))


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
        empty_long_logs(store)


def _leaving_room_for(text: str, event: Event) -> Event:
    client = event.client._replace(cap=event.client.cap - utf16_length(text))
    return Event(client, event.payload, event.notices)


def _about_call(event: Event, scope: Scope) -> Answer:
    from memtend.agent.hooks.calls import about_call

    return about_call(event, scope)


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
            empty_long_logs(store)
        # Last, so that the new process does not compete with the hook.
        background.keep_transcript(project.root if project else None, event)
        background.sync_stores(registry, own, event)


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
