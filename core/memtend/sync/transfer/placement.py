"""Where each of another store's files goes in this one, and its text once its links follow."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cached_property

from memtend.base.errors import MemtendError
from memtend.folder.handoff_notes import holds_notes
from memtend.folder.header import read_header
from memtend.folder.header_edit import set_field
from memtend.folder.layout import (
    ARCHIVE_INDEX,
    INDEX,
    free_path,
    is_archived,
    kind_of,
    main_index,
    stem_of,
)
from memtend.folder.link_syntax import find_links
from memtend.folder.links import Resolver, retarget_all
from memtend.store.archive import listed_as
from memtend.store.draft import Draft
from memtend.text.markdown import Edit, splice

_Moves = dict[str, tuple[str, str | None]]


def is_joined(path: str) -> bool:
    """Whether two files at this path become one, as two indexes do."""
    return kind_of(path) != "entry" or holds_notes(path)


class Placement:
    """`places` has the path here for each of `theirs`, and `held` those that are here already.

    An entry also counts as here if an earlier merge brought it, with a suffix or other links.
    No suffix makes one of the `reserved` paths.
    """

    def __init__(self, draft: Draft, theirs: Mapping[str, str], reserved: Collection[str]) -> None:
        self._draft = draft
        self._theirs = theirs
        self._reserved = {path.casefold() for path in (*theirs, *reserved)}
        heads = draft.history.heads
        self._ours = {head.path: head for head in heads.since(0) if head.present}
        self._any_case = {path.casefold(): path for path in self._ours}
        # Whether a file is here depends on where its links lead, so guess, and drop wrong guesses.
        twins = {path: list(self._likely_twins(path)) for path in theirs if not is_joined(path)}
        while True:
            self.held = {path for path, found in twins.items() if found}
            self._settle({path: twins[path][0] for path in self.held})
            mistaken = [path for path in self.held if not self._is_at(path, self.places[path])]
            if not mistaken:
                break
            # One wrong guess makes those that link to it look wrong, so a last guess goes last.
            for path in [path for path in mistaken if twins[path][1:]] or mistaken:
                del twins[path][0]

    def text(self, path: str) -> str:
        text = self.relinked(path, self._theirs[path])
        _, name = self._moves.get(path, ("", None))
        # A header that cannot be edited arrives as it is.
        with suppress(MemtendError):
            text = set_field(text, "name", name) if name else text
        return text

    def relinked(self, path: str, text: str) -> str:
        if path == ARCHIVE_INDEX and self._archive_moves:
            resolver = Resolver((name, "") for name in self._archive_moves)
            return retarget_all(text, INDEX, resolver, self._archive_moves)
        if path != ARCHIVE_INDEX and self._moves:
            return retarget_all(text, path, self._resolver, self._moves)
        return text

    def _settle(self, twins: Mapping[str, str]) -> None:
        self.places = dict(twins)
        given: set[str] = set()
        for path in sorted(self._theirs.keys() - twins.keys()):
            self.places[path] = self._counterpart(path) or self._free_place(path, given)
            given.add(self.places[path].casefold())
        moved = {old: new for old, new in self.places.items() if old != new}
        self._moves: _Moves = {
            old: (new, self._new_name(old, new))
            for old, new in moved.items()
            if not is_archived(old)
        }
        self._archive_moves: _Moves = {
            listed_as(old): (listed_as(new), None) for old, new in moved.items() if is_archived(old)
        }

    def _counterpart(self, path: str) -> str | None:
        if not is_joined(path):
            return None
        folder = posixpath.dirname(path)
        if path in self._ours:
            return path
        if path == main_index(self._theirs, folder):
            index = main_index(self._ours, folder)
            return None if index in self._theirs else index
        return self._any_case.get(path.casefold())

    def _free_place(self, path: str, given: set[str]) -> str:
        def is_taken(candidate: str) -> bool:
            folded = candidate.casefold()
            is_spoken_for = candidate != path and (folded in self._reserved or folded in given)
            return is_spoken_for or folded in self._any_case or self._draft.is_taken(candidate)

        return free_path(path, is_taken)

    def _new_name(self, old: str, new: str) -> str | None:
        """The name with a suffix, if it is taken here: two of one name break wikilinks."""
        name = read_header(self._theirs[old]).get("name")
        ours = read_header(self._our_text(self._namesake(old)) or "").get("name")
        if not name or name != ours or is_joined(old):
            return None
        name += stem_of(new)[len(stem_of(old)) :]
        try:
            set_field(self._theirs[old], "name", name)
        except MemtendError:
            return stem_of(new)  # Its name stays, so links go by its file's.
        return name

    def _likely_twins(self, path: str) -> Iterator[str]:
        namesake = self._namesake(path)
        if self._our_text(namesake) == self._theirs[path]:
            yield namesake
            return
        family = self._suffixed.get(path.casefold(), [])
        for candidate in sorted(family, key=lambda each: (each == namesake, each)):
            is_other = candidate != namesake and candidate in self._theirs
            text = None if is_other else self._our_text(candidate)
            if text is not None and _bare_words(text) == _bare_words(self._theirs[path]):
                yield candidate

    def _is_at(self, path: str, place: str) -> bool:
        ours = self._our_text(place)
        return ours == self._theirs[path] or ours == self.text(path)

    def _namesake(self, path: str) -> str:
        return path if path in self._ours else self._any_case.get(path.casefold(), path)

    def _our_text(self, path: str) -> str | None:
        head = self._ours.get(path)
        return self._draft.read(path) if head and not head.problem else None

    @cached_property
    def _suffixed(self) -> dict[str, list[str]]:
        families: dict[str, list[str]] = {}
        for path in self._ours:
            stem, extension = posixpath.splitext(path.casefold())
            for key in {stem, re.sub(r"[-~]\d+$", "", stem)}:
                families.setdefault(key + extension, []).append(path)
        return families

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(
            (path, read_header(text).get("name") or stem_of(path))
            for path, text in self._theirs.items()
            if not is_archived(path)
        )


def _bare_words(text: str) -> str:
    """The text without links, numeric suffixes or punctuation, which a merge may have changed."""
    unlinked = splice(text, (Edit(link.start, link.end) for link in find_links(text)))
    return re.sub(r"-\d+|\W", "", unlinked)
