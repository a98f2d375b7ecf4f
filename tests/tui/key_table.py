"""Generates the tables of keys in the manual: `python -m tests.tui.key_table`."""

from memtend_tui.actions import ACTIONS, SCOPE_TITLES
from memtend_tui.keymap import DEFAULT_KEYS, labels_for
from tests.support import REPOSITORY

PAGE = REPOSITORY / "docs/reference/keys.md"
MARKER = "<!-- The rest is written by `python -m tests.tui.key_table`. -->\n"


def page_with_table():
    lines = []
    for scope, title in SCOPE_TITLES.items():
        lines += ["", f"## {title}", "", "| Key | Action | Id |", "| --- | --- | --- |"]
        for action in ACTIONS:
            if action.scope == scope:
                keys = " ".join(f"`{label}`" for label in labels_for(DEFAULT_KEYS, action.id))
                lines.append(f"| {keys} | {action.help} | `{action.id}` |")
    introduction = PAGE.read_text(encoding="utf-8").partition(MARKER)[0]
    return introduction + MARKER + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page_with_table(), encoding="utf-8")
