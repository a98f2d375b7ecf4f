"""Checking an answer, which is untrusted text, and keeping what is sound in it."""

import time
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from memtend.base.characters import BOM, counted, shortened
from memtend.base.errors import MemtendError
from memtend.base.hidden import hidden_runs
from memtend.folder.layout import is_archived, is_instruction_file, kind_of
from memtend.history.verifications import Verification
from memtend.inbox.edits import Edit, Proposal, Quote, draft_edits, masks_in, occurrences, propose
from memtend.machine.loaders.claude import imports_in
from memtend.machine.model import object_in, with_mentions, wrong_shape
from memtend.store.draft import Draft
from memtend.store.store import Store
from memtend.sweep.survey import Survey
from memtend.sweep.verify.cues import cue_proposal
from memtend.sweep.verify.question import Question
from memtend.sweep.verify.queue import findings_by_path, signs_of
from memtend.sweep.verify.sources import Source, Sources
from memtend.text.secrets import mask, masked_line
from memtend.text.sections import GENERATED, Page

_MOST_VERDICTS = 2_000
_LONGEST_WHY = 600
_LONGEST_PATH = 200
_PROBLEMS = ("stale", "contradicted", "duplicate", "done")
_Text = Annotated[str, Field(max_length=200_000)]


class _Evidence(BaseModel):
    file: _Text
    quote: _Text


class _Edit(BaseModel):
    model_config = ConfigDict(strict=True)
    path: _Text
    old: _Text | None = None
    new: _Text | None = None
    archive: bool | None = None
    create: _Text | None = None


class Verdict(BaseModel):
    path: _Text
    verdict: Literal["holds", "stale", "contradicted", "duplicate", "done", "unknown"]
    why: _Text = ""
    evidence: Annotated[list[_Evidence], Field(max_length=100)] | None = None
    edits: Annotated[list[_Edit], Field(max_length=100)] | None = None


class Answer(BaseModel):
    verdicts: list[Verdict]


class Outcome(NamedTuple):
    """What became of one verdict. `dropped` says why it was unsound, if it was.

    `proposal` is its id in the inbox. One that is `rejected` repeats what the person turned down.
    One about the week has no `path`, and its verdict is `unwritten` or `advice`.
    """

    path: str
    verdict: str
    why: str
    proposal: int | None = None
    confirmed: bool = False
    rejected: bool = False
    dropped: str = ""
    recommendation: int | None = None


def take_answer(
    store: Store, text: str, question: Question | None = None, request: str = ""
) -> list[Outcome]:
    """Put the sound verdicts in the inbox, or note them as confirmations. No file is written.

    Without its `question`, it is the answer to one that was printed, perhaps by another process.
    The answer to a `request` confirms nothing.
    """
    verdicts = (object_in(text, "verdicts") or {}).get("verdicts")
    if not isinstance(verdicts, list) or (verdicts and not any(map(_has_path, verdicts))):
        raise wrong_shape(text)
    if len(verdicts) > _MOST_VERDICTS:
        raise MemtendError(f"The answer has over {_MOST_VERDICTS:,} verdicts, so none was read.")
    store.catch_up()
    history = store.history
    judge = _Judge(store, question.versions if question else history.verifications.asked())
    judged = [judge.judged(each, request) for each in verdicts]
    if question:
        signs = {each.path: each.signs for each in question.due}
    else:
        paths = list({each.path for each in judged if isinstance(each, Proposal)})
        findings = findings_by_path(Survey(store), paths) if paths else {}
        signs = {path: signs_of(findings.get(path, [])) for path in paths}
    with history.database.transaction():
        outcomes = [_keep(store, each) if isinstance(each, Proposal) else each for each in judged]
        # An answer with nothing sound in it says nothing of the entries that it leaves out.
        if request or (outcomes and all(each.dropped for each in outcomes)):
            return outcomes
        holding = judge.note(judged, signs)
        outcomes = [
            each._replace(confirmed=each.path in holding and each.verdict == "holds")
            for each in outcomes
        ]
        return _with_cues(store, verdicts, outcomes)


