"""An entry as a person edits it: its fields, cues, index line and body, saved as one."""

import re
from typing import NamedTuple

from memtend.base.characters import BOM, newline_of, one_line
from memtend.base.errors import ConflictError, MemtendError
from memtend.folder.cues import as_typed, cues_in, with_cues
from memtend.folder.entry import Entry
from memtend.folder.header import format_problem, read_header
from memtend.folder.header_edit import set_field
from memtend.folder.header_values import LIST_KEYS, Writable, items_in
from memtend.folder.layout import is_archived, kind_of
from memtend.folder.links import with_name
from memtend.folder.new_entry import body_template
from memtend.history.records import Operation
from memtend.store import edits, index_lines
from memtend.store.draft import Draft
from memtend.store.store import Store
from memtend.text.diff import merge

FIELDS = ("name", "description", "type")
BLANK = f"---\nname:\ndescription:\ntype: feedback\n---\n\n{body_template('feedback')}"


class Form(NamedTuple):
    """The fields are as the header gives them, so empty if it does not."""

    name: str
    description: str
    type: str
    body: str
    when: str = ""
    commands: str = ""
    files: str = ""


class HookEdit(NamedTuple):
    """What the index line said of the entry as editing began, if it had one, and is to say."""

    before: str | None = None
    after: str = ""

    @property
    def is_change(self) -> bool:
        return one_line(self.after) != (self.before or "")


class HookChangedError(ConflictError):
    """Someone else has reworded the index line, to `theirs`."""

    def __init__(self, theirs: str) -> None:
        super().__init__(f"Someone else changed the index line to: {theirs}")
        self.theirs = theirs


def read_form(text: str) -> Form | None:
    """None if the header is in too much doubt to be changed field by field."""
    header = read_header(text)
    if header.problem or format_problem(text):
        return None
    name, description, type = (one_line(header.get(key)) for key in FIELDS)
    # The blank line below a header belongs with it.
    body = re.sub(r"\A[ \t]*\r?\n", "", header.body) if header.blocks else header.body
    cues = (as_typed(header.get_items(key)) for key in LIST_KEYS)
    return Form(name, description, type, body, *cues)


def filled(text: str, form: Form) -> str:
    """`text` with what differs in `form` spliced in. An emptied field is taken out."""
    if (old := read_form(text)) is None:
        raise MemtendError("The header cannot be changed field by field. Edit the raw file.")
    for key, before, after in zip(FIELDS, old, map(one_line, form[: len(FIELDS)]), strict=False):
        if after != before:
            text = set_field(text, key, after or None)
    typed = {
        key: getattr(form, key) for key in LIST_KEYS if getattr(form, key) != getattr(old, key)
    }
    text = with_cues(text, {key: items_in(line) for key, line in typed.items()})
    if form.body == old.body:
        return text
    head = text.removesuffix(old.body)
    is_open = head.strip(BOM) and not head.endswith("\n")
    return head + newline_of(text) * bool(is_open) + form.body


def add_from_form(store: Store, text: str, hook: str = "") -> Operation:
    """Add the entry in the style of its folder. Its index line has `hook`, or the description."""
    header = read_header(text)
    if header.problem:
        raise MemtendError(header.problem)
    if missing := [key for key in FIELDS if not header.get(key)]:
        raise MemtendError(f"Fill in the {' and the '.join(missing)}.")
    keys = (key for key in (*header.fields, *header.metadata) if key.lower() != "metadata")
    others = {key: header.get(key) for key in keys if key.lower() not in (*FIELDS, *LIST_KEYS)}
    metadata: dict[str, Writable] = {**others, **cues_in(text)}
    fields = {key: header.get(key) for key in FIELDS} | {"body": header.body, "hook": hook}
    return store.perform("add", lambda draft: edits.add(draft, metadata=metadata, **fields))


def save_edit(store: Store, path: str, text: str, base: str, hook: HookEdit) -> Operation:
    """Save an edit that began from `base`, and all that follows from it, as one step for undo.

    What others changed meanwhile stays. An index line that only repeated the name or the
    description goes on doing so, and so do wikilinks that gave the name.
    """

    def plan(draft: Draft) -> None:
        current = draft.read(path)
        if current not in (None, base) and (merged := _merge_forms(base, text, current or "")):
            edits.save(draft, path, merged, current)
        else:
            edits.save(draft, path, text, base)
        if kind_of(path) == "entry" and not is_archived(path):
            before, after = read_form(base), read_form(text)
            _set_hook(draft, path, hook, before, after)
            if before and after and before.name and after.name not in ("", before.name):
                _follow_name(draft, path, before.name, after.name)
        draft.describe("edit", [path])

    return store.perform("edit", plan)


def _merge_forms(base: str, ours: str, theirs: str) -> str | None:
    """Field by field, since neighbouring lines of a header would clash as mere lines."""
    old, mine, other = map(read_form, (base, ours, theirs))
    if not (old and mine and other) or filled(base, mine) != ours:
        return None
    body = merge(old.body, mine.body, other.body)
    sides = list(zip(*(each._replace(body=body.text) for each in (old, mine, other)), strict=True))
    if body.conflicted or any(len(set(values)) == len(values) for values in sides):
        return None
    return filled(theirs, Form._make(other if mine == old else mine for old, mine, other in sides))


def _set_hook(draft: Draft, path: str, hook: HookEdit, old: Form | None, new: Form | None) -> None:
    present = draft.catalog.hook_of(path)
    wanted = one_line(hook.after)
    if not hook.is_change:
        if old and new and present == old.description and new.description not in ("", present):
            index_lines.set_hook(draft, path, new.description)
    elif present is None:
        entry = draft.catalog.entry(path) or Entry(path, path)
        entry = entry._replace(name=new.name or entry.name, type=new.type) if new else entry
        index_lines.list_entries(draft, [entry._replace(description=wanted)])
    elif present in (hook.before, wanted):
        index_lines.set_hook(draft, path, wanted)
    else:
        raise HookChangedError(present)


def _follow_name(draft: Draft, path: str, old: str, new: str) -> None:
    resolver = draft.resolver()
    for source in dict.fromkeys(
        [*draft.catalog.backlinks(path), *draft.catalog.indexes_naming(path)]
    ):
        if not draft.history.heads.get(source).problem and (text := draft.read(source)):
            draft.amend(source, with_name(text, source, resolver, path, old, new), incidental=True)
