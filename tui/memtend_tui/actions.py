"""The one table of what keys do. The footer, help, palette and docs/keys.md all come from it."""

from typing import Literal, NamedTuple

from textual.binding import Binding, BindingType

Scope = Literal[
    "main",
    "index",
    "selection",
    "jump",
    "retype",
    "entry",
    "editor",
    "handoff",
    "live",
    "diff",
    "history",
    "brief",
]

SCOPE_TITLES: dict[Scope, str] = {
    "main": "In every pane",
    "index": "Index",
    "selection": "The marked entries, or else the current one",
    "jump": "While jumping",
    "retype": "While retyping",
    "entry": "Entry",
    "editor": "Editor",
    "handoff": "Handoff",
    "live": "Live",
    "diff": "The whole diff",
    "history": "History",
    "brief": "The brief",
}


class Action(NamedTuple):
    """`id` is what users remap. The widget of that scope runs it as `action_<id>`."""

    id: str
    scope: Scope
    keys: str
    label: str
    help: str
    in_footer: bool = False


# The footer keeps this order. Rare actions take capitals, because a small letter that does
# nothing is how prose typed into the wrong pane gives itself away.
ACTIONS = (
    Action("jump", "main", "slash", "jump", "Jump to an entry by a few letters", True),
    Action("edit", "main", "e", "edit", "Edit the entry", True),
    Action("archive", "selection", "a", "archive", "Archive: out of the agent's sight", True),
    Action("prune", "selection", "p", "prune", "Prune: out of the folder, kept in history", True),
    Action("retype", "selection", "t", "retype", "Change the type", True),
    Action("restore", "selection", "U", "restore", "Bring back from the archive", True),
    Action("undo", "main", "u", "undo", "Undo your last action", True),
    Action("redo", "main", "ctrl+r", "redo", "Redo what you undid"),
    Action("brief", "main", "B", "brief", "Show what the agent gets when it starts", True),
    Action("pin", "selection", "P", "pin", "Pin, so that it is always loaded, or unpin", True),
    Action("new_entry", "main", "n", "new", "Write a new entry", True),
    Action("history", "main", "H", "history", "Show the history of the entry", True),
    Action("edit_outside", "main", "o", "$EDITOR", "Open the entry in your own editor"),
    Action("update_index_line", "main", "ctrl+l", "index", "Put a new description in the index"),
    Action("focus_index", "main", "1", "index", "Go to Index"),
    Action("focus_entry", "main", "2", "entry", "Go to the entry"),
    Action("focus_handoff", "main", "3", "handoff", "Go to Handoff"),
    Action("focus_live", "main", "4", "live", "Go to Live"),
    Action("next_pane", "main", "tab", "next pane", "Go to the next pane"),
    Action("previous_pane", "main", "shift+tab", "previous pane", "Go to the previous pane"),
    Action("back_to_index", "main", "escape", "back", "Go back to Index"),
    Action("palette", "main", "ctrl+p", "commands", "Find a command or a theme by name"),
    Action("help", "main", "question_mark", "help", "List the keys", True),
    Action("quit", "main", "q", "quit", "Quit"),
    Action("follow_type", "selection", "T", "follow", "Make file name and section fit the type"),
    Action("set_tier", "selection", "L", "tier", "Choose the tier: when it is loaded"),
    Action("rename", "selection", "R", "rename", "Rename, and update the links to it"),
    Action("describe", "selection", "D", "describe", "Change the description"),
    Action("add_to_index", "selection", "plus", "index", "Add to the index"),
    Action("forget", "selection", "X", "forget", "Forget: erase for good, after asking"),
    Action("down", "index", "j,down", "down", "Go down"),
    Action("up", "index", "k,up", "up", "Go up"),
    Action("top", "index", "g,home", "top", "Go to the first entry"),
    Action("bottom", "index", "G,end", "bottom", "Go to the last entry"),
    Action("next_page", "index", "pagedown,ctrl+d", "page down", "Go down a page"),
    Action("previous_page", "index", "pageup,ctrl+u", "page up", "Go up a page"),
    Action("open", "index", "enter", "edit", "Edit the entry"),
    Action("mark", "index", "space", "mark", "Mark for a bulk action"),
    Action("mark_all", "index", "asterisk", "mark all", "Mark all that are listed, or none"),
    Action("filter", "index", "F", "filter", "Filter by type, status, age or state", True),
    Action("sort", "index", "S", "sort", "Sort by index order, age, name or type", True),
    Action("show_archive", "index", "A", "archived", "Show or leave the archive", True),
    Action("show_index_files", "index", "I", "index file", "Show or leave the index file", True),
    Action("clear", "index", "escape", "clear", "Drop the marks, then the filter"),
    Action("accept_jump", "jump", "enter", "select", "Select the entry", True),
    Action("next_match", "jump", "down,ctrl+n,tab", "next", "Go to the next match", True),
    Action("previous_match", "jump", "up,shift+tab", "previous", "Go to the previous match", True),
    Action("cancel_jump", "jump", "escape", "cancel", "Go back to where you were", True),
    Action("to_user", "retype", "u", "user", "Retype to user", True),
    Action("to_feedback", "retype", "f", "feedback", "Retype to feedback", True),
    Action("to_project", "retype", "p", "project", "Retype to project", True),
    Action("to_reference", "retype", "r", "reference", "Retype to reference", True),
    Action("cancel_retype", "retype", "escape", "cancel", "Keep the type", True),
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
    Action("open_change", "live", "enter", "open", "Show the entry", True),
    Action("reject_recall", "live", "x", "not relevant", "Mark or unmark as not relevant", True),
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
    Action("toggle_quick", "brief", "tab", "full/quick", "Switch between full and quick", True),
    Action("next_client", "brief", "c", "client", "Show it for the next client", True),
    Action("brief_down", "brief", "j,down", "down", "Scroll down"),
    Action("brief_up", "brief", "k,up", "up", "Scroll up"),
    Action("brief_page_down", "brief", "space,pagedown", "page down", "Scroll down a page", True),
    Action("brief_page_up", "brief", "b,pageup", "page up", "Scroll up a page"),
    Action("brief_top", "brief", "g,home", "top", "Go to the start"),
    Action("brief_bottom", "brief", "G,end", "bottom", "Go to the end"),
    Action("close_brief", "brief", "escape,q,B", "close", "Go back", True),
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
