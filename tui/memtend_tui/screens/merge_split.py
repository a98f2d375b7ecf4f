"""Merging entries and splitting one, each shown before it is done."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList, Static

from memtend.base.characters import counted, split_lines
from memtend.base.errors import MemtendError
from memtend.folder.header import body_line
from memtend.store.draft import Draft
from memtend.store.operations import Plan
from memtend.store.store import Store
from memtend.sweep.merge import merge
from memtend.sweep.split import split, split_points
from memtend.text.secrets import blot
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import job, run
from memtend_tui.screens.diff import DiffScreen, PreviewScreen, plan_diff
from memtend_tui.screens.subscreen import Subscreen
from memtend_tui.untrusted import plain
from memtend_tui.widgets.bars import KeyBar

T = TypeVar("T")


class MergeScreen(PreviewScreen[Plan | None]):
    """Answers with the plan if it is to be applied. The first of the paths stays."""

    BINDINGS = bindings_for("merging", "text")

    def __init__(self, store: Store, paths: Sequence[str]) -> None:
        super().__init__()
        self._store, self._paths = store, tuple(paths)

    def on_mount(self) -> None:
        keep, *others = self._paths
        what = others[0] if len(others) == 1 else counted(len(others), "entry", "entries")
        self._view.border_title = Content(plain(f"Merge {what} into {keep}"))
        self._view.show(partial(plan_diff, self._store, partial(_merge, self._paths), 1))

    def action_keep_other(self) -> None:
        self._paths = (*self._paths[1:], self._paths[0])
        self.on_mount()

    def action_apply_merge(self) -> None:
        self.dismiss(partial(_merge, self._paths))


def _merge(paths: Sequence[str], draft: Draft) -> None:
    keep, *others = paths
    for other in others:
        merge(draft, keep, other)
    draft.describe("merge", others, f"into {keep}")


class LineScreen(Subscreen[T]):
    """The lines of a file to move through, above what would come of those that are marked."""

    BINDINGS = bindings_for("list")
    AUTO_FOCUS = ""
    DEFAULT_CSS = """
    LineScreen > OptionList { max-height: 100%; padding: 0 1; }
    LineScreen > Static { padding: 0 1; }
    """

    def __init__(self) -> None:
        super().__init__()
        self._list = OptionList(classes="pane -chosen")
        self._list.can_focus = False
        self._outcome = Static()

    def compose(self) -> ComposeResult:
        yield self._list
        yield self._outcome
        yield KeyBar()

    def action_down(self) -> None:
        self._list.action_cursor_down()

    def action_up(self) -> None:
        self._list.action_cursor_up()

    def action_top(self) -> None:
        self._list.action_first()

    def action_bottom(self) -> None:
        self._list.action_last()

    async def action_next_page(self) -> None:
        await self._list.run_action("page_down")

    async def action_previous_page(self) -> None:
        await self._list.run_action("page_up")


class SplitScreen(LineScreen[list[int] | None]):
    """Answers with the lines, from 1, at which new entries start. Headings begin marked."""

    BINDINGS = bindings_for("splitting")

    def __init__(self, store: Store, path: str) -> None:
        super().__init__()
        self._store, self._path = store, path
        self._text = ""
        self._lines: list[tuple[int, str]] = []
        self._cuts: set[int] = set()

    @job("Reading the entry", holds_keys=True)
    async def on_mount(self) -> None:
        self._list.border_title = Content(plain(f"Split {self._path}"))
        self._text = text = await run(self._store.read, self._path)
        numbered = list(enumerate(split_lines(await run(blot, text)), 1))
        self._lines = [
            (number, line) for number, line in numbered[body_line(text) :] if line.strip()
        ]
        self._cuts = set(split_points(text))
        self._list.add_options(self._row(*line) for line in self._lines)
        self._list.action_first()
        self._rehearse()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self._cuts) or action not in ("apply_split", "show_split") or None

    def action_toggle_cut(self) -> None:
        if (row := self._list.highlighted) is not None:
            self._cuts ^= {self._lines[row][0]}
            self._list.replace_option_prompt_at_index(row, self._row(*self._lines[row]))
            self._rehearse()

    @job("Splitting", holds_keys=True)
    async def action_apply_split(self) -> None:
        await run(self._new_paths, sorted(self._cuts))
        self.dismiss(sorted(self._cuts))

    def action_show_split(self) -> None:
        plan = partial(split, reference=self._path, at=sorted(self._cuts))
        diff = partial(plan_diff, self._store, plan, 1)
        self.app.push_screen(DiffScreen(Content("What splitting changes"), diff))

    @on(OptionList.OptionSelected)
    def _clicked(self) -> None:
        self.action_toggle_cut()

    def _row(self, number: int, line: str) -> Content:
        cut = "── a new entry starts here ──\n" if number in self._cuts else ""
        return Content.assemble((cut, "bold $accent"), plain(line))

    def _new_paths(self, cuts: list[int]) -> list[str]:
        store = self._store
        if store.read(self._path) != self._text:
            raise MemtendError(f"{self._path} has changed meanwhile. Close this, and split again.")
        return split(Draft(store), self._path, cuts)

    @job(replaces=True)
    async def _rehearse(self) -> None:
        self.refresh_bindings()
        said = Content.styled("Mark each line that should start a new entry.", "$text-muted")
        try:
            if self._cuts:
                paths = await run(self._new_paths, sorted(self._cuts))
                said = Content(plain(f"{len(paths):,} new: {', '.join(paths)}"))
        except MemtendError as error:
            said = Content.styled(plain(str(error)), "$error")
        self._outcome.update(said.truncate(2 * self.size.width - 8, ellipsis=True))
