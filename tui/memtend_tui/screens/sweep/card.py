"""How a card looks: the case, the entry or the pair, and the suggested fix."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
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
from memtend_tui.screens.conversation import SessionPreview
from memtend_tui.screens.diff import plan_diff
from memtend_tui.untrusted import BORDER_CELLS, plain
from memtend_tui.widgets.bars import offer
from memtend_tui.widgets.changes import PAST_TENSES
from memtend_tui.widgets.diff import Line, tally
from memtend_tui.widgets.editor import Editor
from memtend_tui.widgets.highlighting import header_length
from memtend_tui.widgets.lists import on_cursor
from memtend_tui.widgets.reader import Reader
from memtend_tui.widgets.wrapping import wrap

SEVERITY_COLORS: dict[Severity, str] = {
    "error": "$error",
    "warning": "$warning",
    "hint": "$primary",
}
# Enough of a line to recognise it in the evidence, which may have cut it short.
_TELLING_LENGTH = 30
# The list of a group, the evidence and the diff each get about this share of the height.
_SHARE = 5
_FEWEST_ROWS = 4
_KEEPING = "Age and disuse prove nothing. If it no longer holds, edit or archive it."
_SIDES = {"keep_left": "keep this", "keep_right": "keep this"}
_MACHINES = {"keep_left": "keep the other machine's", "keep_right": "keep this machine's"}


def outcome_label(outcome: str) -> str:
    return "changed meanwhile" if outcome == "changed" else PAST_TENSES.get(outcome, outcome)


def case_text(opened: OpenCard, width: int, rows: int) -> Content:
    """`rows` is about how many the list of a group may take, and the evidence too."""
    finding = opened.shown
    lines = [*_group(opened, width, rows), Content()] if opened.is_group else []
    lines.append(Content.styled(plain(finding.message), "bold"))
    room = rows - 2 if opened.is_group else rows + 1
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
        f"All {waiting}" if waiting == len(findings) else f"The {waiting} left of {len(findings)}"
    )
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
    if all(each.path == finding.path for each in opened.card.findings):
        return Content(f"  {plain(finding.message)}")
    return Content.assemble(
        "  ", plain(finding.path), "  ", (plain(finding.message), "$text-muted")
    )


class FileText(NamedTuple):
    """`text` has its secrets masked. `modified` is 0 if the file is not known."""

    path: str
    text: str
    modified: float


def _read(store: Store, path: str) -> FileText:
    entry, text = store.catalog.entry(path), store.history.current_text(path)
    masked = "This file is not in the folder." if text is None else mask(text)
    return FileText(path, masked, entry.modified if entry else 0)


class CardFile(Vertical):
    def __init__(self) -> None:
        super().__init__(classes="pane")
        self._showing: tuple[str, str, Sequence[str]] | None = None
        self._lines: list[str] = []
        self._telling_line = 0
        self.reader = Reader()

    def compose(self) -> ComposeResult:
        yield self.reader

    def show(self, file: FileText, evidence: Sequence[str], offer: Content | None = None) -> None:
        """`offer` is a key that is about this file alone, which only those of a pair have."""
        path, text, modified = file
        self.border_title = Content(plain(path))
        age = Content(f"written {long_age(modified)}" if modified else "")
        both = Content(" · ").join(filter(None, [offer, age]))
        # The two of a pair have half the screen each.
        is_cramped = offer and both.cell_length > self.app.size.width // 2 - BORDER_CELLS
        self.border_subtitle = offer if is_cramped else both or None
        if (path, text, evidence) != self._showing:
            self._showing = (path, text, evidence)
            self._lines = text.split("\n")
            self._telling_line = _telling_line(self._lines, evidence, in_pair=bool(offer))
            self.reader.show(text)
            self.call_after_refresh(self.on_resize)

    def on_resize(self) -> None:
        """Scroll to the line that matters if it is likely out of sight."""
        width, height = self.reader.size
        above = sum(len(line) // max(width, 1) + 1 for line in self._lines[: self._telling_line])
        self.reader.go_to_line(self._telling_line if above > height - 3 else 0)


def _telling_line(lines: Sequence[str], evidence: Sequence[str], in_pair: bool) -> int:
    """The first that the evidence quotes. Failing that, a pair is compared by its bodies."""
    quoted = " ".join(map(plain, evidence))
    for number, line in enumerate(lines):
        start = plain(line).lstrip("-* ")[:_TELLING_LENGTH]
        if len(start) > _TELLING_LENGTH // 2 and start in quoted:
            return number
    body = (number for number in range(header_length(lines), len(lines)) if lines[number].strip())
    return next(body, 0) if in_pair else 0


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
            self.editor.open(path, await run(self._store.read, path))
        self.border_title = Content(plain(title))
        self._reminder.update(Content(plain(opened.shown.message)))


class CardView(Vertical):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._case = Static(id="case", classes="pane -snug")
        self._fix = Static(id="fix", classes="pane -snug")
        self.files = (CardFile(), CardFile())
        self._session_preview = SessionPreview().add_class("pane")

    def compose(self) -> ComposeResult:
        yield self._case
        yield Horizontal(*self.files, self._session_preview)
        yield self._fix

    def show(self, opened: OpenCard) -> None:
        width = self.app.size.width - self._case.gutter.width
        rows = max(self.app.size.height // _SHARE, _FEWEST_ROWS)
        self._show_case(opened, width, rows)
        self._show_files(opened)
        self._show_fix(opened, width, rows)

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
        alike = len(opened.alike)
        offers = [offer(self.app, "next_finding", "single one out")] if opened.is_group else []
        if opened.whole_kind:
            offers = [Content.styled(f" the next key acts on all {alike} ", "bold reverse $accent")]
        elif alike > len(opened.undecided):
            offers.append(offer(self.app, "whole_kind", f"all {alike} of this kind"))
        self._case.border_subtitle = Content(" · ").join(offers) or None

    @job(replaces=True, holds_keys=True)
    async def _show_files(self, opened: OpenCard) -> None:
        """A candidate has no file yet, and shows the moment that it came from."""
        id = candidate_id(opened.shown)
        texts = await run(lambda: [_read(self._store, path) for path in opened.shown.paths])
        self.files[0].display, self._session_preview.display = not id, bool(id)
        self.files[1].display = opened.is_pair
        if id:
            with suppress(MemtendError):  # Its session was forgotten meanwhile.
                candidate = await run(Inbox(self._store).get, id)
                self._session_preview.look_at(candidate.session, candidate.uuid)
        keys = _MACHINES if opened.card.rule == SYNC_CONFLICT.name else _SIDES
        sides = zip(self.files, texts, keys.items(), strict=False)
        for file, text, (action, effect) in sides:
            keep = offer(self.app, action, effect) if opened.is_pair else None
            file.show(text, opened.shown.evidence, keep)
            file.set_class(opened.is_pair and text.path == opened.path, "-chosen")

    @job(replaces=True)
    async def _show_fix(self, opened: OpenCard, width: int, rows: int) -> None:
        targets, fixes = opened.targets, opened.fixes
        self._fix.border_subtitle = ""
        self._fix.styles.text_wrap = "nowrap" if fixes else "wrap"
        if not targets:
            self._fix.border_title = f"✓ {outcome_label(opened.outcome_of(opened.shown))}"
            offers = offer(self.app, "sweep_undo", "undo"), offer(self.app, "skip", "go on")
            self._fix.update(Content("   ").join(offers))
        elif opened.default == "keep":
            label = "Keep it" if len(targets) == 1 else f"Keep all {len(targets)}"
            self._fix.border_title = offer(self.app, "apply_fix", label).stylize("bold")
            self._fix.update(Content.styled(_KEEPING, "$text-muted"))
        elif not fixes:
            self._fix.border_title = "Yours to judge"
            rule = RULES.get(opened.card.rule)
            self._fix.update(Content.styled(rule.about if rule else "", "$text-muted"))
        else:
            label = plain(fixes[0].label)
            if (fixable := sum(bool(finding.fix) for finding in targets)) < len(targets):
                label = f"Fix {fixable} of {len(targets)}, such as: {label}"
            elif len(fixes) > 1:
                label = f"{len(fixes)} fixes, such as: {label}"
            self._fix.border_title = offer(self.app, "apply_fix", label).stylize("bold")
            self._fix.border_subtitle = offer(self.app, "show_fix", "whole diff")
            self._fix.update(Content.styled("…", "$text-muted"))
            try:
                gist = _gist(await run(self.diff_of, targets), opened.path, width, rows)
            except MemtendError as error:  # Not a toast, which would outlast the card.
                gist = [Content.styled(plain(str(error)), "$error")]
            self._fix.update(Content("\n").join(gist))


def _gist(lines: list[Line], shown: str, width: int, rows: int) -> list[Content]:
    """The start of the diff. A line gets a second row only if all of them can."""
    lines = [line for line in lines if line.sign in ("", "+", "-") and line.text.strip()]
    files = [line.text for line in lines if not line.sign]
    if files == [shown]:
        del lines[0]
    height = 2 if len(lines) + sum(bool(line.sign) for line in lines) <= rows else 1
    gist = []
    for line in lines[:rows]:
        name = Content.styled(line.text, "$text-muted").truncate(width, ellipsis=True)
        gist += line.glimpse(width, height) if line.sign else [name]
    if len(lines) > rows:
        where = f" in {len(files)} files" if len(files) > 1 else ""
        # A file's name is not shown without any of its lines.
        gist[-1 if lines[rows - 2].sign else -2 :] = [
            tally(lines) + Content.styled(where, "$text-muted")
        ]
    return gist or [Content.styled("It changes no file.", "$text-muted")]
