"""The one table of what keys do. The footer, help, palette and docs/keys.md all come from it."""

from typing import Literal, NamedTuple

from textual.binding import Binding, BindingType

Scope = Literal["main", "index", "entry", "editor", "handoff", "live", "diff", "history"]


class Action(NamedTuple):
    """`id` is what users remap. The widget of that scope runs it as `action_<id>`."""

    id: str
    scope: Scope
    keys: str
    label: str
    help: str
    in_footer: bool = False


ACTIONS = (
    Action("jump", "main", "slash", "jump", "Jump to an entry by a few letters", True),
    Action("edit", "main", "e", "edit", "Edit the entry", True),
    Action("edit_outside", "main", "o", "$EDITOR", "Open the entry in your own editor"),
    Action("undo", "main", "u", "undo", "Undo your last action", True),
    Action("help", "main", "question_mark", "help", "List the keys", True),
    Action("next_link", "entry", "right_square_bracket", "link", "Select the next link", True),
    Action("previous_link", "entry", "left_square_bracket", "link", "Select the previous link"),
    Action("open_link", "entry", "enter", "follow", "Follow the selected link, or else edit", True),
    Action("link_back", "entry", "backspace", "back", "Come back from a link", True),
    Action("entry_page_down", "entry", "pagedown,space", "page down", "Scroll down a page"),
    Action("entry_page_up", "entry", "pageup", "page up", "Scroll up a page"),
    Action("entry_down", "entry", "j,down", "down", "Scroll down"),
    Action("entry_up", "entry", "k,up", "up", "Scroll up"),
    Action("entry_top", "entry", "g,home", "top", "Go to the start"),
    Action("entry_bottom", "entry", "G,end", "bottom", "Go to the end"),
    Action("save", "editor", "ctrl+s", "save", "Save", True),
    Action("leave_editor", "editor", "escape", "leave", "Leave the editor", True),
    Action("follow_link", "editor", "ctrl+g", "follow link", "Follow the link at the cursor"),
    Action("edit_handoff", "handoff", "e,enter", "edit", "Edit the handoff", True),
    Action("handoff_down", "handoff", "j,down", "down", "Scroll down"),
    Action("handoff_up", "handoff", "k,up", "up", "Scroll up"),
    Action("live_down", "live", "j,down", "down", "Go to an older change"),
    Action("live_up", "live", "k,up", "up", "Go to a newer change"),
    Action("live_top", "live", "g,home", "top", "Go to the newest change"),
    Action("live_bottom", "live", "G,end", "bottom", "Go to the oldest change"),
    Action("open_change", "live", "enter", "open", "Show the entry that changed", True),
    Action("expand_change", "live", "d", "diff", "Show the whole diff", True),
    Action("mark_seen", "live", "space", "seen", "Mark the change as seen", True),
    Action("mark_all_seen", "live", "M", "all seen", "Mark every change as seen", True),
    Action("revert", "live", "r", "revert", "Take the change back", True),
    Action("restore_deleted", "live", "R", "restore all", "Take back a mass deletion", True),
    Action("diff_down", "diff", "j,down", "down", "Scroll down"),
    Action("diff_up", "diff", "k,up", "up", "Scroll up"),
    Action("diff_page_down", "diff", "space,pagedown", "page down", "Scroll down a page", True),
    Action("diff_page_up", "diff", "b,pageup", "page up", "Scroll up a page", True),
    Action("diff_top", "diff", "g,home", "top", "Go to the start"),
    Action("diff_bottom", "diff", "G,end", "bottom", "Go to the end"),
    Action("close_diff", "diff", "escape,q,d", "close", "Go back", True),
    Action("older_version", "history", "j,down", "older", "Go to an older version"),
    Action("newer_version", "history", "k,up", "newer", "Go to a newer version"),
    Action("restore_version", "history", "r", "restore", "Bring this version back", True),
    Action("rewind", "history", "R", "rewind folder", "Put the folder back to this time", True),
    Action("toggle_diff", "history", "d", "diff/text", "Switch between diff and text", True),
    Action("version_page_down", "history", "space,pagedown", "scroll", "Scroll down a page", True),
    Action("version_page_up", "history", "b,pageup", "scroll up", "Scroll up a page"),
    Action("close_history", "history", "escape,q", "close", "Go back", True),
)


def bindings_for(scope: Scope) -> list[BindingType]:
    return [
        Binding(
            action.keys,
            action.id,
            action.label,
            show=action.in_footer,
            tooltip=action.help,
            id=action.id,
        )
        for action in ACTIONS
        if action.scope == scope
    ]