def summary(outcomes: Sequence[Outcome]) -> str:
    """One sentence that counts them."""
    parts = [
        counted(len({each.proposal for each in outcomes} - {None}), "proposal"),
        f"{len({each.path for each in outcomes if each.confirmed}):,} confirmed",
    ]
    if advised := sum(bool(each.recommendation) for each in outcomes):
        parts.append(counted(advised, "recommendation"))
    if rejected := sum(each.rejected for each in outcomes):
        parts.append(f"{rejected:,} that you had rejected")
    if dropped := sum(bool(each.dropped) for each in outcomes):
        parts.append(f"{counted(dropped, 'unsound verdict')} dropped")
    return f"{', '.join(parts)}."


def _with_cues(store: Store, verdicts: Sequence[Any], outcomes: list[Outcome]) -> list[Outcome]:
    """Propose the cues that came with entries which hold. Unsound cues leave a verdict standing."""
    given = {
        each.path: verdict["cues"]
        for verdict, each in zip(verdicts, outcomes, strict=True)
        if each.confirmed and verdict.get("cues")
    }
    proposal, flaws = cue_proposal(store, given)
    if proposal:
        id = propose(store.history, proposal).id
        cued = proposal.paths
        outcomes = [
            it._replace(proposal=id) if it.confirmed and it.path in cued else it for it in outcomes
        ]
    return outcomes + [
        Outcome(path, "cues", "", dropped=_line(flaw)) for path, flaw in flaws.items()
    ]


def _has_path(verdict: object) -> bool:
    return isinstance(verdict, dict) and "path" in verdict


def _is_problem(sound: Proposal) -> bool:
    return bool(sound.edits) or sound.verdict in _PROBLEMS


def _keep(store: Store, sound: Proposal) -> Outcome:
    outcome = Outcome(sound.path, sound.verdict, sound.why)
    if not _is_problem(sound):
        return outcome
    kept = propose(store.history, sound)
    is_rejected = kept.state == "rejected"
    return outcome._replace(proposal=None if is_rejected else kept.id, rejected=is_rejected)


