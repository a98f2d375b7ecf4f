"""An entry's triggers at a tool call: a guard stops it, and others come up once in a session."""

from collections.abc import Sequence

from memtend.agent.call_context import MOST_TRIGGERED, bases_of, notes_on, recording, triggered_by
from memtend.agent.hooks.events import Event, Stop
from memtend.agent.hooks.handlers import update_session
from memtend.agent.hooks.log import logged
from memtend.machine.global_store import prefix_of
from memtend.store.store import Store

# A session keeps these with the paths that it was given, none of which starts with a slash. They
# are apart from those, since a rule that was in the brief still belongs in front of the call.
_MARK = "/triggered/"


def stop_for_guard(store: Store, event: Event) -> Stop | None:
    if not (guards := store.history.guards.all()):
        return None
    call = event.call(bases_of(event.start_folder, [store]))
    for guard in sorted(guards, key=lambda guard: guard.mode != "deny"):
        if pattern := guard.pattern_for(call):
            from memtend.agent.guards import reason_for

            return Stop(guard.mode, reason_for(guard, pattern, prefix_of(store)))
    return None


def tell_triggered(stores: Sequence[Store], event: Event) -> str:
    if not stores:
        return ""
    found = recording(stores, event.error) if event.error else []
    subject = "this error" if found else "this call"
    call = event.call(bases_of(event.start_folder, stores))
    for each in triggered_by(stores, call):
        guard = each.store.history.guards.get(each.entry.path)
        # A refusal has quoted the rule already.
        if not (guard and guard.mode == "deny" and guard.pattern_for(call)):
            found.append(each)
    marked = {f"{_MARK}{event.listener}/{each.path}": each for each in reversed(found)}
    given = stores[0].history.agent_sessions.get(event.session).given
    marks = [mark for mark in reversed(marked) if mark not in given][:MOST_TRIGGERED]
    if not marks:
        return ""
    # Asked again under the lock: a client runs several calls, and their hooks, at once.
    with logged(event.name), stores[0].history.database.transaction():
        given = stores[0].history.agent_sessions.get(event.session).given
        marks = [mark for mark in marks if mark not in given]
        update_session(stores[0], event, lambda session: session._replace(given=(*given, *marks)))
    fresh = [marked[mark] for mark in marks]
    if text := notes_on(fresh, subject):
        with logged(event.name):
            for store, entry, why in fresh:
                store.history.usage.note_recalls(event.session, {entry.path: why})
    return text
