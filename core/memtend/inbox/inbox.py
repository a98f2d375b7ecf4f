"""Proposed memories and edits wait here, outside the folder, until the person decides on them."""

import os
import re
import time
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import cache, partial
from itertools import count
from typing import Literal

from memtend.base.characters import capitalised, one_line, shortened
from memtend.base.errors import MemtendError
from memtend.base.person import require_person
from memtend.base.settings import AUTO_ACCEPT
from memtend.folder.discovery import slug
from memtend.folder.header import read_header
from memtend.folder.new_entry import file_name
from memtend.history.records import Operation
from memtend.inbox.edits import Proposal, draft_proposal, edits_for_side, find_proposal, proposals
from memtend.inbox.proposals import KINDS, Candidate, Candidates, Catch
from memtend.search.similar import is_known
from memtend.sessions.archive import Sessions
from memtend.store.draft import Draft
from memtend.store.edits import add
from memtend.store.store import Store
from memtend.text.names import names_in
from memtend.text.sameness import MUCH_ALIKE, is_repeat
from memtend.text.secrets import mask, masked_line
from memtend.text.words import STOP_WORDS

LONGEST_TEXT = 600

_NAME_WORDS = 5
_LONGEST_NAME = 60
_LONGEST_DESCRIPTION = 150
_NEGATIONS = frozenset(["no", "not"])
_EMPTY_WORDS = (STOP_WORDS - _NEGATIONS) | {"always", "user", "decided", "going", "actually"}
# A short lead-in such as "One more:", an aside, and the folders of a path.
_BESIDE_THE_POINT = r"^(?:\w+ ){0,3}\w+(?::|, so) |\([^()]*\)|(?<![\w.-])[\w.-]*/(?:[\w.-]+/)+"
_WHEN = r"(?i)\b(?:when|whenever|before|after|if|while|during|unless) (?:[^,;.]|\.\S)+"
# Two catchers that read one turn word its point differently.
_SAME_IN_ONE_TURN = 0.4
# The revision of the folder that the open candidates were last compared with.
_COMPARED = "inbox-compared"
_ACCEPT_EDIT = "accept a proposed edit"


def name_for(text: str, is_taken: Callable[[str], bool] = lambda _: False) -> str:
    """The text's first telling words in kebab-case, with a number if that name is taken."""
    plain = re.sub(r"(?i)\b(?:do not|\w+n['’]t)\b", "no", re.sub(_BESIDE_THE_POINT, "", text))
    words = [word for word in file_name(plain, "-").split("-") if word not in _EMPTY_WORDS]
    words = words[:_NAME_WORDS]
    while words and words[-1] in _NEGATIONS | {"instead", "rather", "never"}:
        words.pop()
    name = "-".join(words)[:_LONGEST_NAME] or "note"
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(each for each in names if not is_taken(each))


def description_for(text: str) -> str:
    return shortened(one_line(text.partition("\n\n")[0]).removesuffix("."), _LONGEST_DESCRIPTION)


def body_for(candidate: Candidate, type: str, text: str) -> str:
    """`text` is the candidate's own, or the person's rewording, which may have its own parts."""
    when = re.search(_WHEN, one_line(text))
    parts = {"Why": candidate.why, "How to apply": when[0] if when else ""}
    if type == "feedback":
        parts["Why"] = parts["Why"] or "No reason was noted"
        parts["How to apply"] = parts["How to apply"] or "No particular occasion was noted"
    else:
        del parts["How to apply"]
    paragraphs = [text]
    paragraphs += [
        f"**{label}:** {capitalised(said.rstrip('. '))}."
        for label, said in parts.items()
        if said and f"**{label}" not in text
    ]
    if candidate.time:
        # The date gives "by Friday" its meaning. A rewording may be there to leave something out.
        quote = one_line(candidate.passage) if text == candidate.text else ""
        day = date.fromtimestamp(candidate.time)
        paragraphs.append(f"Said on {day}: “{quote}”" if quote not in text else f"Said on {day}.")
    return "\n\n".join(paragraphs)


def said_here(store: Store, candidates: list[Candidate]) -> list[Candidate]:
    """Leave out those said only in another project with the same slug. Kept sessions tell."""
    if not candidates or not Sessions.exists():
        return candidates
    ours = str(store.project)
    sources = Candidates(store.history.database).sessions()
    with Sessions.open() as sessions:

        @cache
        def is_theirs(session: str) -> bool:
            info = sessions.register.get(session)
            if not info or info.project == ours or slug(info.project) != slug(ours):
                return False
            # One that is gone may be this very project, before it was renamed.
            return os.path.isdir(info.project)

        return [it for it in candidates if not all(map(is_theirs, sources.get(it.id, [""])))]


