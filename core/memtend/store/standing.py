"""How far an entry can be relied on, in a few words for the agent.

Every query is by path or over what is in dispute, so the cost does not grow with the folder.
"""

import time
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from memtend.base.characters import for_agent, one_line, shortened
from memtend.folder.entry import IN_CONFLICT, Entry
from memtend.folder.layout import is_archived, kind_of
from memtend.history.records import Change
from memtend.search.hits import Hit
from memtend.store.storage import Storage

if TYPE_CHECKING:
    from memtend.history.verifications import Part, Record

UNREVIEWED = "not yet reviewed"
DOUBTED = "doubted by the user"
_VERDICTS = {
    "stale": "found stale",
    "done": "found finished",
    "contradicted": "contradicted",
}
# The person who writes, edits or pins an entry has read it.
_VOUCHING = ("add", "edit", "tier", "demote")
_MOST_DISPUTES = 2
_LONGEST_NAME = 80


class Standing(NamedTuple):
    """`disputes` say why it may be untrue. `confirmed` is when this text was last said to hold."""

    unreviewed: bool = False
    disputes: tuple[str, ...] = ()
    confirmed: float = 0.0

    @property
    def words(self) -> str:
        """Such as `found stale, not yet reviewed`. Empty if there is nothing to say."""
        said = [*self.disputes[:_MOST_DISPUTES], *[UNREVIEWED] * self.unreviewed]
        if self.confirmed and not self.disputes:
            said.append(time.strftime("confirmed %Y-%m-%d", time.localtime(self.confirmed)))
        return ", ".join(said)


class Standings:
    """Those of one store, as of its last catch-up. Make a new one for each answer."""

    def __init__(self, store: Storage) -> None:
        self._catalog = store.catalog
        self._history = store.history

    def of(self, entry: Entry) -> Standing:
        doubted, kept, settled = self._history.decisions.last_word(entry.path)
        verified, text = self._history.verifications.held(entry.path)
        confirmed = max(
            kept if kept >= min(entry.modified, time.time()) else 0.0,
            verified if verified and self._is_unchanged(entry.path, text) else 0.0,
        )
        disputes = [
            *[DOUBTED] * doubted,
            *[IN_CONFLICT] * entry.conflicted,
            *(words for at, words in self._objections.get(entry.path, ()) if at > settled),
            *self._conflicts.get(entry.path, ()),
        ]
        return Standing(self.is_unreviewed(entry.path), tuple(dict.fromkeys(disputes)), confirmed)

    def words(self, path: str) -> str:
        entry = self._catalog.entry(path)
        return self.of(entry).words if entry else ""

    def disputes(self, entries: Iterable[Entry]) -> dict[str, str]:
        """The words for those of the entries that may be untrue, without a query for each."""
        suspected = {*self._history.decisions.doubted(), *self._objections, *self._conflicts}
        found = ((it.path, self.of(it)) for it in entries if it.conflicted or it.path in suspected)
        return {path: standing.words for path, standing in found if standing.disputes}

    def is_unreviewed(self, path: str) -> bool:
        """Whether others changed what it says or how it loads since the person last saw it."""
        if kind_of(path) != "entry" or not self._history.may_be_unseen(path):
            return False
        _, _, settled = self._history.decisions.last_word(path)
        if path in self._history.locks.all():
            return False  # What is served is the text that the person locked.
        accepted_until = max(settled, self._history.fact("upgraded") or 0.0)
        for change in self._history.of_entry(path):
            if change.action == "draft" or change.incidental:
                continue
            if change.time <= accepted_until or _vouches(change):
                return False
            if not change.seen and self._matters(change):
                return True
        return False

    def _matters(self, change: Change) -> bool:
        if change.before is None or change.after is None:
            return change.after is not None
        if change.moved_from and is_archived(change.moved_from):
            return True
        from memtend.folder.header import read_header

        old, new = (read_header(self._history.text(it)) for it in (change.before, change.after))
        is_refiled = any(old.get(key) != new.get(key) for key in ("type", "tier"))
        return is_refiled or old.substance != new.substance

    @cached_property
    def _objections(self) -> dict[str, list[tuple[float, str]]]:
        found: dict[str, list[tuple[float, str]]] = {}
        for record in self._history.verifications.objections():
            for path, words in self._objected(record):
                found.setdefault(path, []).append((record.time, words))
        return found

    def _objected(self, record: "Record") -> Iterator[tuple[str, str]]:
        subject = next(part for part in record.parts if part.role == "subject")
        quotes = [part for part in record.parts if part.role in ("quote", "source")]
        edits = [part for part in record.parts if part.role in ("replace", "archive")]
        others = [part for part in quotes if part.path != subject.path]
        wrong = edits or [part for part in quotes if part.role == "quote"]
        if record.verdict != "contradicted":
            wrong = edits
        elif not edits and not all(map(self._stands, wrong)):
            return  # One side has given way.
        own = [part for part in wrong if part.path == subject.path]
        for part in [*wrong, *[subject] * (not own)]:
            against = next((it.path for it in (*others, subject) if it.path != part.path), "")
            if self._stands(part):
                is_named = record.verdict == "contradicted" and against
                yield part.path, _contradicted(against) if is_named else _VERDICTS[record.verdict]

    def _stands(self, part: "Part") -> bool:
        """Whether the file still has the passage, or else still says what it did."""
        text = self._history.current_text(part.path) or ""
        if part.old and "[masked " not in part.old:
            return one_line(part.old) in one_line(text)
        return self._is_unchanged(part.path, part.blob)

    @cached_property
    def _conflicts(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, blob, other, other_blob, _ in self._history.decisions.conflicts():
            sides = [(path, blob, other), *[(other, other_blob, path)] * bool(other_blob)]
            if all(self._is_unchanged(side, text) for side, text, _ in sides):
                for side, _, against in sides:
                    found.setdefault(side, []).append(_contradicted(against))
        return found

    def _is_unchanged(self, path: str, blob: int | None) -> bool:
        now = self._history.heads.get(path).blob
        return not is_archived(path) and self._history.says_the_same(blob, now)


def with_standings(store: Storage, hits: Iterable[Hit]) -> list[Hit]:
    """The hits as the agent is served them, which is also without hidden characters."""
    known = Standings(store)
    return [
        hit._replace(
            description=for_agent(hit.description),
            snippet=for_agent(hit.snippet),
            standing=known.words(hit.path),
        )
        for hit in hits
    ]


def _vouches(change: Change) -> bool:
    return change.actor == "you" and change.action in _VOUCHING


def _contradicted(by: str) -> str:
    return f"contradicted by {shortened(one_line(by), _LONGEST_NAME)}"
