"""The tools that find, read, write and remove entries."""

from collections.abc import Callable
from itertools import chain, zip_longest
from pathlib import Path
from typing import Annotated

from pydantic import Field

from memtend.agent.mcp.tool import (
    Effect,
    EntryType,
    Reference,
    References,
    Tool,
    entry_named,
    refuse_secrets,
)
from memtend.agent.unreadable import refusal_of, require_utf8
from memtend.agent.write_check import problem_with
from memtend.base.characters import for_agent, one_line
from memtend.base.clock import long_age
from memtend.base.errors import MemtendError
from memtend.folder.cues import Cues, checked_cues, with_cues
from memtend.folder.entry import Entry
from memtend.folder.layout import ARCHIVE
from memtend.history.records import Operation
from memtend.inbox.edits import propose_plan
from memtend.machine.global_store import GLOBAL_PREFIX, global_beside, is_global
from memtend.machine.roles import role_subfolders
from memtend.search.fulltext import SNIPPET_LENGTH
from memtend.search.hits import Filter, Hit
from memtend.search.passages import shortened_at_word
from memtend.search.similar import similar_entries
from memtend.store.draft import Draft
from memtend.store.edits import Revision, revise
from memtend.store.standing import Standings
from memtend.store.store import Store
from memtend.sweep.findings import quote
from memtend.sweep.relative_dates import dated_passage
from memtend.text.diff import with_sides_named

PAGE_LENGTH = 10_000
_MOST_HITS = 25
# Asked for when some will be other roles'.
_MOST_SIFTED = 200
# One huge line would push the rest of the index past what the agent loads.
_Description = Annotated[
    str, Field(max_length=500, description="One specific line, for the index.")
]
_When = Annotated[
    tuple[str, ...] | None,
    Field(description="3-5 short phrases that the user might type when this applies."),
]
_Commands = Annotated[
    tuple[str, ...] | None,
    Field(description="Only if it is about running them: shell patterns, such as `git stash*`."),
]
_Files = Annotated[
    tuple[str, ...] | None,
    Field(description="Only if it is about editing them: globs in the project, such as `db/**`."),
]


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


def remember(
    store: Store,
    type: EntryType,
    name: Annotated[
        str, Field(max_length=100, description="A few words in kebab-case. It names the file.")
    ],
    description: _Description,
    body: Annotated[
        str,
        Field(description="Markdown. For feedback and project, add **Why:** and **How to apply:**"),
    ],
    when: _When = None,
    commands: _Commands = None,
    files: _Files = None,
) -> str:
    """Save one lasting fact as a new entry, with its line in the index.

    Not for task state, or for what the code or git history already says. Points out a
    near-duplicate, and refuses a secret.
    """
    if not (name.strip() and description.strip() and body.strip()):
        raise MemtendError("Nothing was saved. Fill in each of name, description and body.")
    # The description may be what shows a value in the body to be a key.
    refuse_secrets(f"{description}\n{body}", "the description and body")
    cues = _cues(when=when, commands=commands, files=files)
    # Calls run in parallel, and each must see what the others saved.
    with store.lock.transaction():
        store.catch_up()
        roles = role_subfolders(store)
        if existing := _saved_already(store, name, body, roles):
            return f"Already saved as {existing}."
        near = similar_entries(store.catalog, name, description, body)
        similar = [other for other in near if not other.entry.path.startswith(roles)]
        entry = store.add(type=type, name=name, description=description, body=body, metadata=cues)
    lines = [f"Saved {entry.path}."]
    if entry.placement == "cut":
        lines.append("The index is too long, so its line will not load. `archive` what is done.")
    if repeated := [other for other, differing in similar if not differing]:
        lines += [f"Near-duplicate: {other.path}: {other.description}" for other in repeated]
        lines.append("If it is the same fact, `update` one entry and `prune` the other.")
    if differences := [f"{it.entry.path}: {quote(it.differing)}" for it in similar if it.differing]:
        lines += [f"Differs from {each}" for each in differences]
        lines.append("If only one can hold, ask the user which.")
    return "\n".join([*lines, problem_with(store, [entry.path])]).rstrip()


