"""Acting on findings: the preview, the act, and a sweep's lasting record of it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from memtend.base.characters import counted, decode, encode
from memtend.base.errors import ConflictError, MemtendError
from memtend.folder.index import measure
from memtend.folder.layout import is_archived, is_instruction_file
from memtend.history.decisions import Step
from memtend.history.records import Operation
from memtend.history.undo_stack import UndoStack, UndoStep
from memtend.inbox.inbox import Inbox
from memtend.machine.instruction_edits.citations import names_with_sharing
from memtend.store.draft import Draft
from memtend.store.operations import Plan
from memtend.store.revert import reverse
from memtend.store.store import Store
from memtend.store.undo import undo_step
from memtend.sweep.findings import SEVERITIES, Finding, Fix
from memtend.sweep.runner import Report, Versions
from memtend.text.secrets import blot

# Drafts what is to be done about some findings. Returns those that it cannot deal with, and why.
Remedy = Callable[[Draft, Sequence[Finding]], dict[Finding, str]]

# The `review` of a step with this outcome is the id of the candidate.
REJECTED = "rejected"
_BYTES_PER_TOKEN = 4


class Figures(NamedTuple):
    """`fraction` is how much of the agent's budget the index takes; `cut` counts entries lost.

    `tokens` estimates the part of the index that loads. None for a sweep that 0.1.0 began.
    """

    entries: int
    lines: int
    fraction: float
    cut: int
    errors: int
    warnings: int
    hints: int
    tokens: int | None = None


class Summary(NamedTuple):
    """`outcomes` counts findings by what became of them.

    `silenced` is how many of the findings in `after` this sweep kept or snoozed. `corrected`
    counts the disputed claims that it put right, and `confirmed` the entries said to hold.
    """

    before: Figures
    after: Figures
    outcomes: dict[str, int]
    silenced: int = 0
    corrected: int = 0
    confirmed: int = 0

    @property
    def tokens_saved(self) -> int:
        """An estimate for each session. Negative if more of the index loads than before."""
        before, after = self.before.tokens, self.after.tokens
        return 0 if before is None or after is None else before - after

    def for_the_agent(self) -> list[str]:
        """What changed for the agent, a phrase for each kind of change. Empty if nothing did."""
        saved = self.tokens_saved
        tokens = f"about {counted(abs(saved), 'token')} {'saved' if saved > 0 else 'more'}"
        phrases = {
            f"{counted(self.corrected, 'claim')} corrected": self.corrected,
            f"{counted(self.confirmed, 'entry', 'entries')} confirmed": self.confirmed,
            f"{tokens} per session (an estimate)": saved,
        }
        return [phrase for phrase, count in phrases.items() if count]


class FilePreview(NamedTuple):
    """One file before and after a plan, with secrets hidden. `title` names it and its fate."""

    title: str
    before: str = ""
    after: str = ""


def figures_of(store: Store, report: Report) -> Figures:
    index = store.catalog.index_state()
    found = Counter(finding.severity for finding in report.findings if finding.route == "card")
    errors, warnings, hints = (found[severity] for severity in SEVERITIES)
    entries = store.catalog.count()
    text = store.history.text(store.history.heads.get(index.path).blob) if index.path else ""
    tokens = len(encode(text[: measure(text).loaded_end])) // _BYTES_PER_TOKEN
    size = index.lines, index.fraction, len(index.cut)
    return Figures(entries, *size, errors, warnings, hints, tokens)


class Result(NamedTuple):
    """`skipped` are the files left alone for having changed since. `failed` gives other causes."""

    operation: Operation | None
    skipped: list[str]
    done: Sequence[Finding] = ()
    failed: Sequence[str] = ()


def act(
    store: Store, action: str, findings: Sequence[Finding], versions: Versions, remedy: Remedy
) -> Result:
    """Apply the remedy, as one operation, to the findings whose entries are as they were."""
    result = Result(None, [])

    def plan(draft: Draft) -> None:
        nonlocal result
        result = rehearse(draft, findings, versions, remedy)

    operation = store.perform(action, plan)
    return result._replace(operation=operation if operation.id else None)


def rehearse(
    draft: Draft, findings: Sequence[Finding], versions: Versions, remedy: Remedy
) -> Result:
    """What `act` would do. Only the draft is written to."""
    heads = draft.history.heads
    paths = {path for finding in findings for path in finding.entry_paths}
    changed = {path for path in paths if heads.get(path).blob != versions.get(path)}
    fresh = [finding for finding in findings if changed.isdisjoint(finding.entry_paths)]
    failures = remedy(draft, fresh) if fresh else {}
    done = [finding for finding in fresh if finding not in failures]
    failed = [f"{finding.path}: {cause}" for finding, cause in failures.items()]
    return Result(None, sorted(changed), done, failed)


def suggested_fixes(draft: Draft, findings: Sequence[Finding]) -> dict[Finding, str]:
    """The remedy that applies each finding's own fix. One that fails leaves no trace."""
    fixes = dict.fromkeys(finding.fix for finding in findings if finding.fix)
    causes: dict[Fix | None, str] = {None: "There is no suggested fix."}
    for fix in fixes:
        try:
            with draft.all_or_nothing():
                fix.plan(draft)
        except MemtendError as error:
            causes[fix] = str(error)
    if (applied := sum(fix not in causes for fix in fixes)) != 1:
        draft.summary = f"apply {counted(applied, 'fix', 'fixes')}"
    return {finding: causes[finding.fix] for finding in findings if finding.fix in causes}