class _Judge:
    def __init__(self, store: Store, versions: Mapping[str, int]) -> None:
        self._store, self._versions = store, versions
        self._sources = Sources(store)

    def judged(self, given: object, request: str) -> Proposal | Outcome:
        """A sound verdict as a proposal that is not yet in the inbox, or why it is dropped."""
        try:
            return self._sound(Verdict.model_validate(given), request)
        except ValidationError as error:
            first = error.errors()[0]
            flaw = f"{'.'.join(map(str, first['loc'])) or 'It'}: {first['msg']}."
        except MemtendError as error:
            flaw = str(error)
        fields = given if isinstance(given, dict) else {}
        path, verdict, why = (_line(fields.get(key)) for key in ("path", "verdict", "why"))
        return Outcome(path, verdict, why, dropped=_line(flaw))

    def note(
        self, judged: Sequence[Proposal | Outcome], signs: Mapping[str, Sequence[str]]
    ) -> set[str]:
        """Remember which entries were answered for. Returns those that hold."""
        history = self._store.history
        about: dict[str, list[Proposal]] = {path: [] for path in signs}
        faulted: set[str] = set()
        for each in judged:
            if isinstance(each, Proposal):
                about.setdefault(each.path, []).append(each)
                faulted.update(each.paths if _is_problem(each) else ())
        # These stay due, so that the agent gets another try.
        unsound = {self._sources.memory_path(it.path) for it in judged if isinstance(it, Outcome)}
        earlier = history.verifications.all()
        holding = set()
        for path, sound in about.items():
            is_unanswered = path in unsound and not sound
            if is_unanswered or is_instruction_file(path) or not self._is_current(path):
                continue
            if path not in faulted and any(each.verdict == "holds" for each in sound):
                holding.add(path)
            quotes = (quote for each in sound for quote in each.evidence)
            keys = {Source(it.file, "", it.in_memory).key for it in quotes} - {path}
            known = earlier[path].signs if path in earlier else []
            verification = Verification(
                path,
                time.time(),
                path in holding,
                history.heads.get(path).blob or 0,
                {key: self._sources.digest(key) for key in keys},
                list(signs.get(path, known)),
            )
            history.verifications.note(verification)
        return holding

    def _sound(self, verdict: Verdict, request: str) -> Proposal:
        subject = self._entry(verdict.path)
        sources = [subject]
        evidence = []
        for cited in verdict.evidence or ():
            sources.append(source := self._quoted(cited))
            evidence.append(
                Quote(source.path, mask(_as_kept(cited.quote, source)), source.in_memory)
            )
        edits = tuple(map(self._edit, verdict.edits or ()))
        draft = Draft(self._store)
        draft_edits(draft, edits)
        if edits and not draft.plan():
            raise MemtendError("Its edits change nothing.")
        for path in filter(is_instruction_file, draft.written()):
            history = self._store.history
            _require_plain_change(path, history.current_text(path) or "", draft.text(path))
        why = verdict.why
        for source in sources:
            why = _as_kept(why, source)
        quotes = tuple(dict.fromkeys(evidence))
        asked = masked_line(request)
        return Proposal(0, subject.path, verdict.verdict, _line(why), quotes, edits, asked)

    def _quoted(self, cited: _Evidence) -> Source:
        for source in self._sources.named(cited.file):
            if occurrences(_as_kept(cited.quote, source), source.text):
                return source
        raise MemtendError(f"Its quotation is not in {_name(cited.file)}.")

    def _entry(self, name: str) -> Source:
        """Or an instruction file."""
        if not (source := self._sources.entry(name) or self._sources.instructions(name)):
            raise MemtendError(f"{_name(name)} is no entry of this folder.")
        if not self._is_current(source.path):
            raise MemtendError(f"{source.path} has changed since the question. Ask again.")
        return source

    def _is_current(self, path: str) -> bool:
        blob = self._versions.get(path) or self._store.history.heads.get(path).blob
        return self._store.history.verifications.is_current(path, blob)

    def _edit(self, edit: _Edit) -> Edit:
        replaces = bool(edit.old) and edit.new is not None
        if replaces + bool(edit.archive) + bool(edit.create) != 1:
            raise MemtendError("An edit needs one of: old and new, archive, create.")
        is_outside = not self._sources.entry(edit.path) and self._sources.instructions(edit.path)
        if is_outside and not replaces:
            raise MemtendError(f"{_name(edit.path)} is an instruction file: it can only be edited.")
        if edit.create:
            path = self._sources.memory_path(edit.path)
            if not path or is_archived(path) or kind_of(path) != "entry":
                raise MemtendError(f"{_name(edit.path)} is no place for an entry.")
            return Edit("create", path, new=mask(with_mentions(edit.create)))
        source = self._entry(edit.path)
        if edit.archive:
            return Edit("archive", source.path)
        old, new = (_as_kept(it or "", source) for it in (edit.old, edit.new))
        return Edit("replace", source.path, old, mask(new))


def _require_plain_change(path: str, before: str, after: str) -> None:
    """A model's edit to an instruction file must do no more than its diff shows."""
    if added := set(imports_in(after)) - set(imports_in(before)):
        raise MemtendError(f"Its edit would make {_name(path)} import {_name(min(added))}.")
    hidden = [
        {it.text for it in hidden_runs(each) if not it.typography} for each in (before, after)
    ]
    if hidden[1] - hidden[0]:
        raise MemtendError(f"Its edit would put hidden characters in {_name(path)}.")
    if Page(before).generated_text != Page(after).generated_text:
        raise MemtendError(f"Its edit to {_name(path)} is in a {GENERATED}.")


def _as_kept(text: str, source: Source) -> str:
    """The model's text about `source`, with that file's secrets masked.

    The agent can read a secret for itself, and out of its context none would be recognised.
    """
    text = with_mentions(text, source.text).removeprefix(BOM)
    for masked, value in masks_in(source.text):
        text = text.replace(value, masked)
    return text


def _line(value: object) -> str:
    return shortened(masked_line(value), _LONGEST_WHY) if isinstance(value, str) else ""


def _name(path: str) -> str:
    return shortened(masked_line(path), _LONGEST_PATH)
