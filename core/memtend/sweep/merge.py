"""Settling a pair of entries: one stays, and takes over the other's links and index line."""

import posixpath
from itertools import groupby

from memtend.base.characters import newline_of, one_line
from memtend.base.errors import MemtendError
from memtend.folder.cues import with_cues_of
from memtend.folder.entry import Entry
from memtend.folder.header import read_header
from memtend.folder.header_edit import set_field
from memtend.folder.index_outline import Outline
from memtend.folder.layout import archived_path, is_archived
from memtend.folder.links import rebase, relative_path, retarget
from memtend.store import index_lines
from memtend.store.archive import archive
from memtend.store.draft import Draft
from memtend.store.store import Store
from memtend.text.markdown import Edit, line_kinds


def supersede(draft: Draft, keep: str, drop: str) -> None:
    """Archive `drop`, marked as replaced by `keep` or by whatever has replaced that since."""
    kept, dropped = _pair(draft, _successor(draft, keep), drop)
    marked = set_field(
        draft.text(dropped.path), "superseded_by", relative_path(kept.path, dropped.path)
    )
    if draft.owner.has_field("superseded_by"):
        draft.amend(dropped.path, marked)
    if kept.superseded_by:
        draft.amend(kept.path, set_field(draft.text(kept.path), "superseded_by", None))
    _hand_over_links(draft, kept, dropped)
    _hand_over_index(draft, kept, dropped)
    archive(draft, [dropped.path])
    draft.describe("supersede", [dropped.path], f"by {kept.path}")


def merged_text(store: Store, keep: str, drop: str) -> str:
    """A start for the editor: all of `keep`, then what only `drop` says, and its cues."""
    draft = Draft(store)
    return _joined(draft, store.entry(keep).path, store.entry(drop).path)


def merge(draft: Draft, keep: str, drop: str, text: str | None = None) -> None:
    """Give `keep` this text, or else `merged_text`, and supersede `drop` by it.

    Use it as a plan: `store.perform("merge", partial(merge, keep=path, drop=other))`.
    """
    kept, dropped = _pair(draft, keep, drop)
    if text is None:
        text = _joined(draft, kept.path, dropped.path)
    if not text.strip():
        raise MemtendError("The merged text is empty, so nothing was changed.")
    draft.write(kept.path, text)
    if dropped.path in draft.history.locks.all():
        draft.lock_heirs.add(kept.path)
    description = read_header(text).get("description")
    if description and description != kept.description:
        index_lines.set_hook(draft, kept.path, description)
    supersede(draft, kept.path, dropped.path)
    draft.describe("merge", [dropped.path], f"into {kept.path}")


def prefer_copy(draft: Draft, original: str, copy: str) -> None:
    """The copy's text wins, under the original's names, which links and other machines know."""
    text = draft.text(draft.live_entry(copy, "keep").path)
    if name := read_header(draft.read(original) or "").get("name"):
        text = set_field(text, "name", name)
    merge(draft, original, copy, text)
    draft.describe("supersede", [original], f"by the text of {copy}")


def _pair(draft: Draft, keep: str, drop: str) -> tuple[Entry, Entry]:
    """The two entries, with the kept one's name and description as drafted so far."""
    kept, dropped = draft.live_entry(keep, "keep"), draft.live_entry(drop, "supersede")
    if kept.path == dropped.path:
        raise MemtendError(f"{kept.path} cannot take its own place. Name two entries.")
    header = read_header(draft.text(kept.path))
    name, description = header.get("name") or kept.name, header.get("description")
    return kept._replace(name=name, description=description or kept.description), dropped


def _successor(draft: Draft, path: str) -> str:
    """The live entry that has replaced `path`, so that duplicates can be settled in any order."""
    seen = set()
    while path not in seen and draft.read(path) is None:
        seen.add(path)
        if successor := read_header(draft.read(archived_path(path)) or "").get("superseded_by"):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), successor))
    return path


def _hand_over_links(draft: Draft, kept: Entry, dropped: Entry) -> None:
    """Point links at the kept entry, except its own, which would then cite itself."""
    resolver = draft.resolver()
    # An earlier step of the draft may have made links that the catalog does not know yet.
    sources = {*draft.catalog.backlinks(dropped.path), *draft.written()}
    for source in sorted(sources - {kept.path, dropped.path, *draft.indexes()}):
        if not is_archived(source) and (text := draft.read(source)) is not None:
            text = retarget(text, source, resolver, dropped.path, kept.path, kept.name)
            draft.amend(source, text, incidental=True)


def _hand_over_index(draft: Draft, kept: Entry, dropped: Entry) -> None:
    """Point the indexes at the kept entry. The dropped one's own line is archived with it."""
    resolver = draft.resolver()
    outlines = {index: Outline(draft.text(index), index, resolver) for index in draft.indexes()}
    listed = set()
    for index, outline in outlines.items():
        edits = []
        for block in outline.blocks:
            listed.update(block.owners)
            named = {path for _, path in block.links}
            if dropped.path in named.difference(block.owners):
                text = outline.source(block)
                text = retarget(text, index, resolver, dropped.path, kept.path, kept.name)
                edits.append(Edit(block.start, block.end, text))
        draft.write(index, outline.edited(edits), incidental=True)
    if dropped.path in listed and kept.path not in listed:
        index_lines.list_entries(draft, [kept])


def _joined(draft: Draft, kept: str, dropped: str) -> str:
    text = with_cues_of(draft.text(kept), draft.text(dropped))
    header = read_header(draft.text(dropped))
    body = rebase(header.body, dropped, kept, draft.resolver())
    known = set(map(one_line, _paragraphs(read_header(text).body)))
    added: list[str] = []
    heading = ""
    for paragraph in _paragraphs(body):
        is_heading = paragraph.startswith("#") and "\n" not in paragraph
        if one_line(paragraph) not in known:
            # What is new under a heading that both have must not land under another.
            added += [heading, paragraph] if heading and not is_heading else [paragraph]
            heading = ""
        elif is_heading:
            heading = paragraph
    description = one_line(header.get("description"))
    if description.rstrip(".").casefold() not in one_line(f"{text} {body}").casefold():
        added.insert(0, description)
    if not added:
        return text
    addition = "\n\n" + "\n\n".join(added) + "\n"
    return text.rstrip("\r\n") + addition.replace("\n", newline_of(text))


def _paragraphs(body: str) -> list[str]:
    """A block of code is one, whatever empty lines it holds."""
    lines = body.replace("\r\n", "\n").split("\n")
    marked = zip(lines, line_kinds(lines), strict=True)
    runs = groupby(marked, key=lambda each: each[1] != "prose" or bool(each[0].strip()))
    return ["\n".join(line for line, _ in run) for has_text, run in runs if has_text]