class Inbox:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._database = store.history.database
        self._candidates = Candidates(self._database)

    def offer(self, catches: Iterable[Catch], *, may_accept: bool = True) -> list[Candidate]:
        """Take in what is new, and count what is said again. Returns the new candidates.

        Without `may_accept`, `catch.auto_accept` does not apply.
        """
        if not (safe := [_safe(catch) for catch in catches if catch.text.strip()]):
            return []
        threshold = AUTO_ACCEPT.read()
        self._store.catch_up()
        unknown = [catch for catch in safe if not is_known(self._store.catalog, catch.text)]
        with self._database.transaction():
            before = self._candidates.texts()
            texts = dict(before)
            placed = dict.fromkeys(filter(None, (self._place(each, texts) for each in unknown)))
        if threshold and may_accept:
            self._let_in(placed, threshold)
        return [self.get(id) for id in placed if id not in before]

    def open(self) -> list[Candidate]:
        """Those that wait for a decision, the most confident and most repeated first."""
        condition = "state = 'open' ORDER BY confidence DESC, count DESC, time DESC, id"
        return said_here(self._store, self._candidates.select(condition))

    def all(self, since: float = 0.0) -> list[Candidate]:
        """Those first said since then, whatever became of them. Oldest first."""
        return self._candidates.select("time >= ? ORDER BY time, id", since)

    def get(self, id: int) -> Candidate:
        return _find(self._candidates, id)

    def edits(self, everything: bool = False) -> list[Proposal]:
        """The proposed edits that wait for a decision, or all of them. Oldest first."""
        self._store.catch_up()
        found = proposals(self._store.history, "1" if everything else "decision = ''")
        return [each for each in found if everything or each.state == "open"]

    def edit(self, id: int) -> Proposal | None:
        """The proposed edit with this id. None if it is a candidate's, or nobody's."""
        self._store.catch_up()
        return find_proposal(self._store.history, id)

    def accept_edited(self, id: int, texts: Mapping[str, str]) -> Operation:
        """Accept a proposed edit, with these whole files in place of its `proposed_texts`."""
        require_person(_ACCEPT_EDIT, self._store.actor)
        return self._store.perform("accept", partial(draft_proposal, id=id, texts=texts))

    def choose(self, id: int, side: int) -> Operation | None:
        """Say which quotation of a proposal is right, by its position in the evidence.

        The others' sentences leave memory, as one step for undo. If none is in memory, no file
        changes and None is returned: the entry is confirmed, and `reopen` brings the card back.
        """
        require_person(_ACCEPT_EDIT, self._store.actor)
        history = self._store.history
        proposal = self.edit(id)
        if not proposal or proposal.state != "open" or edits_for_side(history, proposal, side):
            return self._store.perform("accept", partial(draft_proposal, id=id, side=side))
        with self._database.transaction():
            self.reject(id)
            history.decisions.confirm(proposal.evidence[side].file)
        return None

    def accept(
        self, *ids: int, type: str | None = None, name: str | None = None, text: str | None = None
    ) -> Operation:
        """Write candidates as entries, and carry out proposed edits. One undo reopens them.

        New entries are the operation's first paths. For an edit, `text` replaces its new text.
        """

        def plan(draft: Draft) -> None:
            for id in dict.fromkeys(ids):
                if not find_proposal(draft.history, id):
                    draft_entry(draft, id, type=type, name=name, text=text)
                elif type or name:
                    raise MemtendError(f"Proposal {id} is an edit, so it takes no type or name.")
                else:
                    require_person(_ACCEPT_EDIT, self._store.actor)
                    draft_proposal(draft, id, wording=text)
            if len({*ids}) > 1:
                draft.summary = ""

        return self._store.perform("accept", plan)

    def reject(self, *ids: int) -> None:
        """Turn them down, so that they are not proposed again."""
        self._decide(ids, "rejected")

    def reopen(self, *ids: int) -> None:
        """Bring back those that were rejected, or that expired."""
        self._decide(ids, "")
        self._store.history.clear_fact(_COMPARED)

    def close_known(self) -> None:
        """Stop offering what memory has since come to say."""
        self._store.catch_up()
        history = self._store.history
        # New candidates are compared as they are offered.
        if history.fact(_COMPARED) == (revision := history.heads.revision):
            return
        for candidate in self._candidates.select("state = 'open'"):
            if is_known(self._store.catalog, candidate.text):
                self._candidates.decide(candidate.id, "known")
        history.set_fact(_COMPARED, revision)

    def _decide(self, ids: Iterable[int], verdict: Literal["", "rejected"]) -> None:
        """For all of them or, if one cannot be decided on, for none."""
        require_person("reject or reopen a proposal", self._store.actor)
        with self._database.transaction():
            for id in ids:
                if not (proposal := find_proposal(self._store.history, id)):
                    self._candidates.decide(_undecided(self._candidates, id).id, verdict)
                elif proposal.state == "accepted":
                    raise MemtendError(f"Proposal {id} is already accepted. Undo that first.")
                else:
                    self._store.history.verifications.decide(id, verdict)

    def _place(self, catch: Catch, texts: dict[int, str]) -> int | None:
        """Add it or count it as a repeat, and return the id. None if it was caught before."""
        siblings = self._candidates.from_moment_of(catch).values()
        least = _SAME_IN_ONE_TURN if catch.uuid else MUCH_ALIKE
        if any(not text or is_repeat(catch.text, text, least) for text in siblings):
            return None
        if id := next((id for id, text in texts.items() if is_repeat(catch.text, text)), None):
            self._candidates.repeat(id, catch)
        else:
            texts[id := self._candidates.add(catch)] = catch.text
        return id

    def _let_in(self, ids: Iterable[int], threshold: float) -> None:
        """Accept the confident ones as the agent, so that Live shows it. Not any once undone."""
        condition = "id = ? AND state = 'open' AND confidence >= ? AND change IS NULL"
        if confident := [id for id in ids if self._candidates.select(condition, id, threshold)]:
            with Store.open(self._store.root, actor="agent") as store:
                for id in confident:
                    store.session = self.get(id).session
                    Inbox(store).accept(id)


