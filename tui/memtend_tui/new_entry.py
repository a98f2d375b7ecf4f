"""A new entry is typed into a form in the editor, and exists only once it is saved."""

from memtend.base.errors import MemtendError
from memtend.folder.header import read_header
from memtend.folder.new_entry import body_template
from memtend.history.records import Operation
from memtend.store.store import Store

# What history calls the drafts of an entry that never got a file.
UNTITLED = "untitled.md"

_REQUIRED = ("name", "description", "type")


def blank_form() -> str:
    return f"---\nname: \ndescription: \ntype: feedback\n---\n\n{body_template('feedback')}"


def add_from_form(store: Store, form: str) -> Operation:
    """Add the entry in the style of its folder, with its index line."""
    header = read_header(form)
    if header.problem:
        raise MemtendError(header.problem)
    if missing := [key for key in _REQUIRED if not header.get(key)]:
        raise MemtendError(f"Fill in the {' and the '.join(missing)}.")
    keys = [*header.fields, *header.metadata]
    entry = store.add(
        type=header.get("type"),
        name=header.get("name"),
        description=header.get("description"),
        body=header.body,
        metadata={
            key: header.get(key) for key in keys if key.lower() not in (*_REQUIRED, "metadata")
        },
    )
    added = store.log(entry.path, limit=1)[0]
    return Operation(added.operation, added.action, f"add {entry.path}", (entry.path,))
