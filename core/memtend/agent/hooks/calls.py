"""A tool call that is about to run: whether to stop it, and what to tell the agent with it.

`stores` are those that the session works with: its role's, its project's and the global one.
"""

from collections.abc import Callable, Sequence

from memtend.agent.hooks.answers import Stop
from memtend.agent.hooks.events import Event
from memtend.agent.hooks.log import logged
from memtend.store.store import Store

# One that fails is logged, and the others still have their say.
_STOPPERS: tuple[Callable[[Store, Event], Stop | None], ...] = ()
_TELLERS: tuple[Callable[[Sequence[Store], Event], str], ...] = ()


def stop_for(stores: Sequence[Store], event: Event) -> Stop | None:
    """A refusal outweighs a question."""
    stops = []
    for store in stores:
        for stopper in _STOPPERS:
            with logged(event.name):
                stops.append(stopper(store, event))
    return min(filter(None, stops), key=lambda stop: stop.how != "deny", default=None)


def context_for_call(stores: Sequence[Store], event: Event) -> str:
    """It reaches the agent only with the tool's result, so it prevents nothing."""
    parts = []
    for teller in _TELLERS:
        with logged(event.name):
            parts.append(teller(stores, event))
    return "\n\n".join(filter(None, parts))
