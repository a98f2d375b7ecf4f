"""The tools `search` and `read`."""

from collections.abc import Callable
from itertools import chain, zip_longest
from pathlib import Path
from typing import Annotated

from pydantic import Field

from memtend.agent.mcp.tool import Effect, Reference, Tool, entry_named
from memtend.agent.unreadable import refusal_of, require_utf8
from memtend.base.characters import one_line, printable
from memtend.base.clock import long_age
from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry
from memtend.folder.layout import ARCHIVE
from memtend.machine.global_store import GLOBAL_PREFIX, global_beside, is_global
from memtend.machine.roles import role_subfolders
from memtend.search.fulltext import SNIPPET_LENGTH
from memtend.search.hits import Filter, Hit
from memtend.search.passages import shortened_at_word
from memtend.search.recall import IN_CONFLICT
from memtend.store.store import Store
from memtend.sweep.relative_dates import dated_passage
from memtend.text.diff import with_sides_named

PAGE_LENGTH = 10_000
_MOST_HITS = 25
# Asked for when some will be other roles'.
_MOST_SIFTED = 200


def search(
    store: Store,
    query: Annotated[str, Field(min_length=1, description="Keywords or a whole question.")],
    archived: Annotated[bool, Field(description="Search the archive instead.")] = False,
    limit: Annotated[int, Field(ge=1, le=_MOST_HITS, description="How many results.")] = 5,
) -> str:
    """Search memory, including entries that the index leaves out.

    Gives the path, type, age, description and best passage of each, best first.
    """
    where = Filter(archived=archived)
    with global_beside(store) as shared:
        stores = {"": store} | ({GLOBAL_PREFIX: shared} if shared else {})
        found = _results(stores, Store.search, query, limit + 1, where)
        hits = found or _results(stores, Store.find, query, limit + 1, where)
    if not hits:
        elsewhere = "" if archived else ", or archived=true for finished work"
        return f"Nothing found. Try other words{elsewhere}."
    results = hits[:limit]
    if len(hits) > limit:
        results.append(f"[More entries match. Use other words, or a limit up to {_MOST_HITS}.]")
    return "\n".join(results)


def read(
    store: Store,
    entry: Reference,
    offset: Annotated[int, Field(ge=0, description="The character to start from.")] = 0,
) -> str:
    """Read an entry, an archived one, or the index. A long file comes in parts."""
    with global_beside(store) as shared:
        if shared and (entry.startswith(GLOBAL_PREFIX) or Path(entry).is_relative_to(shared.root)):
            return GLOBAL_PREFIX + _page(shared, entry.removeprefix(GLOBAL_PREFIX), offset)
    return _page(store, entry.removeprefix(GLOBAL_PREFIX) if is_global(store) else entry, offset)


def _page(store: Store, entry: str, offset: int) -> str:
    found = entry_named(store, entry)
    text = printable(require_utf8(found.path, with_sides_named(store.read(found.path)), "read"))
    if offset > len(text):
        raise MemtendError(f"{found.path} has {len(text)} characters. Give a smaller offset.")
    if offset == 0:
        store.history.usage.note_read(store.session, found.path)
    end = offset + PAGE_LENGTH
    rest = f"\n[Cut at {end} of {len(text)} characters. For the rest, read with offset={end}.]"
    return f"{_heading(found)}\n{text[offset:end]}{rest if end < len(text) else ''}"


def _results(
    stores: dict[str, Store],
    look: Callable[[Store, str, int, Filter], list[Hit]],
    query: str,
    limit: int,
    where: Filter,
) -> list[str]:
    """Results from each store in turn, since the scores of two stores do not compare."""
    lists = []
    for label, store in stores.items():
        hits = look(store, query, limit, where)
        if roles := role_subfolders(store):
            hits = look(store, query, _MOST_SIFTED, where)
        own = [hit for hit in hits if not hit.path.removeprefix(ARCHIVE).startswith(roles)]
        lists.append([label + _result(store, hit) for hit in own[:limit]])
    return list(filter(None, chain.from_iterable(zip_longest(*lists))))


def _result(store: Store, hit: Hit) -> str:
    entry = store.catalog.entry(hit.path)
    description = shortened_at_word(one_line(hit.description), SNIPPET_LENGTH)
    details = filter(None, dict.fromkeys([description, hit.snippet]))
    if not entry:
        return "\n  ".join([hit.path, *details])
    dated = [dated_passage(store, entry, detail) for detail in details]
    return "\n  ".join([_heading(entry), *([refusal] if (refusal := refusal_of(entry)) else dated)])


def _heading(entry: Entry) -> str:
    facts = [
        entry.type,
        entry.status,
        "archived" if entry.archived else "",
        f"superseded by {entry.superseded_by}" if entry.superseded_by else "",
        IN_CONFLICT if entry.conflicted else "",
        "a link that the user has yet to see" if entry.withheld else "",
        f"changed {long_age(entry.modified)}",
    ]
    return f"{entry.path} ({', '.join(filter(None, facts))})"


TOOLS = (Tool(search, Effect.READS), Tool(read, Effect.READS))