def draft_entry(
    draft: Draft,
    id: int,
    *,
    type: str | None = None,
    name: str | None = None,
    text: str | None = None,
) -> None:
    """Plan the candidate's entry and its index line. The entry is as old as the words."""
    candidates = Candidates(draft.history.database)
    candidate = _undecided(candidates, id)
    type = type or KINDS[candidate.kind]
    if not (text := candidate.text if text is None else mask(text).strip()):
        raise MemtendError("An entry needs some text. To drop the proposal, reject it.")
    drafted = {read_header(draft.read(path) or "").get("name") for path in draft.written()}
    metadata: dict[str, str | float] = {"kind": candidate.kind, "confidence": candidate.confidence}
    if candidate.session:
        metadata["source"] = f"{candidate.session}#{candidate.uuid}".removesuffix("#")
    if name and draft.catalog.lookup(one_line(name)):
        raise MemtendError(f"An entry is already called '{name}'. Choose another name.")
    path = add(
        draft,
        type=type,
        name=name or name_for(text, lambda it: it in drafted or bool(draft.catalog.lookup(it))),
        description=description_for(text),
        body=body_for(candidate, type, text),
        metadata=metadata,
    )
    if 0 < candidate.time < time.time():
        draft.write(path, draft.text(path), modified_ns=int(candidate.time * 1e9))
    draft.when_logged.append(lambda operation: candidates.saved(id, operation.id, path))


def _find(candidates: Candidates, id: int) -> Candidate:
    if not (found := candidates.select("id = ?", id)):
        raise MemtendError(f"There is no proposal {id}. `memtend inbox` lists them.")
    return found[0]


def _undecided(candidates: Candidates, id: int) -> Candidate:
    if (candidate := _find(candidates, id)).state == "accepted":
        raise MemtendError(f"Candidate {id} is already an entry. Undo that, or prune the entry.")
    return candidate


def _safe(catch: Catch) -> Catch:
    def clean(text: str) -> str:
        return shortened(masked_line(text), LONGEST_TEXT)

    text = clean(catch.text)
    return catch._replace(
        text=text,
        confidence=round(catch.confidence, 2),
        passage=clean(catch.passage),
        entities=tuple(dict.fromkeys(map(clean, catch.entities or names_in(text)))),
        why=clean(catch.why),
    )
