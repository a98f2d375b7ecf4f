"""Files that are refused by name and cause, since the agent would get them garbled."""

from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry

_REFUSAL = "It is saved as UTF-16, or holds NUL bytes. Save it as UTF-8."
# The byte order marks of UTF-16, as `decode` gives them.
_MARKS = ("\udcff\udcfe", "\udcfe\udcff")


def refusal_of(file: Entry) -> str:
    """What stands in for the file's text, or nothing if that can be given."""
    return _REFUSAL if "UTF-16" in file.problem else ""


def require_utf8(name: str, text: str, verb: str) -> str:
    """The text, unless it cannot be passed on or added to."""
    if "\0" in text or text.startswith(_MARKS):
        raise MemtendError(f"Cannot {verb} {name}. {_REFUSAL}")
    return text
