"""Noticing that someone has written back what the person took out, in any file or wording."""

from functools import lru_cache
from typing import NamedTuple

from memtend.folder.header import read_header
from memtend.folder.layout import is_archived, kind_of
from memtend.history.history import History
from memtend.history.records import Change
from memtend.text.claims import Terms, terms_of
from memtend.text.sameness import ALIKE, difference, overlap, restates
from memtend.text.sentences import sentences_of

_VERBS = {"prune": "pruned", "revert": "reverted"}
# How many of the person's removals from other files are compared, the latest first.
_REMOVALS = 200
_LATEST_UNSEEN = 50
_LATEST_EDITS = 5
_MOST_SENTENCES = 40
_LONGEST_TEXT = 50_000
# Fewer terms than this, as in a label, could stand in any entry.
_FEWEST_TERMS = 2
_RESTATED = 0.6
# Two longer texts with little else in common may well open with the same formula.
_SHORT = 5
# Rearranging text takes nothing out, and what was undone or restored is wanted again.
_STANDING_REMOVAL = """actor = 'you' AND by_memtend AND NOT incidental AND NOT inherited
    AND before NOT NULL AND before IS NOT after AND id < ?1
    AND action IN ('prune', 'revert', 'edit', 'accept', 'restore', 'fix')
    AND operation NOT IN (SELECT operation FROM undo_steps WHERE state = 'undone')
    AND NOT (after IS NULL AND EXISTS (
        SELECT 1 FROM changes AS later WHERE later.path = changes.path AND later.id > changes.id
        AND later.actor = 'you' AND later.after = changes.before
    ))"""


class WriteBack(NamedTuple):
    """`sentence` is in the new text, unmasked. It says what the person's `removal` took out."""

    removal: Change
    sentence: str

    @property
    def verb(self) -> str:
        return _VERBS.get(self.removal.action, "took out" if self.removal.after else "pruned")


class _Passage(NamedTuple):
    sentences: list[str]
    terms: Terms


def written_back(history: History, change: Change) -> WriteBack | None:
    """A corrected statement, with another name, number or negation, is not the same one."""
    if change.actor == "you" or change.after is None or not _is_live_entry(change.path):
        return None
    return _first_repeated(history, change, tuple(_removals(history, change)))


@lru_cache(maxsize=2 * _LATEST_UNSEEN)
def _first_repeated(
    history: History, change: Change, removals: tuple[Change, ...]
) -> WriteBack | None:
    if not removals:
        return None
    added = _only_in(history, change.after, change.before)
    for removal in removals if added.sentences else ():
        removed = _only_in(history, removal.before, removal.after)
        if sentence := _repeating(added, removed, is_whole=removal.after is None):
            return WriteBack(removal, sentence)
    return _put_back_verbatim(history, change, removals)


def _put_back_verbatim(
    history: History, change: Change, removals: tuple[Change, ...]
) -> WriteBack | None:
    """The person's wording gave way to the very one that they had replaced, however alike."""
    if not (own := [each for each in removals if each.path == change.path and each.after]):
        return None
    had, has = (_sentences(history, blob).keys() for blob in (change.before, change.after))
    for removal in own[:_LATEST_EDITS]:
        old, new = (_sentences(history, blob).keys() for blob in (removal.before, removal.after))
        if (new - old) & (had - has) and (back := (old - new) & (has - had)):
            return WriteBack(removal, next(each for each in has if each in back))
    return None


def standing_write_backs(history: History) -> dict[Change, WriteBack]:
    """Of the latest writes that the person has not seen, those whose text is still there."""
    found = {change: written_back(history, change) for change in history.unseen(_LATEST_UNSEEN)}
    return {
        change: back
        for change, back in found.items()
        if back and back.sentence in _sentences(history, history.heads.get(change.path).blob)
    }


def _is_live_entry(path: str) -> bool:
    return kind_of(path) == "entry" and not is_archived(path)


def _removals(history: History, change: Change) -> list[Change]:
    """Those from its own file first, however long ago. Each operation posted a notice."""
    newest = f"ORDER BY id DESC LIMIT {_REMOVALS}"
    own = f"SELECT * FROM changes WHERE path = ?2 AND {_STANDING_REMOVAL} {newest}"
    posted = f"operation IN (SELECT operation FROM notices {newest})"
    others = f"SELECT * FROM changes WHERE path != ?2 AND {posted} AND {_STANDING_REMOVAL} {newest}"
    rows = (
        row for sql in (own, others) for row in history.database.rows(sql, change.id, change.path)
    )
    return [each for each in map(Change._make, rows) if kind_of(each.path) == "entry"]


def _repeating(added: _Passage, removed: _Passage, is_whole: bool) -> str:
    """A whole entry is back if its first sentence is, or most of it with nothing put right."""
    shared, sides = len(added.terms & removed.terms), (added, removed)
    is_passing = all(len(it.sentences) > _SHORT and 2 * shared < len(it.terms) for it in sides)
    if shared < _FEWEST_TERMS or (is_whole and is_passing):
        return ""
    for old in removed.sentences[: 1 if is_whole else None]:
        for new in added.sentences:
            if new == old or restates(new, old, _RESTATED):
                return new
    texts = "\n\n".join(added.sentences), "\n\n".join(removed.sentences)
    is_alike = is_whole and overlap(added.terms, removed.terms) >= ALIKE
    return added.sentences[0] if is_alike and not difference(*texts) else ""


@lru_cache(maxsize=4 * _REMOVALS)
def _only_in(history: History, blob: int | None, other: int | None) -> _Passage:
    """What one version states and the other does not, not even in other words."""
    ours, theirs = _sentences(history, blob), _sentences(history, other)
    rivals = [each for each in theirs if each not in ours][:_MOST_SENTENCES]
    unshared = [each for each in ours if each not in theirs][:_MOST_SENTENCES]
    sentences = [
        sentence
        for sentence in unshared
        if len(terms_of(sentence)) >= _FEWEST_TERMS
        and not any(restates(sentence, rival, _RESTATED) for rival in rivals)
    ]
    return _Passage(sentences, terms_of(" ".join(sentences)))


def _sentences(history: History, blob: int | None) -> dict[str, None]:
    header = read_header(history.text(blob)[:_LONGEST_TEXT])
    found = sentences_of(header.body if header.body.strip() else header.get("description"))
    return dict.fromkeys(each for each in found if not each.startswith("#"))
