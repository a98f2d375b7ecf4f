"""How a card looks: the case, the entry or the pair, and the suggested fix."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from memtend.base.clock import long_age
from memtend.base.errors import MemtendError
from memtend.inbox.inbox import Inbox
from memtend.store.store import Store
from memtend.sweep.cards import UNDECIDED, OpenCard
from memtend.sweep.checks.candidates import candidate_id
from memtend.sweep.checks.sync_conflicts import SYNC_CONFLICT
from memtend.sweep.findings import SEVERITIES, Finding, Severity
from memtend.sweep.ledger import suggested_fixes
from memtend.sweep.merge import merged_text
from memtend.sweep.runner import RULES
from memtend.sweep.sweep import Sweep
from memtend.text.secrets import mask
from memtend_tui.files import Files
from memtend_tui.jobs import job, run
from memtend_tui.keymap import key_for
from memtend_tui.screens.conversation import SessionPreview
from memtend_tui.screens.diff import plan_diff
from memtend_tui.screens.proposal import ProposalView, abridged
from memtend_tui.untrusted import BORDER_CELLS, plain
from memtend_tui.widgets.bars import offer
from memtend_tui.widgets.changes import PAST_TENSES, path_label
from memtend_tui.widgets.diff import DiffView, Line
from memtend_tui.widgets.editor import Editor
from memtend_tui.widgets.highlighting import Span, header_length
from memtend_tui.widgets.lists import on_cursor
from memtend_tui.widgets.reader import Reader
from memtend_tui.widgets.wrapping import wrap

SEVERITY_COLORS: dict[Severity, str] = {
    "error": "$error",
    "warning": "$warning",
    "hint": "$primary",
}
# The list of a group, or the evidence, gets about this share of the height.
_SHARE = 4
_FEWEST_ROWS = 4
# From this width, the change stands beside the entry.
_BESIDE = 110
_SIDES = {"keep_left": "keep this", "keep_right": "keep this"}
_MACHINES = {"keep_left": "keep the other machine's", "keep_right": "keep this machine's"}


def outcome_label(outcome: str) -> str:
    return "changed meanwhile" if outcome == "changed" else PAST_TENSES.get(outcome, outcome)


def case_text(opened: OpenCard, width: int, rows: int) -> Content:
    """`rows` is about how many the list of a group may take, or else the evidence."""
    finding = opened.shown
    lines = _group(opened, width, rows) if opened.is_group else []
    if opened.is_group and opened.row is None and not _say_the_same(opened):
        return Content("\n").join(lines)
    lines.append(Content.styled(plain(finding.message), "bold"))
    if opened.is_group:
        return Content("\n").join(lines)
    room = rows - 2
    shown = finding.evidence if len(finding.evidence) <= room else finding.evidence[: room - 1]
    for text in shown:
        lines += _quoted(plain(text), width, room // len(shown))
    if more := len(finding.evidence) - len(shown):
        lines.append(Content.styled(f"│ and {more:,} more", "$text-muted"))
    return Content("\n").join(lines)


def _quoted(text: str, width: int, height: int) -> list[Content]:
    *rows, last = islice(wrap(0, text, max(width - 2, 2)), height)
    parts = [*(text[row.start : row.end] for row in rows), text[last.start :]]
    return [
        Content.assemble(("│ ", "$text-muted"), part).truncate(width, ellipsis=True)
        for part in parts
    ]


def _group(opened: OpenCard, width: int, rows: int) -> list[Content]:
    findings = opened.card.findings
    waiting = len(opened.undecided)
    whole = (
        f"The {waiting} left of {len(findings)}" if waiting < len(findings) else f"All {waiting}"
    )
    if opened.left_out:
        whole += f" but {len(opened.left_out)}"
    elif opened.row is not None and waiting == len(findings):
        whole = f"Just this one of {waiting}"
    first = max(min((opened.row or 0) - (rows - 1) // 2, len(findings) - rows + 1), 0)
    window = findings[first : first + rows - 1]
    below = len(findings) - first - len(window)
    hidden = f"  ↑ {first} more" * bool(first) + f"  ↓ {below} more" * bool(below)
    lines = [Content.assemble((whole, "bold"), (hidden, "$text-muted"))]
    lines += [_row(opened, finding).truncate(width, ellipsis=True) for finding in window]
    cursor = 0 if opened.row is None else opened.row - first + 1
    lines[cursor] = on_cursor(lines[cursor], width, plain=True)
    return lines


def _row(opened: OpenCard, finding: Finding) -> Content:
    if (outcome := opened.outcome_of(finding)) not in UNDECIDED:
        return Content.styled(f"✓ {plain(finding.path)}  {outcome_label(outcome)}", "$text-muted")
    name, remark = plain(finding.path), plain(finding.message)
    if _say_the_same(opened):
        remark = ""
    elif all(each.path == finding.path for each in opened.card.findings):
        name, remark = remark, ""
    if finding in opened.left_out:
        return Content.styled(f"- left out: {name}", "$text-muted")
    return Content.assemble("  ", name, "  ", (remark, "$text-muted"))


def _say_the_same(opened: OpenCard) -> bool:
    return len({finding.message for finding in opened.card.findings}) == 1


class FileText(NamedTuple):
    """`text` has its secrets masked. `modified` is 0 if the file is not known.

    `wrong` are the lines that the finding is about, counted from 0.
    """

    path: str
    text: str
    modified: float
    wrong: tuple[int, ...]
    exists: bool


def _read(store: Store, finding: Finding, path: str) -> FileText:
    entry, text = store.catalog.entry(path), store.history.current_text(path)
    masked = "This file is not in the folder." if text is None else mask(text)
    wrong = tuple(number - 1 for number in finding.lines_in(path, masked))
    return FileText(path, masked, entry.modified if entry else 0, wrong, text is not None)


class _MarkedReader(Reader):
    COMPONENT_CLASSES = {"syntax--wrong"}
    DEFAULT_CSS = """
    _MarkedReader > .syntax--wrong { background: $warning-muted; }
    _MarkedReader:ansi > .syntax--wrong { background: transparent; text-style: bold; }
    """

    wrong: Sequence[int] = ()

    def _spans(self, line: int) -> list[Span]:
        mark = [Span(0, len(self._lines[line]), "wrong")] if line in self.wrong else []
        return [*mark, *super()._spans(line)]


class CardFile(Vertical):
    def __init__(self) -> None:
        super().__init__(classes="pane")
        self._showing: FileText | None = None
        self.reader = _MarkedReader()

    def compose(self) -> ComposeResult:
        yield self.reader

    def show(self, file: FileText, offer: Content | None = None) -> None:
        """`offer` is a key that is about this file alone, which only those of a pair have."""
        self.border_title = Content(plain(path_label(file.path)))
        age = Content(f"written {long_age(file.modified)}" if file.modified else "")
        both = Content(" · ").join(filter(None, [offer, age]))
        # The two of a pair have half the screen each.
        is_cramped = offer and both.cell_length > self.app.size.width // 2 - BORDER_CELLS
        self.border_subtitle = offer if is_cramped else both or None
        if file != self._showing:
            self._showing, self.reader.wrong = file, file.wrong
            self.reader.show(file.text)
            self.call_after_refresh(self.on_resize)

    def on_resize(self) -> None:
        """Scroll to the line that matters if it is likely out of sight."""
        if file := self._showing:
            lines, (width, height) = file.text.split("\n"), self.reader.size
            body = (n for n in range(header_length(lines), len(lines)) if lines[n].strip())
            first = file.wrong[0] if file.wrong else next(body, 0)
            above = sum(len(line) // max(width, 1) + 1 for line in lines[:first])
            self.reader.go_to_line(first if above > height - 3 else 0)


class CardEditor(Vertical):
    DEFAULT_CSS = "CardEditor > Static { max-height: 3; padding: 0 1; color: $text-muted; }"

    def __init__(self, store: Store) -> None:
        super().__init__(classes="pane")
        self._store = store
        self._reminder = Static()
        self.editor = Editor(Files(store))

    def compose(self) -> ComposeResult:
        yield self._reminder
        yield self.editor

    async def open(self, sweep: Sweep, opened: OpenCard, *, merging: bool) -> None:
        """To be awaited in a job."""
        title = path = opened.path
        if merging:
            other = opened.shown.paths[1 - opened.side]
            title = f"Merging {other} into {path}"
            text = await run(merged_text, self._store, path, other)
            self.editor.open(path, text, create=partial(sweep.merge, opened))
        else:
            text = await run(self._store.read, path)
            wrong = await run(lambda: opened.shown.lines_in(path, mask(text)))
            self.editor.open(path, text, line=wrong[0] - 1 if wrong else 0)
        self.border_title = Content(plain(title))
        self._reminder.update(Content(plain(opened.shown.message)))


class CardView(Vertical):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._case = Static(id="case", classes="pane -snug")
        self._fix = DiffView().add_class("pane")
        self._fix.id = "fix"
        self._targets: list[Finding] = []
        self._files = (CardFile(), CardFile())
        self._session_preview = SessionPreview().add_class("pane")
        self._body = Container(id="body")
        self._proposal = ProposalView(store, ("apply_fix", "keep_left", "keep_right"))
        self._proposal.display = False

    def compose(self) -> ComposeResult:
        yield self._case
        with self._body:
            yield Horizontal(*self._files, self._session_preview)
            yield self._fix
        yield self._proposal

    def show(self, opened: OpenCard) -> None:
        self._proposal.display = bool(opened.proposal)
        self._case.display = self._body.display = not opened.proposal
        if opened.proposal:
            outcome = "" if opened.undecided else outcome_label(opened.outcomes[0])
            self._proposal.show(opened.proposal, outcome)
            return
        width, height = self.app.size
        beside = width >= _BESIDE and bool(opened.fixes) and not opened.is_pair
        self._body.set_class(beside, "-beside")
        self._show_case(
            opened, width - self._case.gutter.width, max(height // _SHARE, _FEWEST_ROWS)
        )
        self._show_files(opened)
        self._show_fix(opened)

    def turn_page(self, step: int) -> None:
        """A change that does not fit is read to its end first."""
        self._proposal.turn_page(step)
        fix = self._fix
        has_more = fix.scroll_y < fix.max_scroll_y if step > 0 else fix.scroll_y > 0
        for part in [fix] if has_more else [file.reader for file in self._files]:
            part.scroll_relative(y=step * part.size.height, animate=False)

    def diff_of(self, findings: Sequence[Finding], context: int = 0) -> list[Line]:
        return plan_diff(self._store, partial(suggested_fixes, findings=findings), context)

    def _show_case(self, opened: OpenCard, width: int, rows: int) -> None:
        severity = opened.card.severity
        color = SEVERITY_COLORS[severity]
        self._case.update_classes({f"-{each}": each == severity for each in SEVERITIES})
        self._case.border_title = Content.assemble(
            (opened.card.title, f"bold {color}"), (f" · {severity}", "$text-muted")
        )
        self._case.update(case_text(opened, width, rows))
        alike = len(opened.alike) - len(opened.left_out)
        offers = []
        if opened.is_group and opened.row is None:
            offers = [offer(self.app, "next_finding", "look at each")]
        elif opened.is_group:
            effect = "take back in" if opened.shown in opened.left_out else "leave out"
            offers = [offer(self.app, "leave_out", effect)]
        if opened.suggests_move:
            offers.append(offer(self.app, "move_rule", f"{opened.card.rule}, after a preview"))
        if opened.whole_kind:
            offers = [Content.styled(f" the next key acts on all {alike} ", "bold reverse $accent")]
        elif len(opened.alike) > len(opened.undecided):
            offers.append(offer(self.app, "whole_kind", f"all {alike} of this kind"))
        self._case.border_subtitle = Content(" · ").join(offers) or None

    @job(replaces=True, holds_keys=True)
    async def _show_files(self, opened: OpenCard) -> None:
        """A candidate has no file yet, and shows the moment that it came from."""
        id = candidate_id(opened.shown)
        finding = opened.shown
        texts = await run(lambda: [_read(self._store, finding, path) for path in finding.paths])
        self._files[0].display, self._session_preview.display = not id, bool(id)
        self._body.set_class(not (id or any(each.exists for each in texts)), "-no-file")
        self._files[1].display = opened.is_pair
        if id:
            with suppress(MemtendError):  # Its session was forgotten meanwhile.
                candidate = await run(Inbox(self._store).get, id)
                self._session_preview.look_at(candidate.session, candidate.uuid)
        keys = _MACHINES if opened.card.rule == SYNC_CONFLICT.name else _SIDES
        sides = zip(self._files, texts, keys.items(), strict=False)
        for file, text, (action, effect) in sides:
            keep = offer(self.app, action, effect) if opened.is_pair else None
            file.show(text, keep)
            file.set_class(opened.is_pair and text.path == opened.path, "-chosen")

    def _show_fix(self, opened: OpenCard) -> None:
        targets, fixes = opened.targets, opened.fixes
        if targets != self._targets:
            self._targets = targets
            self._fix.clear()
        self._fix.border_subtitle = offer(self.app, "show_fix", "full screen") if fixes else ""
        if fixes:
            label = plain(fixes[0].label)
            if (fixable := sum(bool(finding.fix) for finding in targets)) < len(targets):
                label = f"Fix {fixable} of {len(targets)}, such as: {label}"
            elif len(fixes) > 1:
                label = f"{len(fixes)} fixes, such as: {label}"
            self._fix.border_title = offer(self.app, "apply_fix", label).stylize("bold")
            self._fix.show(cache(partial(self._whole_change, opened)))
            return
        if targets:
            rule = RULES.get(opened.card.rule)
            title, text = "Yours to judge", rule.about if rule else ""
        elif opened.shown in opened.undecided:
            title, text = "All are left out", f"{key_for(self.app, 'skip')} goes on."
        else:
            title = f"✓ {outcome_label(opened.outcome_of(opened.shown))}"
            undo, skip = key_for(self.app, "sweep_undo"), key_for(self.app, "skip")
            text = f"{undo} takes that back, and {skip} goes on."
        self._fix.border_title = title
        self._fix.show(lambda: [Line("", text)])

    def _whole_change(self, opened: OpenCard) -> list[Line]:
        lines = [each for each in self.diff_of(opened.targets) if each.sign in ("", "+", "-")]
        if [line.text for line in lines if not line.sign] == [opened.path]:
            del lines[0]
        return list(map(abridged, lines)) or [Line("", "It changes no file.")]