def safely_fixable(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.fix and finding.fix.safe]


def preview(store: Store, plan: Plan) -> list[FilePreview]:
    """What the plan would do, the files that it is about first. Nothing is written."""
    draft = Draft(store)
    plan(draft)
    steps = sorted(
        draft.plan(), key=lambda s: (s.incidental, s.incidental and is_archived(s.write.path))
    )
    writes = [step.write for step in steps]
    removed = {write.path: write.before for write in writes if write.after is None}
    moved = {write.source for write in writes if write.before is None} & removed.keys()
    files = []
    for write in writes:
        if write.path in moved:
            continue
        title, before = write.path, write.before
        if is_instruction_file(write.path):
            title = names_with_sharing(store, [write.path]) + " (new)" * (before is None)
        elif write.source in moved:
            title, before = f"{write.source} → {write.path}", removed[write.source]
        elif write.after is None and draft.second_store_plans:
            # The text goes on as it is, and would look deleted.
            title, before = f"{title} → the other store", None
        elif write.before is None or write.after is None:
            title += " (new)" if write.before is None else " (removed)"
        files.append(FilePreview(title, _without_secrets(before), _without_secrets(write.after)))
    return files


class Ledger:
    """The steps of the unfinished sweep. If there is none, one begins with these `figures`."""

    def __init__(self, store: Store, figures: Figures) -> None:
        self._store = store
        self._sweeps = store.history.sweeps
        self._stack = UndoStack(store.history.database, store.actor)
        with store.history.database.transaction():
            self._id, before = self._sweeps.unfinished() or (self._sweeps.start(figures), figures)
            self._reload()
            if not self.steps:
                self._sweeps.restart(self._id, before := figures)
        self.before = Figures(*before)

    def add(self, steps: Iterable[Step]) -> None:
        with self._store.history.database.transaction():
            self._sweeps.add(self._id, steps)
        self._reload()

    def finish(self) -> None:
        self._sweeps.finish(self._id)

    def undo(self, last: Step) -> Operation | None:
        """Take back a step, and all that were part of the same decision."""
        step = self._stack.in_effect(last.operation)
        operation = undo_step(self._store, step) if step else None
        self._drop([each for each in self.steps if each.turn == last.turn])
        return operation

    def undo_all(self) -> Result:
        """Take back every step. One that a later change builds on stays, and is reported."""
        operations = sorted({step.operation for step in self.steps}, reverse=True)
        in_effect = list(filter(None, map(self._stack.in_effect, operations)))
        across = [step for step in in_effect if self._stack.pairing(step)]
        stuck = self._undo_singly(across)
        blocked: dict[int, str] = {}

        def plan(draft: Draft) -> None:
            blocked.clear()
            blocked.update(stuck | _reverse_each(draft, (s for s in in_effect if s not in across)))
            draft.summary = "undo the sweep"

        operation = self._store.perform("undo", plan)
        staying = {step.subject.path for step in self.steps if step.operation in blocked} - {""}
        self._drop([step for step in self.steps if step.operation not in blocked])
        return Result(operation if operation.id else None, sorted(staying), (), [*blocked.values()])

    def _undo_singly(self, steps: Iterable[UndoStep]) -> dict[int, str]:
        """A step that reached into another store cannot be part of a larger operation."""
        blocked = {}
        for step in steps:
            try:
                undo_step(self._store, step)
            except ConflictError as error:
                blocked[step.operation] = f"Cannot undo '{step.summary}'. {error}"
        return blocked

    def _drop(self, steps: Sequence[Step]) -> None:
        with self._store.history.database.transaction():
            reviews = (step.review for step in steps if step.outcome != REJECTED)
            self._store.history.decisions.withdraw(reviews)
            for step in steps:
                if step.outcome == REJECTED:
                    # It may have been accepted or erased since.
                    with suppress(MemtendError):
                        Inbox(self._store).reopen(step.review)
            self._sweeps.remove(steps)
            self._sweeps.reopen(self._id)
        self._reload()

    def _reload(self) -> None:
        """A step whose operation was undone from elsewhere no longer counts."""
        steps = self._sweeps.steps(self._id)
        operations = {step.operation for step in steps} - {0}
        undone = {each for each in operations if not self._stack.in_effect(each)}
        self.steps = [step for step in steps if step.operation not in undone]


def _without_secrets(data: bytes | None) -> str:
    """Not `mask`: the fix that masks a secret would then seem to change nothing."""
    return blot(decode(data or b""))


def _reverse_each(draft: Draft, steps: Iterable[UndoStep]) -> dict[int, str]:
    blocked = {}
    for step in steps:
        try:
            with draft.all_or_nothing():
                reverse(draft, draft.history.of_operation(step.latest))
        except ConflictError as error:
            blocked[step.operation] = f"Cannot undo '{step.summary}'. {error}"
    return blocked
