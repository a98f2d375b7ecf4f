"""What the Index says when it has nothing to list."""

from pathlib import Path
from typing import Any

from textual.app import App
from textual.content import Content

from memtend.base.characters import counted, printable
from memtend.base.paths import abbreviate
from memtend_tui.keymap import key_for
from memtend_tui.panes.index_view import View


def empty_notice(
    app: App[Any], root: Path, view: View, query: str, opening: bool, stranded: int
) -> Content:
    def notice(text: str, action: str, effect: str) -> Content:
        key = (key_for(app, action), "bold $accent")
        return Content.assemble(printable(text), "\n\n", key, f" {effect}")

    if query:
        return notice("Nothing matches.", "cancel_jump", "goes back")
    if view.criteria:
        return notice("Nothing passes this filter.", "clear", "shows everything")
    if view.place == "archive":
        return notice("The archive is empty.", "clear", "goes back")
    if view.place == "index files":
        return notice("This folder has no index file.", "clear", "goes back")
    if opening:
        return Content("Reading the folder…")
    if not root.is_dir():
        text = f"{abbreviate(root)} is gone. History still has every entry."
        return notice(text, "focus_live", "opens Live, which can bring them back")
    if stranded:
        entries = counted(stranded, "entry", "entries")
        text = f"Nothing here, but this project seems to have left {entries} under an old path."
        return notice(text, "adopt", "previews a merge")
    text = "No memories yet. What the agent saves will appear here as it lands."
    return notice(text, "new_entry", "writes the first one yourself")