def update(
    store: Store,
    entry: Reference,
    old_text: Annotated[str, Field(description="Exact text that occurs once in the file.")] = "",
    new_text: Annotated[str, Field(description="What replaces old_text; empty deletes it.")] = "",
    append: Annotated[str, Field(description="Text to add at the end.")] = "",
    description: _Description = "",
    when: _When = None,
    commands: _Commands = None,
    files: _Files = None,
    propose: Annotated[
        str, Field(max_length=500, description="If it is locked: your reason, for the user.")
    ] = "",
) -> str:
    """Correct or extend an entry: replace a passage, append, or set the description or a list.

    They can be combined. A list replaces the old one. The rest of the file stays as it is.
    """
    if new_text and not old_text:
        raise MemtendError("Give the old_text that new_text replaces, or use append to add text.")
    cues = _cues(when=when, commands=commands, files=files)
    if not ((rewords := old_text or append.strip() or description.strip()) or cues):
        raise MemtendError("Give old_text and new_text, or append, or description, or a list.")
    found = entry_named(store, entry)
    if cues and found.kind != "entry":
        raise MemtendError(f"{found.path} is not an entry, so it has no cues.")

    def plan(draft: Draft) -> None:
        before, modified_ns = draft.text(found.path), draft.modified_ns(found.path)
        revise(draft, found.path, Revision(old_text, new_text, append, description))
        # New cues alone make it no fresher.
        cued = with_cues(draft.text(found.path), cues)
        draft.require_known_fields(found.path, cued)
        draft.write(found.path, cued, modified_ns=None if rewords else modified_ns)
        # A value may look like a secret only beside the words that were already there.
        refuse_secrets(draft.text(found.path), "the updated file", before=before)

    if propose.strip():
        if propose_plan(store, found.path, plan, propose).state == "rejected":
            return f"The user has already rejected such a change to {found.path}."
        return f"Proposed. {found.path} holds as it is until the user accepts this in the inbox."
    if not store.perform("edit", plan).paths:
        return f"{found.path} already says that."
    was = f" Its description was: {found.description}" if description and found.description else ""
    return f"Updated {found.path}.{was}\n{problem_with(store, [found.path])}".rstrip()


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


def _cues(**given: tuple[str, ...] | None) -> Cues:
    cues = checked_cues(**given)
    for key, items in cues.items():
        refuse_secrets("\n".join(items), f"`{key}`")
    return cues


def _page(store: Store, entry: str, offset: int) -> str:
    found = entry_named(store, entry)
    text = for_agent(require_utf8(found.path, with_sides_named(store.read(found.path)), "read"))
    if offset > len(text):
        raise MemtendError(f"{found.path} has {len(text)} characters. Give a smaller offset.")
    if offset == 0:
        store.history.usage.note_read(store.session, found.path)
    end = offset + PAGE_LENGTH
    rest = f"\n[Cut at {end} of {len(text)} characters. For the rest, read with offset={end}.]"
    return f"{_heading(store, found)}\n{text[offset:end]}{rest if end < len(text) else ''}"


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
    refusal = refusal_of(entry)
    return "\n  ".join([_heading(store, entry), *([refusal] if refusal else dated)])


def _heading(store: Store, entry: Entry) -> str:
    facts = [
        entry.type,
        entry.status,
        "archived" if entry.archived else "",
        f"superseded by {entry.superseded_by}" if entry.superseded_by else "",
        "locked" if entry.path in store.history.locks.all() else "",
        Standings(store).of(entry).words,
        "a link that the user has yet to see" if entry.withheld else "",
        f"changed {long_age(entry.modified)}",
    ]
    return f"{entry.path} ({', '.join(filter(None, facts))})"


def _saved_already(store: Store, name: str, body: str, roles: tuple[str, ...]) -> str | None:
    """The path, if this call repeats an earlier one. Links go by name, so none is given twice."""
    for entry in store.catalog.lookup(one_line(name)):
        if entry.kind == "entry" and not entry.archived and not entry.path.startswith(roles):
            if one_line(store.catalog.body(entry.path)) == one_line(body):
                return entry.path
            raise MemtendError(
                f"Nothing was saved: {entry.path} already has that name. "
                "`read` and `update` it or, for a different fact, choose another name."
            )
    return None


def _paths(store: Store, references: list[str]) -> list[str]:
    return [entry_named(store, reference).path for reference in references]


def _report(operation: Operation) -> str:
    return f"Done: {operation.summary}." if operation.paths else "Nothing to change."


TOOLS = (
    Tool(search, Effect.READS),
    Tool(read, Effect.READS),
    Tool(remember, Effect.ADDS),
    Tool(update, Effect.CHANGES, quoting=("old_text",)),
    Tool(retype, Effect.CHANGES),
    Tool(archive, Effect.CHANGES),
    Tool(prune, Effect.CHANGES),
)
