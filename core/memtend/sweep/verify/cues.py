"""Cues that an answer gives for entries which have none. They make one proposal between them."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from memtend.base.characters import BOM, counted
from memtend.base.errors import MemtendError
from memtend.folder.cues import checked_cues, cues_in, with_cues
from memtend.folder.header import read_header
from memtend.folder.layout import kind_of
from memtend.history.verifications import NO_CUES
from memtend.inbox.edits import Edit, Proposal, masks_in, occurrences, proposals
from memtend.machine.model import with_mentions
from memtend.store.store import Store

# As many as a person will read on one card.
MOST_CUED = 8
_Items = Annotated[list[str], Field(default_factory=list)]


class _Given(BaseModel):
    model_config = ConfigDict(strict=True)
    when: _Items
    commands: _Items
    files: _Items


def wants_cues(store: Store) -> bool:
    """Not while the last lot waits, nor where files have no place for them."""
    can_hold = store.catalog.owner.has_field("when")
    return can_hold and all(each.state != "open" for each in _earlier(store))


def cue_proposal(
    store: Store, given: Mapping[str, object]
) -> tuple[Proposal | None, dict[str, str]]:
    """For cues by path: their proposal, not yet in the inbox, and why any were dropped."""
    if not given or not wants_cues(store):
        return None, {}
    declined = {path for each in _earlier(store) if each.state == "rejected" for path in each.paths}
    edits: list[Edit] = []
    flaws = {}
    for path, cues in given.items():
        if len(edits) < MOST_CUED and path not in declined and kind_of(path) == "entry":
            try:
                edits += filter(None, [_edit(path, store.read(path), cues)])
            except ValidationError:
                flaws[path] = "Its cues are not lists of texts under when, commands and files."
            except MemtendError as error:
                flaws[path] = str(error)
    if not edits:
        return None, flaws
    why = f"Cues would bring up {counted(len(edits), 'entry', 'entries')} at the right moment."
    return Proposal(0, edits[0].path, NO_CUES, why, (), tuple(edits)), flaws


def _earlier(store: Store) -> list[Proposal]:
    return proposals(store.history, "verdict = ?", NO_CUES)


def _edit(path: str, text: str, given: object) -> Edit | None:
    """It only adds lists that the header lacks, so what was written there stands."""
    lists = _Given.model_validate(given).model_dump()
    present = cues_in(text)
    lacking = {key: map(with_mentions, items) for key, items in lists.items() if key not in present}
    old, new = (_head(each) for each in (text, with_cues(text, checked_cues(**lacking))))
    if len(masks_in(new)) > len(masks_in(old)) or "[masked " in new:
        raise MemtendError("Its cues hold a secret.")
    # A proposal keeps its texts, so one for a header with a secret would be another copy of that.
    if old == new or masks_in(old) or len(occurrences(old, text)) != 1:
        return None
    return Edit("replace", path, old, new)


def _head(text: str) -> str:
    return text.removeprefix(BOM).removesuffix(read_header(text).body)
