"""Making several entries of one. The first part keeps the file, and links to the others."""

import posixpath
import re
from collections.abc import Collection, Mapping
from itertools import pairwise
from urllib.parse import unquote

from memtend.base.characters import encode, newline_of, shortened, split_lines
from memtend.base.errors import MemtendError
from memtend.folder.entry import Entry, FileState
from memtend.folder.header import read_header
from memtend.folder.header_edit import set_field
from memtend.folder.layout import extension_of, free_path, is_archived, stem_of
from memtend.folder.link_syntax import destination
from memtend.folder.links import relative_path, retarget
from memtend.folder.new_entry import file_name
from memtend.folder.parser import parse_entry
from memtend.folder.scan import link_in
from memtend.store import index_lines
from memtend.store.draft import Draft
from memtend.store.rename import type_prefix
from memtend.sweep.checks.reasons import HOW, WHY
from memtend.text.markdown import Edit, headings, line_kinds, splice

_NAME_WORDS = 6
_LONGEST_DESCRIPTION = 150
_LONGEST_LABEL = 3
_DEFINITION = re.compile(r"(?m)^ {0,3}(\[[^\[\]\n]++\]):[ \t]*+\S[^\r\n]*+")
_ANCHOR = re.compile(r"#([^)\]|>\n]++)")


def split_points(text: str) -> list[int]:
    """The numbers, from 1, of the file's lines at which `split` cuts unless told otherwise.

    They are the headings of the highest level that divides the text. A Why or a How to apply
    stays with its rule. Empty if there are none.
    """
    lines, top = split_lines(text), _header_length(text)
    found = [each for each in headings(lines[top:]) if not _is_reason(each.title)]
    titles = {each.line for each in found}
    opening = next((n for n, line in enumerate(lines[top:]) if line.strip() and n not in titles), 0)
    for level in sorted({each.level for each in found}):
        if cuts := [each.line for each in found if each.level == level and each.line > opening]:
            return [top + line + 1 for line in cuts]
    return []


def split(draft: Draft, reference: str, at: Collection[int] = ()) -> list[str]:
    """Start a new entry at each line in `at`, or else of `split_points`. Returns the new paths.

    Each gets the entry's header, under a name and description of its own, and an index line if
    the entry has one. A link to a heading follows that heading. Use it as a plan:
    `store.perform("split", partial(split, reference=path, at=lines))`.
    """
    entry = draft.live_entry(reference, "split")
    if entry.kind != "entry" or entry.problem:
        raise MemtendError(f"Cannot split {entry.path}. {entry.problem or 'It is no entry.'}")
    text = draft.text(entry.path)
    lines, newline = split_lines(text), newline_of(text)
    cuts = _cuts(entry.path, text, at or split_points(text))
    first, *bodies = ("".join(lines[a:b]) for a, b in pairwise([0, *cuts, len(lines)]))
    header = "".join(lines[: _header_length(text)])
    parts: list[Entry] = []
    homes: dict[str, Entry] = {}
    for body in bodies:
        part = _part(draft, entry, body)
        parts.append(part)
        top = header
        for key, value in (("name", part.name), ("description", part.description)):
            if top and draft.owner.has_field(key):
                top = set_field(top, key, value)
        top = top and top + newline
        # Its claims are no newer for having moved.
        written = top + _complete(body, text)
        draft.write(part.path, written, modified_ns=draft.modified_ns(entry.path))
        for heading in headings(split_lines(body)):
            homes.setdefault(_slug(heading.title), part)
    for heading in headings(split_lines(first)):
        homes[_slug(heading.title)] = entry
    links = ", ".join(f"[{part.name}]({_way(part, entry.path)})" for part in parts)
    draft.amend(entry.path, f"{_complete(first, text)}{newline}See also: {links}{newline}")
    _follow_headings(draft, entry, parts, homes)
    if entry.path in draft.history.locks.all():
        draft.lock_heirs.update(part.path for part in parts)
    if entry.indexed:
        index_lines.list_entries(draft, parts)
    draft.describe("split", [entry.path], f"into {len(parts) + 1} entries")
    return [part.path for part in parts]


