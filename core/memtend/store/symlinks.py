"""Entries that are symbolic links.

History holds where a link leads and never what is there, so nothing that is made from history can
carry the target's text. The head's problem keeps every writer away. The text is read on demand.
"""

from memtend.base.characters import decode
from memtend.base.errors import MemtendError
from memtend.folder.layout import INDEX
from memtend.folder.scan import leads_out, link_in, read_target
from memtend.history.history import History
from memtend.history.records import Head


def placeholder(link: str) -> bytes:
    """The version that history keeps for a link."""
    return f"A symbolic link to {link}\n".encode()


def needs_consent(head: Head) -> bool:
    """Whether it leads out of the folder. The client itself follows `MEMORY.md` anywhere."""
    return leads_out(head.problem) and head.path != INDEX


def is_withheld(history: History, head: Head) -> bool:
    """Whether the agent may not have the target yet, as the person has not seen the link."""
    return needs_consent(head) and history.is_unseen(head)


def text_at(history: History, path: str) -> str:
    """The file as of the last look or, for a link, its target, whether or not that is withheld."""
    head = history.heads.get(path)
    return decode(read_target(head.problem)) if link_in(head.problem) else history.text(head.blob)


def refuse_link(history: History, path: str) -> None:
    if link := link_in(history.heads.get(path).problem):
        raise MemtendError(
            f"{path} is a symbolic link, and memtend writes through none. Edit {link}."
        )
