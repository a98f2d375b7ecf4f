"""The tools `retype`, `archive` and `prune`."""

from memtend.agent.mcp.tool import Effect, EntryType, Reference, References, Tool, entry_named
from memtend.history.records import Operation
from memtend.store.store import Store


def retype(store: Store, entry: Reference, type: EntryType) -> str:
    """Change an entry's type. A file name or index section that names the old type follows."""
    path = entry_named(store, entry).path
    operation = store.retype(path, type, follow=True)
    moved = "" if store.catalog.entry(path) else f" It is now {operation.paths[0]}."
    return _report(operation) + moved


def archive(store: Store, entries: References) -> str:
    """Move finished entries out of the index, to where `search` finds them only on request."""
    return _report(store.archive(*_paths(store, entries)))


def prune(store: Store, entries: References) -> str:
    """Remove wrong or redundant entries and their index lines. The user can restore them."""
    return _report(store.prune(*_paths(store, entries)))


def _paths(store: Store, references: list[str]) -> list[str]:
    return [entry_named(store, reference).path for reference in references]


def _report(operation: Operation) -> str:
    return f"Done: {operation.summary}." if operation.paths else "Nothing to change."


TOOLS = (Tool(retype, Effect.CHANGES), Tool(archive, Effect.CHANGES), Tool(prune, Effect.CHANGES))
