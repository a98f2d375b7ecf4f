"""A tool call that is about to run: whether to stop it, and what to tell the agent with it.

`stores` are those that the session works with: its role's, its project's and the global one.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress

from memtend.agent.call_context import bases_of
from memtend.agent.hooks import shortcut
from memtend.agent.hooks.events import Answer, Event, Stop
from memtend.agent.hooks.log import logged
from memtend.agent.hooks.scope import BACKLOG, Scope, empty_long_logs
from memtend.agent.hooks.steering import news_for, stop_for_lock
from memtend.agent.hooks.triggers import stop_for_guard, tell_triggered
from memtend.base.errors import BusyError, MemtendError
from memtend.machine.global_store import global_folder
from memtend.store.store import Store

# Whatever makes one of these speak must also keep `shortcut.is_idle` from being true.
# One that fails is logged, and the others still have their say.
_STOPPERS: tuple[Callable[[Store, Event], Stop | None], ...] = (
    stop_for_lock,
    stop_for_guard,
)
_TELLERS: tuple[Callable[[Sequence[Store], Event], str], ...] = (
    news_for,
    tell_triggered,
)


def about_call(event: Event, scope: Scope) -> Answer:
    stores, is_whole = scope.stores_of(event)
    try:
        is_before = event.moment == "call"
        # A refusal waits for nothing that could fail or be slow.
        stop = _stop_for(stores, event) if is_before else None
        # The person may decline, and then the client drops the context.
        if stop and (stop.how == "ask" or not event.client.can_tell):
            return Answer(stop=stop)
        if not stop:
            with logged(event.name):
                _catch_up(stores, event, scope if is_whole and scope.leaves_shortcuts else None)
        is_heard = event.client.can_tell or not is_before
        return Answer(_context_for_call(stores, event) if is_heard else "", stop)
    finally:
        for store in stores:
            empty_long_logs(store)


def only_stop(event: Event, scope: Scope) -> Answer:
    """Whether a lock or a guard stops the call. All else about it is left to the MCP server."""
    stores, is_whole = scope.stores_of(event)
    if not (stop := _stop_for(stores, event)):
        _catch_up(stores, event, scope if is_whole else None)
    return Answer(stop=stop)


def _stop_for(stores: Sequence[Store], event: Event) -> Stop | None:
    """A refusal outweighs a question."""
    stops = []
    for store in stores:
        for stopper in _STOPPERS:
            with logged(event.name):
                stops.append(stopper(store, event))
    return min(filter(None, stops), key=lambda stop: stop.how != "deny", default=None)


def _catch_up(stores: Sequence[Store], event: Event, options: Sequence[str | None] | None) -> None:
    """Take in new entries and, given the hook's `options`, leave the next call a shortcut."""
    folders = [store.root for store in stores]
    with suppress(MemtendError):  # Mending the settings changes a stamp too.
        folders.append(global_folder())
    stamps = shortcut.stamps_of(folders)
    with suppress(BusyError):
        behind = [store for store in stores if not store.catch_up_within(BACKLOG)]
        if not behind and options is not None:
            homes, bases = [str(it.home) for it in stores], bases_of(event.start_folder, stores)
            shortcut.leave_note(
                event, event.client, options, homes=homes, bases=bases, stamps=stamps
            )


def _context_for_call(stores: Sequence[Store], event: Event) -> str:
    """It reaches the agent only with the tool's result, so it prevents nothing."""
    parts = []
    for teller in _TELLERS:
        with logged(event.name):
            parts.append(teller(stores, event))
    return "\n\n".join(filter(None, parts))