def _header_length(text: str) -> int:
    return text.removesuffix(read_header(text).body).count("\n")


def _is_reason(title: str) -> bool:
    is_label = len(title.split()) <= _LONGEST_LABEL and not re.match(r"(?i)how (?!to apply)", title)
    return is_label and any(label.match(f"\n# {title}") for label in (WHY, HOW))


def _cuts(path: str, text: str, at: Collection[int]) -> list[int]:
    """How many lines come before each new part."""
    if not at:
        raise MemtendError(f"{path} has no headings that divide it. Give the lines to split at.")
    lines, top = split_lines(text), _header_length(text)
    cuts = sorted({number - 1 for number in at})
    for start, end in pairwise([top, *cuts, len(lines)]):
        cut = end if end in cuts else start
        if not top <= cut < len(lines):
            raise MemtendError(f"Line {cut + 1} is not in the body of {path}.")
        if not "".join(lines[start:end]).strip():
            raise MemtendError(f"Splitting {path} at line {cut + 1} would leave an empty entry.")
        # A line added here would be code.
        if [*line_kinds([*lines[start:end], ""])][-1] == "code" and end in cuts:
            raise MemtendError(f"Line {cut + 1} of {path} is inside a block of code.")
    return cuts


def _part(draft: Draft, entry: Entry, body: str) -> Entry:
    """Named after its heading or first words, in the manner of the entry that it leaves."""
    heading = next(headings(split_lines(body.lstrip())), None)
    title = heading.title if heading and not heading.line else ""
    opening = parse_entry(FileState(entry.path, encode(body))).entry.description
    name = re.sub(r"[\[\]*`|]", "", title or " ".join(opening.split()[:_NAME_WORDS])).strip(" .,:;")
    name = name or entry.name
    stem = stem_of(entry.path)
    typed = type_prefix(stem)
    prefix = typed and stem[: len(typed) + 1]
    rest = stem.removeprefix(prefix)
    new_stem = prefix + file_name(name, "_" if "_" in (rest if "-" in rest else stem) else "-")
    wanted = posixpath.join(posixpath.dirname(entry.path), new_stem + extension_of(entry.path))
    description = shortened(opening or name, _LONGEST_DESCRIPTION)
    return Entry(free_path(wanted, draft.is_taken), name, description, entry.type)


def _complete(part: str, whole: str) -> str:
    """With a last line break, and the definitions of the reference links that it uses."""
    newline = newline_of(whole)
    needed = [
        found[0]
        for found in _DEFINITION.finditer(whole)
        if found[1].casefold() in part.casefold() and found[0] not in part
    ]
    return newline.join([part.strip("\r\n"), *([""] if needed else []), *needed, ""])


def _slug(heading: str) -> str:
    return re.sub(r"[\W_]", "", unquote(heading)).casefold()


def _way(target: Entry, source: str) -> str:
    return destination(relative_path(target.path, source))


def _follow_headings(
    draft: Draft, entry: Entry, parts: list[Entry], homes: Mapping[str, Entry]
) -> None:
    family = [entry.path, *(part.path for part in parts)]
    resolver = draft.resolver(family)
    for source in {*draft.catalog.backlinks(entry.path), *draft.indexes(), *family}:
        if is_archived(source) or link_in(draft.history.heads.get(source).problem):
            continue
        text, edits = draft.read(source) or "", []
        for link, path in resolver.resolve_all(text, source):
            anchor = _ANCHOR.match(text, link.target_end, link.end) if path == entry.path else None
            if anchor and (home := homes.get(_slug(anchor[1]), entry)) != entry:
                written, name = text[link.start : link.end], stem_of(home.path)
                moved = retarget(written, source, resolver, entry.path, home.path, name)
                edits.append(Edit(link.start, link.end, moved))
        for local in re.finditer(r"(?<=\]\()#([^)\s]++)", text) if source in family else ():
            if (home := homes.get(_slug(local[1]), entry)).path != source:
                edits.append(Edit(local.start(), local.start(), _way(home, source)))
        if edits:
            draft.amend(source, splice(text, edits), incidental=True)
