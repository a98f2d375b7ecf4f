"""Edits that the user's agent proposed: what each would change, and carrying it out.

`Inbox.edits` lists them, and `Inbox.accept`, `reject` and `reopen` take their ids as they take
those of catches. To show one as a diff, give `partial(draft_proposal, id=...)` to
`sweep.ledger.preview`.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from memtend.base.characters import counted, newline_of, one_line, split_lines
from memtend.base.errors import ConflictError, MemtendError
from memtend.folder.cues import cues_in
from memtend.folder.entry import Entry
from memtend.folder.header import read_header
from memtend.folder.layout import is_archived, is_instruction_file, kind_of, stem_of
from memtend.history.history import History
from memtend.history.undo_stack import UndoStack
from memtend.history.verifications import NO_CUES, Part, Record
from memtend.store import index_lines
from memtend.store.archive import archive
from memtend.store.draft import Draft
from memtend.store.edits import Revision, revise
from memtend.store.operations import Plan
from memtend.store.store import Store
from memtend.text.diff import Hunk, hunks
from memtend.text.secrets import find_secrets, mask, masked_line
from memtend.text.sections import Page
from memtend.text.sentences import sentence_spans

# An `outdated` one cannot be applied, because a file that it is about has changed.
State = Literal["open", "accepted", "rejected", "outdated"]

_NEWLINE = r"(?:\r\n|\r|\n)"
_MASK = r"\[masked [^\]\n]{1,60}\]"


class Quote(NamedTuple):
    """Text that was found in `file`, which is in the memory folder or else in the project."""

    file: str
    text: str
    in_memory: bool


class Edit(NamedTuple):
    """`old` gives way to `new`, or the file is archived, or it is created with the text `new`."""

    action: Literal["replace", "archive", "create"]
    path: str
    old: str = ""
    new: str = ""


class Proposal(NamedTuple):
    """A verdict on the file `path`, with checked `evidence`. Its texts are the model's: untrusted.

    `request` is what the person typed, if it answers that. With no `edits`, the person says which
    quotation is right: see `edits_for_side`.
    """

    id: int
    path: str
    verdict: str
    why: str
    evidence: tuple[Quote, ...]
    edits: tuple[Edit, ...]
    request: str = ""
    time: float = 0.0
    state: State = "open"

    @property
    def paths(self) -> list[str]:
        """The files that it is about or changes."""
        return list(dict.fromkeys([self.path, *(edit.path for edit in self.edits)]))

    @property
    def sides(self) -> tuple[Quote, ...]:
        """The quotations that the person chooses between, if there is no edit to accept."""
        return () if self.edits else self.evidence[:2]

    @property
    def label(self) -> str:
        """What accepting it does, in a few words."""
        if self.verdict == NO_CUES:
            return f"Add cues to {counted(len(self.edits), 'entry', 'entries')}"
        verbs = {"replace": "edit", "archive": "archive", "create": "add"}
        named = ((each.action, _short_name(each.path)) for each in self.edits)
        steps = ", ".join(dict.fromkeys(f"{verbs[action]} {name}" for action, name in named))
        return steps[:1].upper() + steps[1:] or "Say which side is right"


def _short_name(path: str) -> str:
    """An instruction file goes by its file name."""
    return Path(path).name if is_instruction_file(path) else path


def proposals(history: History, condition: str = "1", *parameters: object) -> list[Proposal]:
    """Those that meet an SQL condition, oldest first. Catch up first, or states may be old."""
    records = history.verifications.proposals(condition, *parameters)
    return [_proposal_of(history, record) for record in records]


def find_proposal(history: History, id: int) -> Proposal | None:
    return next(iter(proposals(history, "id = ?", id)), None)


def propose(history: History, new: Proposal) -> Proposal:
    """Put it in the inbox, or return the open or rejected one that it repeats."""
    about_it = "id IN (SELECT proposal FROM proposal_parts WHERE path = ?)"
    for earlier in proposals(history, about_it, new.path):
        if earlier.state in ("open", "rejected") and _repeats(new, earlier):
            return earlier
    parts = [
        Part("subject", new.path),
        *(Part("quote" if it.in_memory else "source", it.file, it.text) for it in new.evidence),
        *(Part(*edit) for edit in new.edits),
    ]
    dated = [part._replace(blob=history.heads.get(part.path).blob) for part in parts]
    return new._replace(id=history.verifications.propose(new.verdict, new.why, new.request, dated))


def propose_plan(store: Store, path: str, plan: Plan, why: str) -> Proposal:
    """Put in the inbox what `plan` would do to this entry, and change nothing."""
    store.catch_up()
    draft = Draft(store)
    before = draft.text(path)
    plan(draft)
    if (after := draft.text(path)) == before:
        raise MemtendError(f"{path} already says that.")
    edit = Edit("replace", path, *_differing_part(mask(before), mask(after)))
    return propose(store.history, Proposal(0, path, "suggested", masked_line(why), (), (edit,)))


def _differing_part(before: str, after: str) -> tuple[str, str]:
    """The lines that differ, with as many above them as it takes to tell where they are."""
    old, new = split_lines(before), split_lines(after)
    found = hunks(old, new) or [Hunk(0, len(old), 0, len(new))]
    start, end = found[0].start, found[-1].end
    while start and len(occurrences("".join(old[start:end]), before)) != 1:
        start = max(2 * start - end - 1, 0)
    if len(occurrences("".join(old[start:end]), before)) != 1:
        return before, after
    return "".join(old[start:end]), "".join(new[start : found[-1].new_end])


def draft_proposal(
    draft: Draft,
    id: int,
    *,
    side: int | None = None,
    texts: Mapping[str, str] | None = None,
    wording: str | None = None,
) -> None:
    """Plan a proposal's edits. Undoing the operation reopens it.

    `side` is the position in `evidence` of the quotation that is right, for one with no edits.
    `texts` has whole files as the person wants them instead, begun from `proposed_texts`.
    `wording` is the person's own new text, for a proposal that has just one.
    """
    proposal = _applicable(draft.history, id)
    edits = proposal.edits if side is None else edits_for_side(draft.history, proposal, side)
    if wording is not None:
        if sum(edit.action != "archive" for edit in edits) != 1:
            raise MemtendError(f"Proposal {id} does not have exactly one text to reword.")
        edits = tuple(edit._replace(new=wording) for edit in edits)
    if not (edits or texts):
        raise MemtendError(f"Proposal {id} has no edit: say which side is right, or reject it.")
    draft_edits(draft, edits, texts)
    draft.describe("accept the proposal for", [proposal.path])
    verifications = draft.history.verifications
    draft.when_logged.append(lambda operation: verifications.decide(id, "", operation.id))


def proposed_texts(store: Store, id: int, side: int | None = None) -> dict[str, str]:
    """Each edited or new file as accepting would leave it, unmasked: for an editor to start from.

    If no file would be edited, this has the entry as it is.
    """
    store.catch_up()
    draft = Draft(store)
    proposal = _applicable(store.history, id)
    edits = proposal.edits if side is None else edits_for_side(store.history, proposal, side)
    draft_edits(draft, [edit for edit in edits if edit.action != "archive"])
    paths = [edit.path for edit in edits if edit.action != "archive"] or [proposal.path]
    return {path: draft.text(path) for path in paths}


def edits_for_side(history: History, proposal: Proposal, side: int) -> tuple[Edit, ...]:
    """What follows if `evidence[side]` is right: the other quoted sentences leave memory.

    So does that of an instruction file which contradicts it. Empty if memory is right, and the
    other side is elsewhere in the project. `Inbox.choose` covers both.
    """
    if not 0 <= side < len(proposal.evidence):
        raise MemtendError(f"Proposal {proposal.id} has no such side.")
    right = proposal.evidence[side]
    if not any(quote.in_memory for quote in proposal.evidence):
        raise MemtendError(
            f"Proposal {proposal.id} quotes no entry: edit {proposal.path} yourself."
        )
    edits = []
    for quote in proposal.evidence:
        if quote.in_memory and quote != right:
            text = history.text(history.heads.get(quote.file).blob)
            edits.append(_removal(quote.file, text, quote.text))
        elif right.in_memory and quote in proposal.sides and proposal.verdict == "contradicted":
            edits += _out_of_instructions(history, quote)
    return tuple(dict.fromkeys(edits))


def _out_of_instructions(history: History, quote: Quote) -> list[Edit]:
    """Nothing unless it quotes an instruction file, in a part that memtend may change."""
    for path, start, read_only in history.instruction_files.all():
        if not (quote.in_memory or read_only) and Path(start, quote.file) == Path(path):
            with suppress(MemtendError):
                edit = _removal(path, text := history.current_text(path) or "", quote.text)
                is_free = Page(text).generated_text == Page(_replaced(text, edit)).generated_text
                return [edit] if is_free and edit.action == "replace" else []
    return []


def draft_edits(
    draft: Draft, edits: Sequence[Edit], texts: Mapping[str, str] | None = None
) -> None:
    """Index lines follow a changed description, a new entry and an archived one."""
    texts = texts or {}
    replaced = (edit.path for edit in edits if edit.action == "replace")
    created = {edit.path: edit.new for edit in edits if edit.action == "create"}
    # Indexes go first: an entry's new description may rewrite the very line that they quote.
    for path in sorted(dict.fromkeys([*replaced, *texts]), key=lambda it: kind_of(it) != "index"):
        if path in created:
            continue
        draft.admit(path)
        before = after = draft.text(path)
        for edit in edits:
            if edit.action == "replace" and edit.path == path:
                after = _replaced(after, edit)
        _rewrite(draft, path, before, texts.get(path, after))
    for path, text in created.items():
        _create(draft, path, texts.get(path, text))
    if leaving := [e.path for e in edits if e.action == "archive" and e.path not in texts]:
        archive(draft, leaving)


def occurrences(quotation: str, text: str) -> list[re.Match[str]]:
    """The first two. Line endings do not count, and a mask stands for the secret that it hid."""
    secrets = masks_in(text) if "[masked " in quotation else []
    pattern = ""
    for part in re.split(f"({_MASK})", quotation.replace("\r\n", "\n")):
        if hidden := [value for mask, value in secrets if mask == part]:
            pattern += f"({'|'.join(map(re.escape, dict.fromkeys([*hidden, part])))})"
        else:
            pattern += _NEWLINE.join(map(re.escape, part.split("\n")))
    compiled = re.compile(pattern)
    first = compiled.search(text) if quotation.strip() else None
    # One that starts with a line ending must not be found again in the middle of a CRLF.
    step = 2 if first and first[0].startswith("\r\n") else 1
    return [*filter(None, [first, first and compiled.search(text, first.start() + step)])]


@lru_cache(maxsize=4)
def masks_in(text: str) -> list[tuple[str, str]]:
    """The mask of each secret in the text, with the value that it hides."""
    return [(f"[masked {each.kind}]", text[each.start : each.end]) for each in find_secrets(text)]


def _once(path: str, text: str, quotation: str) -> re.Match[str]:
    if len(found := occurrences(quotation, text)) != 1:
        fault = "occurs more than once" if found else "is not"
        raise ConflictError(f"The text to replace {fault} in {path}.")
    return found[0]


def _replaced(text: str, edit: Edit) -> str:
    found = _once(edit.path, text, edit.old)
    hidden = [(mask, value) for mask, value in masks_in(text) if value in found[0]]

    def unmasked(mask: re.Match[str]) -> str:
        if pair := next((pair for pair in hidden if pair[0] == mask[0]), None):
            hidden.remove(pair)
            return pair[1]
        if mask[0] in found[0]:
            return mask[0]
        raise MemtendError(f"The new text for {edit.path} has a secret that the old one lacks.")

    nearest = re.compile(_NEWLINE).search(text, found.start())
    new = re.sub(_NEWLINE, nearest[0] if nearest else newline_of(text), edit.new)
    return text[: found.start()] + re.sub(_MASK, unmasked, new) + text[found.end() :]


def _rewrite(draft: Draft, path: str, before: str, after: str) -> None:
    if before == after:
        return
    if is_instruction_file(path):
        draft.write(path, after)
        return
    # `revise` guards the header and moves the index line, but would even out mixed line endings.
    plain = before.replace("\r\n", "\n").replace("\n", newline_of(before))
    modified_ns = draft.modified_ns(path) if _differ_in_cues_alone(before, after) else None
    draft.write(path, plain)
    revise(draft, path, Revision(plain, after))
    draft.write(path, after, modified_ns=modified_ns)


def _differ_in_cues_alone(before: str, after: str) -> bool:
    """Then the entry is no fresher, and the client takes its age from the mtime."""
    is_as_said = read_header(before).substance == read_header(after).substance
    return is_as_said and cues_in(before) != cues_in(after)


def _create(draft: Draft, path: str, text: str) -> None:
    if draft.is_taken(path):
        raise ConflictError(f"There is a file {path} already.")
    if not text.strip() or re.search(_MASK, text):
        raise MemtendError(f"The text for {path} is empty, or has a secret.")
    draft.write(path, text if text.endswith("\n") else text + newline_of(text))
    header = read_header(text)
    name, description = header.get("name") or stem_of(path), one_line(header.get("description"))
    is_listed = any(
        path in draft.text(index) for index in draft.indexes() if index in draft.written()
    )
    if index_lines.index_for(draft, path) and not is_listed:
        index_lines.list_entries(draft, [Entry(path, name, description, header.get("type"))])


def _removal(path: str, text: str, quotation: str) -> Edit:
    """Takes out the whole sentences that the quotation touches, or the entry if that is all."""
    start, end = _once(path, text, quotation).span()
    body = len(text) - len(read_header(text).body)
    if start < body:
        raise MemtendError(f"The wrong side is in the header of {path}: edit it yourself.")
    spans = [(body + a, body + b) for a, b in sentence_spans(text[body:])]
    touched = [(a, b) for a, b in spans if a < end and b > start]
    start, end = min([start, *(a for a, _ in touched)]), max([end, *(b for _, b in touched)])
    line, rest = text.rfind("\n", 0, start) + 1, re.match(r"[ \t]*(\r?\n|\Z)?", text[end:])
    assert rest
    if rest[1] is None:
        end += rest.end()
    elif re.fullmatch(r"[\s>]*(?:[-*+]|\d+[.)])?\s*", text[line:start]):
        start, end = line, end + rest.end()
    else:
        start = len(text[:start].rstrip(" \t"))
    if kind_of(path) == "entry" and not (text[body:start] + text[end:]).strip():
        return Edit("archive", path)
    return Edit("replace", path, text[start:end])


def _applicable(history: History, id: int) -> Proposal:
    if not (proposal := find_proposal(history, id)):
        raise MemtendError(f"There is no proposal {id}. `memtend inbox` lists them.")
    if proposal.state == "accepted":
        raise MemtendError(f"Proposal {id} is already accepted. `memtend undo` takes that back.")
    [record] = history.verifications.proposals("id = ?", id)
    if changed := _changed_file(history, record):
        raise ConflictError(
            f"{changed} has changed since proposal {id} was made, so it was not applied. "
            f"`memtend verify {proposal.path}` asks again."
        )
    return proposal


def _proposal_of(history: History, record: Record) -> Proposal:
    evidence, edits = [], []
    for role, path, old, new, _ in record.parts:
        if role == "quote" or role == "source":
            evidence.append(Quote(path, old, role == "quote"))
        elif role != "subject":
            edits.append(Edit(role, path, old, new))
    subject = next(part.path for part in record.parts if part.role == "subject")
    return Proposal(
        record.id,
        subject,
        record.verdict,
        record.why,
        tuple(evidence),
        tuple(edits),
        record.request,
        record.time,
        _state(history, record),
    )


def _state(history: History, record: Record) -> State:
    if record.decision:
        return "rejected"
    if record.operation and UndoStack(history.database, "you").in_effect(record.operation):
        # A revert or a rewind takes it back too, without a word to the undo stack.
        asked = {part.path: part.blob for part in record.parts if part.role != "source"}
        for change in history.of_operation(record.operation):
            path = change.moved_from or change.path
            earlier = (change.before, asked.get(path, change.before))
            if not change.incidental and history.heads.get(path).blob not in earlier:
                return "accepted"
    return "outdated" if _changed_file(history, record) else "open"


def _changed_file(history: History, record: Record) -> str:
    """The first file that is no longer as the proposal needs it, or nothing."""
    has_edits = any(part.role in ("replace", "archive", "create") for part in record.parts)
    seen = set()
    for role, path, old, _, blob in record.parts:
        head = history.heads.get(path)
        if role == "source" or (role == "quote" and has_edits):
            continue
        if role == "create":
            is_as_needed = not head.present
        else:
            is_as_needed = not is_archived(path) and history.verifications.is_current(path, blob)
        # A file's later edits are to the text that its earlier ones leave.
        if is_as_needed and old and (role, path) not in seen:
            is_as_needed = bool(occurrences(old, history.text(head.blob)))
        if not is_as_needed:
            return path
        seen.add((role, path))
    return ""


def _repeats(new: Proposal, earlier: Proposal) -> bool:
    """A model never words a thing the same way twice, so what counts is where it points."""
    if new.edits and set(new.edits) == set(earlier.edits):
        return True
    if new.request or earlier.request or NO_CUES in (new.verdict, earlier.verdict):
        return False
    ours, theirs = _targets(new), _targets(earlier)
    if not ours and not theirs:
        return (new.path, new.verdict) == (earlier.path, earlier.verdict)
    quoted = [(each.file, each.text) for each in new.evidence if each.file != new.path]
    known = [(each.file, each.text) for each in earlier.evidence]
    is_nothing_new = not quoted or any(_overlaps(each, known) for each in quoted)
    return is_nothing_new and bool(ours) and all(_overlaps(each, theirs) for each in ours)


def _targets(proposal: Proposal) -> list[tuple[str, str]]:
    """The passages that it says are wrong. An empty one stands for the whole file."""
    quoted = [(each.file, each.text) for each in proposal.evidence if each.in_memory]
    return [(edit.path, edit.old) for edit in proposal.edits] or quoted


def _overlaps(passage: tuple[str, str], others: Sequence[tuple[str, str]]) -> bool:
    path, text = passage
    alike = (other for file, other in others if file == path and bool(other) == bool(text))
    return any(other in text or text in other for other in alike)
