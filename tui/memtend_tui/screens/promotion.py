"""Promoting an entry and demoting lines of an instruction file, each shown before it is done."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList, Static, TextArea

from memtend.base.characters import spelt_out
from memtend.base.errors import MemtendError
from memtend.machine.instruction_edits.demotion import demotion
from memtend.machine.instruction_edits.promotion import Promotion, destinations
from memtend.machine.instruction_edits.target import Move, Target, target_named
from memtend.machine.instruction_files import name_of
from memtend.machine.instruction_history import checkout_for
from memtend.store.store import Store
from memtend.sweep.checks.promotion import section_of
from memtend.sweep.findings import Finding
from memtend.text.secrets import blot
from memtend.text.sections import Page
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import job, run
from memtend_tui.screens.diff import PreviewScreen, plan_diff
from memtend_tui.screens.merge_split import LineScreen
from memtend_tui.screens.subscreen import if_answered
from memtend_tui.untrusted import plain
from memtend_tui.widgets.dialogs import Ask, Choose, Dialog

# Carries out a move that the person has agreed to.
Then = Callable[[Move], object]

_NEW_HEADING = "+"


@job("Reading the instructions", holds_keys=True)
async def promote(owner: Widget, store: Store, path: str, then: Then) -> None:
    def options() -> list[tuple[str, str]]:
        files, start = map(Path, destinations(store, store.entry(path))), checkout_for(store)
        return [(str(it), name_of(it, start) + " (new)" * (not it.exists())) for it in files]

    chosen = if_answered(lambda file: _promote_to(owner, store, path, str(file), then))
    owner.app.push_screen(_WideChoose("Promote to", await run(options)), chosen)


@job("Reading the instructions", holds_keys=True)
async def _promote_to(owner: Widget, store: Store, path: str, file: str, then: Then) -> None:
    promotion = await run(Promotion, store, path, file)

    def preview(heading: str) -> None:
        title = f"Promote {path} to {promotion.target.name}"
        screen = MoveScreen(store, title, partial(promotion.move, heading), promotion.lines)
        owner.app.push_screen(screen, if_answered(then))

    def chosen(key: str) -> None:
        if key == _NEW_HEADING:
            owner.app.push_screen(Ask("New heading", promotion.heading), if_answered(preview))
        else:
            preview(key.removeprefix("# "))

    if promotion.headings:
        options = [(_NEW_HEADING, "a new heading"), *((f"# {it}", it) for it in promotion.headings)]
        owner.app.push_screen(_WideChoose("Under which heading?", options), if_answered(chosen))
    else:
        preview(promotion.heading)


@job("Reading the instructions", holds_keys=True)
async def demote(
    owner: Widget, store: Store, path: str, then: Then, suggested: Finding | None = None
) -> None:
    target = await run(target_named, store, path)
    section = await run(section_of, suggested, target.text) if suggested else None
    screen = DemoteScreen(store, target, section.start if section else 0)
    owner.app.push_screen(screen, if_answered(then))


class _WideChoose(Choose):
    CSS = """
    _WideChoose .box.box { width: 72; }
    _WideChoose OptionList { max-height: 80vh; text-wrap: nowrap; text-overflow: ellipsis; }
    """


class MoveScreen(PreviewScreen[Move | None]):
    """Answers with the move if it is to be done. Given `lines`, the person may edit them."""

    BINDINGS = bindings_for("moving", "text")
    DEFAULT_CSS = "MoveScreen > Static { padding: 0 1; max-height: 40%; }"

    def __init__(
        self, store: Store, title: str, prepare: Callable[..., Move], lines: str | None = None
    ) -> None:
        self._remarks = Static()
        super().__init__(Content(plain(title)), self._remarks)
        self._store, self._prepare, self._lines = store, prepare, lines
        self._move: Move | None = None

    @job("Preparing the change", holds_keys=True)
    async def on_mount(self) -> None:
        self._move = None
        try:
            given = () if self._lines is None else (self._lines,)
            self._move = move = await run(self._prepare, *given)
            self._view.show(partial(plan_diff, self._store, move.plan, 2))
            self._remarks.update(Content("\n".join(map(plain, move.remarks))))
        except MemtendError as error:
            self._view.show(list)
            self._remarks.update(Content.styled(plain(str(error)), "$error"))
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "edit_lines":
            return self._lines is not None
        return action != "apply_move" or bool(self._move) or None

    def action_apply_move(self) -> None:
        self.dismiss(self._move)

    def action_edit_lines(self) -> None:
        def edited(lines: str) -> None:
            self._lines = lines
            self.on_mount()

        self.app.push_screen(_LinesEditor(self._lines or ""), if_answered(edited))


class _LinesEditor(Dialog[str | None]):
    BINDINGS = [Binding("ctrl+s", "accept")]
    CSS = """
    _LinesEditor .box.box { width: 100; }
    _LinesEditor TextArea, _LinesEditor TextArea:focus { height: 14; background: $background; }
    """

    def __init__(self, lines: str) -> None:
        super().__init__()
        self._text = TextArea(spelt_out(lines), compact=True, highlight_cursor_line=False)
        self._text.cursor_blink = False

    def compose(self) -> ComposeResult:
        with self.box("The lines to write", "ctrl+s preview · esc cancel"):
            yield self._text

    def on_click(self, event: events.Click) -> None:
        """A stray click must not throw the text away."""
        event.prevent_default()

    def action_accept(self) -> None:
        self.dismiss(self._text.text)


class DemoteScreen(LineScreen[Move | None]):
    """Marks from one line to the cursor. Until a line is marked, a heading takes its section."""

    BINDINGS = bindings_for("demoting")

    def __init__(self, store: Store, target: Target, line: int) -> None:
        super().__init__()
        self._store, self._target, self._first_line = store, target, line
        self._page = Page("")
        self._anchor: int | None = None
        self._marked = range(0)

    @job("Reading the file", holds_keys=True)
    async def on_mount(self) -> None:
        self._list.border_title = Content(plain(f"Demote lines of {self._target.name}"))
        self._page = Page(await run(blot, self._target.text))
        await run(lambda: self._page.sections)
        self._list.add_options(map(self._row, range(len(self._page.lines))))
        self._list.highlighted = self._first_line
        self._list.call_after_refresh(self._list.scroll_to_highlight, top=True)

    def action_mark_from(self) -> None:
        self._anchor = self._list.highlighted if self._anchor is None else None
        self._mark()

    def action_preview_demotion(self) -> None:
        self._mark()
        if lines := self._marked:
            prepare = partial(demotion, self._store, self._target, lines.start + 1, lines.stop)
            title = f"Demote lines {lines.start + 1}-{lines.stop} of {self._target.name}"
            self.app.push_screen(MoveScreen(self._store, title, prepare), if_answered(self._done))

    def _done(self, move: Move) -> None:
        self.dismiss(move)

    @on(OptionList.OptionHighlighted)
    def _mark(self) -> None:
        if (line := self._list.highlighted) is None:
            return
        earlier, section = self._marked, self._page.section_at(line)
        if self._anchor is not None:
            self._marked = range(min(line, self._anchor), max(line, self._anchor) + 1)
        else:
            is_heading = section and section.start == line and section.level > 1
            self._marked = range(line, section.end if section and is_heading else line + 1)
        for number in {*earlier} ^ {*self._marked}:
            self._list.replace_option_prompt_at_index(number, self._row(number))
        self._outcome.update(f"Lines {self._marked.start + 1}-{self._marked.stop} become an entry.")

    def _row(self, number: int) -> Content:
        mark = "▌" if number in self._marked else " "
        return Content.assemble((mark, "$accent"), plain(self._page.lines[number]))
