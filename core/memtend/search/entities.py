"""Which entries stand for a person, a project or an organisation, and the names they answer to."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtend.folder.entry import Entry
from memtend.folder.header import Header, read_header
from memtend.folder.layout import stem_of
from memtend.text.common_words import is_common
from memtend.text.words import fold, is_cjk, name_words

KINDS = ("person", "project", "organisation")
FOLDERS = {
    "people": "person",
    "projects": "project",
    "organisations": "organisation",
    "organizations": "organisation",
}
_SPELLINGS = {kind: kind for kind in KINDS} | {"organization": "organisation"}
# The file that speaks for a folder, as in `projects/atlas/overview.md`.
_FRONT_PAGES = ("readme", "overview")
_LABEL = r"(?i)^(?:person|people|project|organi[sz]ation|reference|user|dr|mrs?|ms|prof)[-_:. ]+"
_REMARK = r"\s[-—–|]\s|[(:,（：—]"
_LEGAL_FORMS = ("inc", "ltd", "llc", "corp", "corporation", "gmbh", "ag", "plc", "co")
_MOST_WORDS = 12


class EntityRows(NamedTuple):
    entities: Sequence[tuple[str, str, str]] = ()
    names: Sequence[tuple[str, str, bool]] = ()


def entity_rows(entry: Entry, data: bytes) -> EntityRows:
    """Empty unless the entry stands for one."""
    if entry.kind != "entry" or entry.archived or entry.superseded:
        return EntityRows()
    kind, file_name = _by_place(entry.path)
    if not kind and b"entity" not in data.lower():
        return EntityRows()
    header = read_header(data.decode(errors="replace"))
    if not (kind := _SPELLINGS.get(header.get("entity").lower(), kind)):
        return EntityRows()
    name = _bare(file_name if entry.name.lower() in _FRONT_PAGES else entry.name)
    aliases = aliases_in(header)
    names = [
        (words[0], " ".join(words), _is_ordinary(words, kind))
        for words in _names(kind, name, [_bare(file_name), *aliases])
        if 0 < len(words) <= _MOST_WORDS and len("".join(words)) > 1
    ]
    return EntityRows([(name, kind, json.dumps(aliases))], names)


def aliases_in(header: Header) -> list[str]:
    """From a list, or from one value with commas."""
    listed = header.get_list("aliases")
    if len(listed) == 1:
        listed = re.split("[,，、]", listed[0])
    return [alias.strip() for alias in listed if alias.strip()]


def _by_place(path: str) -> tuple[str, str]:
    """The kind that a file's folder gives it, if any, and the name that its path gives it."""
    *folders, stem = *path.split("/")[:-1], stem_of(path)
    if stem.lower() in _FRONT_PAGES and folders:
        stem = folders.pop()
    return FOLDERS.get(folders[0].lower(), "") if len(folders) == 1 else "", stem


def _bare(title: str) -> str:
    """`Dr. Dan Okafor (payments)` as `Dan Okafor`."""
    return re.split(_REMARK, re.sub(_LABEL, "", title), maxsplit=1)[0].strip() or title


def _names(kind: str, name: str, others: list[str]) -> Iterator[list[str]]:
    yield from (name_words(fold(other)) for other in others)
    yield (words := name_words(fold(name)))
    if kind == "person" and words:
        is_hyphenated = " " in name and "-" in name.split()[0]
        is_whole = is_hyphenated or is_cjk(words[0])
        yield name_words(fold(name.split()[0])) if is_whole else words[:1]
    elif kind == "organisation" and words and words[-1] in _LEGAL_FORMS:
        yield words[:-1]


def _is_ordinary(words: list[str], kind: str) -> bool:
    """`mark price` may be about prices, but `checkout redesign` is about that project."""
    could_be_chance = len(words) == 1 or kind == "person"
    return could_be_chance and not is_cjk(words[0]) and all(map(is_common, words))
