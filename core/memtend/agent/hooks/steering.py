"""How the person's decisions reach a session: as news, and as a refusal to write what is locked."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress

from memtend.agent.hooks.events import Event, Stop
from memtend.agent.hooks.log import logged
from memtend.agent.hooks.scope import BACKLOG
from memtend.base import news_token
from memtend.base.characters import shortened
from memtend.base.errors import BusyError
from memtend.base.filenames import is_respelling
from memtend.machine.global_store import prefix_of
from memtend.store.store import Store

_PATIENCE = 0.05


def concerns_news(event: Event) -> bool:
    if event.moment in ("prompt", "tool"):
        return news_token.may_have_news(event.listener)
    is_subagent = event.listener != event.session
    return event.moment in ("start", "end", *("delegate", "report") * is_subagent)


def news_at(stores: list[Store], event: Event) -> str:
    """Ask before the brief is made: what is decided meanwhile is then told twice, not never."""
    if event.moment in ("start", "delegate"):
        _begin_listening(stores, event)
        return _warn_of_breaches(stores)
    if event.moment in ("end", "report"):
        _stop_listening(stores, event)
        return ""
    return news_for(stores, event)


def news_for(stores: Sequence[Store], event: Event) -> str:
    if not news_token.may_have_news(event.listener):
        return ""
    token, since = news_token.current(), news_token.last_heard(event.listener)
    told = []
    for store in stores:
        # A store that is busy keeps its news for the next call.
        with logged(event.name), suppress(BusyError):
            told.append(_news_in(store, event.listener, since))
    if len(told) == len(stores):
        with logged(event.name):
            news_token.mark_heard(event.listener, token)
    if not (lines := [line for each in told for line in each]):
        return ""
    from memtend.agent.steering import OPENING

    return shortened("\n".join([OPENING, *lines]), event.client.cap // 2)


def stop_for_lock(store: Store, event: Event) -> Stop | None:
    """The file may be in any store, such as that of a role or of another project."""
    for file in event.files if event.may_break_a_lock else ():
        for root in filter(store.registry.find, file.parents):
            owner = store if root == store.root else store.beside(root)
            for path in owner.history.locks.all():
                if root / path == file or is_respelling(root / path, file):
                    from memtend.store.locks import refusal

                    return Stop("deny", f"memtend: {refusal(path)}")
    return None


def _begin_listening(stores: Sequence[Store], event: Event) -> None:
    """What came before a new context is no news to it. One that goes on keeps its place."""
    is_new = event.text("source") not in ("resume", "compact")
    token, since = news_token.current(), news_token.last_heard(event.listener)
    for store in stores:
        news = store.history.news
        # One that is busy goes by the time of this answer.
        with suppress(BusyError), _in_a_hurry(store):
            heard = None if is_new else news.heard(event.listener, since)
            news.listen(event.listener, heard)
    news_token.mark_heard(event.listener, token if is_new else b"behind")


def _stop_listening(stores: Sequence[Store], event: Event) -> None:
    for store in stores:
        with suppress(BusyError), _in_a_hurry(store):
            store.history.news.leave(event.listener)
    news_token.drop_listener(event.listener)


def _warn_of_breaches(stores: Sequence[Store]) -> str:
    if not (guarded := [store for store in stores if store.history.locks.all()]):
        return ""
    from memtend.agent.steering import breach_warnings

    for store in guarded:
        with suppress(BusyError):
            store.catch_up_within(BACKLOG)
    return "\n".join(line for store in guarded for line in breach_warnings(store, prefix_of(store)))


def _news_in(store: Store, listener: str, since: float) -> list[str]:
    """One token stands for all stores. Most have nothing to tell, and telling is slow to load."""
    history, news = store.history, store.history.news
    with history.database.transaction():
        is_quiet = not news.after(news.heard(listener, since))
        if is_quiet and not history.instruction_files.maybe_changed():
            news.listen(listener)
            return []
    from memtend.agent.steering import take_news

    return take_news(store, listener, since, prefix_of(store))


def _in_a_hurry(store: Store) -> AbstractContextManager[None]:
    """A transaction that waits neither for the disk nor for a first index, which takes seconds."""
    database = store.history.database
    database.set_durable(False)
    database.set_timeout(_PATIENCE)
    return database.transaction()
