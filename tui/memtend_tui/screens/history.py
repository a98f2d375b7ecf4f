"""Every version of one entry, and the way back to any of them."""

from collections import Counter
from datetime import date, datetime
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.widgets import OptionList

from memtend.base.characters import counted
from memtend.folder.layout import is_instruction_file
from memtend.history.records import Change
from memtend.store.store import Store
from memtend_tui.actions import bindings_for, ids_in
from memtend_tui.jobs import job, run, write
from memtend_tui.screens.subscreen import Subscreen
from memtend_tui.widgets.bars import KeyBar
from memtend_tui.widgets.changes import actor_label, full_diff, path_label, verb_label
from memtend_tui.widgets.dialogs import Confirm
from memtend_tui.widgets.diff import DiffView, Line, whole_text

_PREVIEWED_FILES = 8


class VersionList(OptionList, can_focus=False):
    """Takes no focus, so that the screen's keys, which can be remapped, are the only ones."""


class HistoryScreen(Subscreen[None]):
    BINDINGS = bindings_for("history")
    HORIZONTAL_BREAKPOINTS = [(0, "-stacked"), (100, "-side-by-side")]
    DEFAULT_CSS = """
    HistoryScreen {
        VersionList {
            height: auto;
            max-height: 35%;
            border: round $border;
            border-title-color: $primary;
            border-title-style: bold;
            border-subtitle-color: $text-muted;
            background: transparent;
            text-wrap: nowrap;
            text-overflow: ellipsis;
            scrollbar-size-vertical: 1;
            & > .option-list--option-highlighted {
                color: $block-cursor-foreground;
                background: $block-cursor-background;
                text-style: $block-cursor-text-style;
            }
        }
        &.-side-by-side > Container { layout: horizontal; }
        &.-side-by-side VersionList { width: 48; height: 100%; max-height: 100%; }
    }
    """

    def __init__(self, store: Store, path: str) -> None:
        super().__init__()
        self.store = store
        self.path = path
        self._versions: list[Change] = []
        self._list = VersionList()
        self._view = DiffView().add_class("pane")
        self._as_text = False

    def compose(self) -> ComposeResult:
        yield Container(self._list, self._view)
        yield KeyBar()

    def on_mount(self) -> None:
        self._list.border_title = Content(f"History of {path_label(self.path)}")
        self.reload()

    @job("Reading the history", replaces=True, holds_keys=True)
    async def reload(self) -> None:
        await self._read()

    async def _read(self) -> None:
        """List new versions, if there are any. The cursor stays on the version it was on."""
        versions = await run(self.store.log, self.path)
        chosen = self._chosen
        if versions == self._versions:
            return
        self._versions = versions
        ids = [version.id for version in versions]
        self._list.set_options(self._rows())
        self._list.highlighted = ids.index(chosen.id) if chosen and chosen.id in ids else 0
        self._list.border_subtitle = counted(len(versions), "version")
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "rewind" and is_instruction_file(self.path):
            return False
        return bool(self._versions) or action not in ids_in("history")

    def why_not(self, id: str) -> str:
        return "it leaves instruction files alone" if is_instruction_file(self.path) else ""

    def action_older_version(self) -> None:
        self._list.highlighted = (self._list.highlighted or 0) + 1

    def action_newer_version(self) -> None:
        self._list.highlighted = (self._list.highlighted or 0) - 1

    def action_version_page_down(self) -> None:
        self._view.scroll_page_down(animate=False)

    def action_version_page_up(self) -> None:
        self._view.scroll_page_up(animate=False)

    def action_toggle_diff(self) -> None:
        self._as_text = not self._as_text
        self._show_chosen()

    @job("Restoring", writes=True)
    async def action_restore_version(self) -> None:
        if version := self._chosen:
            await write(partial(self.store.restore, self.path, version=version.id))
            await self._read()
            self._list.highlighted = 0

    @job("Comparing", holds_keys=True)
    async def action_rewind(self) -> None:
        if not (version := self._chosen):
            return
        when = _full_time(version.time)
        if steps := await run(self.store.rewind_preview, version.time):
            question = Confirm(f"Put the whole folder back to {when}?", _preview(steps))
            self.app.push_screen(question, lambda yes: yes and self._rewind(version.time))
        else:
            self.notify(f"The folder is already as it was on {when}.")

    @job("Rewinding", writes=True)
    async def _rewind(self, moment: float) -> None:
        await write(partial(self.store.rewind, moment))
        self.dismiss()

    @property
    def _chosen(self) -> Change | None:
        place = self._list.highlighted
        return None if place is None else self._versions[place]

    @on(OptionList.OptionHighlighted)
    def _show_chosen(self) -> None:
        if not (version := self._chosen):
            return
        if not self._as_text:
            title = "What changed"
        elif version.after is None:
            title = "Text that was removed"
        else:
            title = "Text"
        self._view.border_title = f"{title} · version {version.id}"
        self._view.show(partial(self._lines, version, self._as_text))

    def _lines(self, version: Change, as_text: bool) -> list[Line]:
        history = self.store.history
        if as_text:
            return whole_text(history.text(version.after or version.before))
        return full_diff(history, version)

    def _rows(self) -> list[Content]:
        current = next((version for version in self._versions if version.action != "draft"), None)
        return [
            Content.assemble(
                (f"{_full_time(version.time)}  ", "$text-muted"),
                actor_label(version).truncate(len("outside "), pad=True),
                verb_label(version),
                (" · current" if version is current and version.after else "", "$text-muted"),
            )
            for version in self._versions
        ]


def _full_time(moment: float) -> str:
    when = datetime.fromtimestamp(moment)
    return format(when, "%d %b %H:%M:%S" if when.year == date.today().year else "%d %b %y %H:%M")


def _preview(steps: list[tuple[str, str]]) -> str:
    lines = [f"{verb:<11} {path}" for verb, path in steps[:_PREVIEWED_FILES]]
    if rest := steps[_PREVIEWED_FILES:]:
        counts = Counter(verb for verb, _ in rest).items()
        lines.append("and " + ", ".join(f"{verb} {count:,} more" for verb, count in counts))
    return "\n".join([*lines, "", "You can undo this."])
