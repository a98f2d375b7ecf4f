"""What is known about one file of a memory folder, short of its text."""

import re
from typing import Literal, NamedTuple

from memtend.folder.layout import Kind, is_archived, live_path, stem_of

# What the agent is told of an entry that is `conflicted`.
IN_CONFLICT = "in conflict after a sync: ask the user which side holds"
# After a path, among those that a session was given: it has only been pointed to that entry.
POINTED = "#pointer"
TYPES = ("user", "feedback", "project", "reference")
STATUSES = ("COMPLETE", "HIGH PRIORITY", "STRATEGIC", "ON HOLD", "SUPERSEDED")

# Named in the part of the main index that the agent loads, past that part, only in another
# index, or nowhere.
Placement = Literal["loaded", "cut", "secondary", "unindexed"]


class Entry(NamedTuple):
    """A memory file. Text fields are empty when the file does not give them.

    `target` is where a symbolic link leads. Until the person has seen one out of the folder, it
    is `withheld`: nothing here comes from its target. `conflicted` is for an unsettled sync.
    `modified` is when what it says last changed: bookkeeping in its header does not count.
    `label` is the text of its link in an index, and `section` the heading above that.
    `when` has its cues, and `commands` and `files` the triggers written in its header.
    """

    path: str
    name: str
    description: str = ""
    type: str = ""
    status: str = ""
    tier: int | None = None
    superseded_by: str = ""
    kind: Kind = "entry"
    created: float = 0.0
    modified: float = 0.0
    placement: Placement = "unindexed"
    problem: str = ""
    target: str = ""
    withheld: bool = False
    conflicted: bool = False
    label: str = ""
    section: str = ""
    when: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    files: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        """What to call it before a person: its label, or else its name, made readable."""
        if self.kind != "entry":
            return self.name if self.kind == "instructions" else self.path
        stem = stem_of(live_path(self.path))
        label = re.sub(r"\*\*|`", "", self.label).strip()
        is_file_name = label == stem or (label.endswith(".md") and self.path.endswith(label))
        return label if label and not is_file_name else _readable(self.name)

    @property
    def indexed(self) -> bool:
        return self.placement != "unindexed"

    @property
    def superseded(self) -> bool:
        return bool(self.superseded_by) or self.status == "SUPERSEDED"

    @property
    def is_project(self) -> bool:
        """In the plain layout, the subfolder stands for the type."""
        return self.type == "project" if self.type else self.path.lower().startswith("projects/")

    @property
    def archived(self) -> bool:
        return is_archived(self.path)


class FileState(NamedTuple):
    """A file as last seen. `data` is None when it is gone, or when `problem` kept it unread."""

    path: str
    data: bytes | None
    created: float = 0.0
    modified: float = 0.0
    problem: str = ""
    target: str = ""
    withheld: bool = False


def _readable(name: str) -> str:
    """`feedback_no_mocks` as "No mocks". A date keeps its hyphens."""
    if " " in name:
        return name
    name = re.sub(f"^(?:{'|'.join(TYPES)})[-_](?=.)", "", name)
    words = re.sub(r"_+|(?<!\d)-+|-+(?!\d)", " ", name).strip() or name
    return words[0].upper() + words[1:] if words.partition(" ")[0].islower() else words
