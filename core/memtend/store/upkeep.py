"""Work on the cache that may take long, and so is done in the background."""

from memtend.search.semantic.status import count_pending, is_ready
from memtend.store.store import Store


def lacks_vectors(store: Store) -> bool:
    return is_ready() and count_pending(store.catalog) > 0


def fill_cache(store: Store) -> None:
    store.catch_up()
    if lacks_vectors(store):
        from memtend.search.semantic.vectors import embed_pending

        embed_pending(store.catalog)
