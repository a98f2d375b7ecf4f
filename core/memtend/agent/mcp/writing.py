"""The tools `remember` and `update`."""

from typing import Annotated

from pydantic import Field

from memtend.agent.mcp.guard import refuse_secrets
from memtend.agent.mcp.tool import Effect, EntryType, Reference, Tool, entry_named
from memtend.agent.write_check import problem_with
from memtend.base.characters import one_line
from memtend.base.errors import MemtendError
from memtend.machine.roles import role_subfolders
from memtend.search.duplicates import near_duplicates
from memtend.store.draft import Draft
from memtend.store.edits import Revision, revise
from memtend.store.store import Store

# One huge line would push the rest of the index past what the agent loads.
_Description = Annotated[
    str, Field(max_length=500, description="One specific line, for the index.")
]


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
) -> str:
    """Save one lasting fact as a new entry, with its line in the index.

    Not for task state, or for what the code or git history already says. Points out a
    near-duplicate, and refuses a secret.
    """
    if not (name.strip() and description.strip() and body.strip()):
        raise MemtendError("Nothing was saved. Fill in each of name, description and body.")
    # The description may be what shows a value in the body to be a key.
    refuse_secrets(f"{description}\n{body}", "the description and body")
    # Calls run in parallel, and each must see what the others saved.
    with store.lock.transaction():
        store.catch_up()
        roles = role_subfolders(store)
        if existing := _saved_already(store, name, body, roles):
            return f"Already saved as {existing}."
        near = near_duplicates(store.catalog, f"{name} {description}", body)
        similar = [other for other in near if not other.path.startswith(roles)]
        entry = store.add(type=type, name=name, description=description, body=body)
    lines = [f"Saved {entry.path}."]
    if entry.placement == "cut":
        lines.append("The index is too long, so its line will not load. `archive` what is done.")
    if similar:
        lines += [f"Near-duplicate: {other.path}: {other.description}" for other in similar]
        lines.append("If it is the same fact, `update` one entry and `prune` the other.")
    return "\n".join([*lines, problem_with(store, [entry.path])]).rstrip()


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


def update(
    store: Store,
    entry: Reference,
    old_text: Annotated[str, Field(description="Exact text that occurs once in the file.")] = "",
    new_text: Annotated[str, Field(description="What replaces old_text; empty deletes it.")] = "",
    append: Annotated[str, Field(description="Text to add at the end.")] = "",
    description: _Description = "",
) -> str:
    """Correct or extend an entry: replace a passage, append, or set the description.

    They can be combined. The rest of the file stays as it is.
    """
    if new_text and not old_text:
        raise MemtendError("Give the old_text that new_text replaces, or use append to add text.")
    if not (old_text or append.strip() or description.strip()):
        raise MemtendError("Give old_text and new_text, or append, or description.")
    found = entry_named(store, entry)

    def plan(draft: Draft) -> None:
        before = draft.text(found.path)
        revise(draft, found.path, Revision(old_text, new_text, append, description))
        # A value may look like a secret only beside the words that were already there.
        refuse_secrets(draft.text(found.path), "the updated file", before=before)

    if not store.perform("edit", plan).paths:
        return f"{found.path} already says that."
    was = f" Its description was: {found.description}" if description and found.description else ""
    return f"Updated {found.path}.{was}\n{problem_with(store, [found.path])}".rstrip()


TOOLS = (Tool(remember, Effect.ADDS), Tool(update, Effect.CHANGES, quoting=("old_text",)))
