"""New entries, named and written like those already in their folder."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

from memtend.base.characters import BOM, newline_of
from memtend.folder import layout
from memtend.folder.header import read_header
from memtend.folder.header_edit import set_field
from memtend.folder.header_values import Writable
from memtend.folder.owners import BASIC_MEMORY, CLAUDE, CURSOR, Owner

T = TypeVar("T")

# Most file systems allow 255 bytes; a prefix, a suffix and a temporary name must fit too.
_MAX_STEM_BYTES = 100
_FOLDER_TYPES = {"projects": "project", "people": "user", "patterns": "feedback", "ideas": "idea"}


class Style(NamedTuple):
    """The habits of a folder. The defaults are for an empty one."""

    type_prefix: str = "_"  # what joins the type to the rest of a file name; "" for no prefix
    separator: str = "_"
    nested_type: bool = True
    newline: str = "\n"
    subfolders: Mapping[str, str] = {}  # by type


def style_of(samples: Mapping[str, str]) -> Style:
    """What most of the entries in `samples`, a mapping of path to text, have in common."""
    headers = {
        path: read_header(text)
        for path, text in samples.items()
        if layout.kind_of(path) == "entry" and not layout.is_archived(path)
    }
    types = {path: header.get("type").lower() for path, header in headers.items()}
    names = [_split_prefix(layout.stem_of(path).lower(), type) for path, type in types.items()]
    is_plain = (layout.main_index(samples) or "").lower() == layout.PLAIN_INDEX
    default = Style("", "-") if is_plain else Style()
    separators = (mark for _, rest in names for mark in "_-" if mark in rest)
    nested = ("type" in headers[path].metadata for path, type in types.items() if type)
    return Style(
        type_prefix=_commonest((prefix for prefix, _ in names), default.type_prefix),
        separator=_commonest(separators, default.separator),
        nested_type=_commonest(nested, default.nested_type),
        newline=_commonest(map(newline_of, samples.values()), default.newline),
        subfolders=_subfolders(types, _FOLDER_TYPES if is_plain and not types else ()),
    )


def new_entry(
    *,
    type: str,
    name: str,
    description: str,
    body: str,
    metadata: Mapping[str, Writable],
    style: Style,
    owner: Owner = CLAUDE,
) -> tuple[str, str]:
    """The path and text of a new entry. The path may be taken: see `layout.free_path`."""
    if owner.is_other:
        stem = _unreserved(file_name(name, style.separator))
        path = stem + (layout.RULE_EXTENSION if owner == CURSOR else ".md")
        text = _for_another_tool(owner, name, description, body)
        return path, text.replace("\n", style.newline)
    # An existing key stays where it is, so this skeleton decides where the type goes.
    text = "---\n---\n" if style.nested_type else "---\ntype:\n---\n"
    fields = {"name": name, "description": description, "type": type or None}
    extras = {key: value for key, value in metadata.items() if key.lower() not in fields}
    for key, value in (fields | extras).items():
        text = set_field(text, key, None if value == () else value)
    if body := body.removeprefix(BOM).replace("\r\n", "\n").strip("\n"):
        text += f"\n{body}\n"

    stem = file_name(name, style.separator)
    if type and style.type_prefix:
        prefix = file_name(type, style.separator)
        stem = prefix + style.type_prefix + _split_prefix(stem, prefix)[1]
    path = posixpath.join(style.subfolders.get(type.lower(), ""), _unreserved(stem) + ".md")
    return path, text.replace("\n", style.newline)


def body_template(type: str) -> str:
    """What a new entry starts from. Rules and project notes carry their reason and their use."""
    return "\n\n**Why:** \n\n**How to apply:** \n" if type in ("feedback", "project") else ""


def file_name(text: str, separator: str = "") -> str:
    """A stem that is safe on every platform and means an ordinary entry.

    Words are joined by `separator`. Without one, the dashes and underscores in `text` are kept.
    """
    text = unicodedata.normalize("NFC", text.lower()).removesuffix(".md")
    kept = "" if separator else "-_"
    # Marks count as letters: many scripts write their vowels with them.
    spaced = "".join(c if unicodedata.category(c)[0] in "LMN" or c in kept else " " for c in text)
    stem = (separator or ("_" if "_" in text else "-")).join(spaced.split())
    stem = stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore").strip("-_")
    return _unreserved(stem or "entry")


def _for_another_tool(owner: Owner, name: str, description: str, body: str) -> str:
    """Where the header has no place for the name or the description, they open the text."""
    body = body.removeprefix(BOM).replace("\r\n", "\n").strip("\n")
    header = ""
    if owner == CURSOR:
        header = set_field(
            "---\ndescription:\nalwaysApply: false\n---\n", "description", description
        )
    elif owner == BASIC_MEMORY:
        header = "---\ntitle:\ntype: note\npermalink:\n---\n"
        header = set_field(set_field(header, "title", name), "permalink", file_name(name, "-"))
    title = "" if body.startswith("# ") else f"# {name}"
    lead = "" if owner == CURSOR or description in body else description
    return "\n\n".join(filter(None, (header.rstrip("\n"), title, lead, body))) + "\n"


def _unreserved(stem: str) -> str:
    """`stem`, with a suffix if it has a special meaning to Windows, memtend or the agent."""
    is_reserved = (
        re.fullmatch(layout.WINDOWS_DEVICES, stem) or layout.kind_of(f"{stem}.md") != "entry"
    )
    # On a file system that ignores case, the agent would take claude.md for its instructions.
    return f"{stem}-note" if is_reserved or stem in ("claude", "agents") else stem


def _split_prefix(stem: str, type: str) -> tuple[str, str]:
    """The mark that follows `type` at the start of `stem`, if any, and the rest of the stem."""
    if type and stem.startswith((f"{type}_", f"{type}-")):
        return stem[len(type)], stem[len(type) + 1 :]
    return "", stem


def _subfolders(types: Mapping[str, str], expected: Iterable[str]) -> dict[str, str]:
    """The subfolder named after each type, unless most entries of that type lie at the top."""
    folders = {path.partition("/")[0] for path in types if "/" in path} | set(expected)
    chosen = {}
    for folder in sorted(folders):
        name = folder.lower()
        for type in (name, name.removesuffix("s"), _FOLDER_TYPES.get(name, name)):
            if _commonest(("/" in path for path in types if types[path] == type), True):
                chosen[type] = folder
    return chosen


def _commonest(votes: Iterable[T], default: T) -> T:
    """`default` also wins a tie."""
    counts = Counter(votes)
    return max([default, *counts], key=counts.__getitem__)
