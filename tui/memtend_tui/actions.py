"""The one table of what keys do. The footer, menu, help and manual all come from it."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from textual.binding import Binding, BindingType

from memtend.agent.tiers import toggle_pin
from memtend.history.records import Operation
from memtend.store.store import Store

Scope = Literal[
    "main",
    "index",
    "selection",
    "jump",
    "finder",
    "retype",
    "entry",
    "editor",
    "handoff",
    "live",
    "history",
    "brief",
    "card",
    "sweep",
    "ending",
    "fit",
    "merging",
    "splitting",
    "demoting",
    "moving",
    "tabs",
    "stores",
    "sessions",
    "conversation",
    "inbox",
    "reword",
    "entities",
    "profile",
    "review",
    "evidence",
    "all_stores",
    "answers",
    "browser",
    "list",
    "text",
    "screen",
]

SCOPE_TITLES: dict[Scope, str] = {
    "main": "In every pane",
    "index": "Index",
    "selection": "The marked entries, or else the current one",
    "jump": "While typing to narrow a list",
    "finder": "The finder",
    "retype": "While retyping",
    "entry": "Entry",
    "editor": "Editor",
    "handoff": "Handoff",
    "live": "Live",
    "history": "History",
    "brief": "The brief",
    "card": "A card of the sweep",
    "sweep": "The sweep",
    "ending": "The end of the sweep",
    "fit": "Fit the index",
    "merging": "Merging entries",
    "splitting": "Splitting an entry",
    "demoting": "Marking lines to demote",
    "moving": "The preview of a promotion or demotion",
    "tabs": "In sessions, people, the week and stores",
    "stores": "Stores",
    "sessions": "Sessions",
    "conversation": "A conversation",
    "inbox": "The inbox",
    "reword": "Editing a proposal",
    "entities": "Entities",
    "profile": "One entity",
    "review": "Review",
    "evidence": "Evidence",
    "all_stores": "The sweep of every store",
    "answers": "In the inbox, entities and Review",
    "browser": "Beside a preview",
    "list": "In a list",
    "text": "In a text",
    "screen": "On every screen over the panes",
}


Change = Callable[[Store, list[str]], Operation]


class Action(NamedTuple):
    """`id` is what users remap. The widget of that scope runs it as `action_<id>`.

    A key on the selection that asks nothing needs no method: its `change` is given the paths.
    `archived` says whether such a key acts on archived entries "too", or on those "only", and
    `instructions` says the same of instruction files.

    Without `keys`, an action lives in the menu, where `menu_key` picks it. While its widget's
    `check_action` refuses it, the menu shows what the widget's `why_not(id)` returns, if it has
    such a method, or else `why_not` from here.
    """

    id: str
    scope: Scope
    keys: str
    label: str
    help: str
    in_footer: bool = False
    change: Change | None = None
    archived: Literal["", "too", "only"] = ""
    instructions: Literal["", "too", "only"] = ""
    menu_key: str = ""
    in_menu: bool = True
    why_not: str = "not here"


# Ids that `[keys]` in config.toml still accepts, though their actions are gone.
RETIRED: tuple[str, ...] = ("update_index_line",)

# The footer and the menu keep this order. Rare actions live in the menu or take capitals, because
# a small letter that does nothing is how prose typed into the wrong pane gives itself away.
ACTIONS = (
    Action("jump", "main", "/", "find", "Find by name, text or filter", True),
    Action("edit", "main", "e", "edit", "Edit the entry", True),
    Action(
        "archive",
        "selection",
        "a",
        "archive",
        "Archive: out of the agent's sight",
        True,
        change=lambda store, paths: store.archive(*paths),
    ),
    Action(
        "prune",
        "selection",
        "p",
        "prune",
        "Prune: out of the folder, kept in history",
        True,
        change=lambda store, paths: store.prune(*paths),
        archived="too",
    ),
    Action("retype", "selection", "t", "retype", "Change the type", True),
    Action(
        "restore",
        "selection",
        "U",
        "restore",
        "Bring back from the archive",
        True,
        change=lambda store, paths: store.restore(*paths),
        archived="only",
    ),
    Action("undo", "main", "u", "undo", "Undo your last action", True),
    Action("sweep", "main", "s", "sweep", "Sweep: go through what needs a decision", True),
    Action("zoom", "main", "z", "zoom", "Give this pane the whole screen, or stop that", True),
    Action("show_raw", "main", "v", "raw", "Show the raw file, or render it again"),
    Action("redo", "main", "ctrl+r", "redo", "Redo what you undid"),
    Action("stores", "main", "O", "stores", "Open another store"),
    Action("sessions", "main", "C", "sessions", "Search and read past sessions"),
    Action(
        "review", "main", "", "week", "Review the week: trail, synthesis and advice", menu_key="V"
    ),
    Action("inbox", "main", "N", "inbox", "Open the inbox of proposed memories"),
    Action("brief", "main", "", "brief", "Show what the agent gets when it starts", menu_key="B"),
    Action(
        "pin",
        "selection",
        "",
        "pin",
        "Pin, so that it is always loaded, or unpin",
        change=toggle_pin,
        menu_key="P",
    ),
    Action("new_entry", "main", "n", "new", "Write a new entry"),
    Action("history", "main", "H", "history", "Show the history of the entry"),
    Action(
        "entities",
        "main",
        "",
        "entities",
        "List entities: people, teams and projects",
        menu_key="E",
    ),
    Action(
        "source", "main", "", "source", "Show the moment where the entry came from", menu_key="W"
    ),
    Action("fit", "main", "", "fit", "Fit the index into what the agent loads", menu_key="%"),
    Action("stats", "main", "", "stats", "Chart growth, the index budget and use", menu_key="#"),
    Action(
        "sweep_all", "main", "", "sweep all", "Sweep every store, one after the other", menu_key="Z"
    ),
    Action("sync", "main", "", "sync", "Sync with your other machines", menu_key="="),
    Action("adopt", "main", "", "adopt", "Preview and adopt stranded memory", menu_key="J"),
    Action("connect", "main", "@", "connect", "Connect an agent: install its hooks, after asking"),
    Action("edit_outside", "main", "o", "$EDITOR", "Open the entry in your own editor"),
    Action("focus_index", "main", "1", "index", "Go to Index", in_menu=False),
    Action("focus_entry", "main", "2", "entry", "Go to the entry", in_menu=False),
    Action("focus_handoff", "main", "3", "handoff", "Go to Handoff", in_menu=False),
    Action("focus_live", "main", "4", "live", "Go to Live", in_menu=False),
    Action("next_pane", "main", "tab", "pane", "Go to the next pane", in_menu=False),
    Action(
        "previous_pane",
        "main",
        "shift+tab",
        "previous pane",
        "Go to the previous pane",
        in_menu=False,
    ),
    Action("back_to_index", "main", "escape", "back", "Go back to Index", in_menu=False),
    Action("palette", "main", "ctrl+p", "commands", "Find a command or a theme by name"),
    Action("menu", "main", ".", "more", "List all that can be done here", True, in_menu=False),
    Action("help", "main", "?", "help", "List the keys", True, in_menu=False),
    Action("quit", "main", "q", "quit", "Quit", in_menu=False),
    Action("follow_type", "selection", "T", "follow", "Make file name and section fit the type"),
    Action("ask_agent", "selection", ">", "ask", "Ask your agent for a change: type a request"),
    Action("merge_entries", "selection", "&", "merge", "Merge the marked entries into one"),
    Action(
        "split_entry", "selection", "|", "split", "Split at headings, or at lines that you mark"
    ),
    Action(
        "promote",
        "selection",
        "",
        "promote",
        "Promote: move into an instruction file",
        menu_key="^",
    ),
    Action(
        "demote",
        "selection",
        "",
        "demote",
        "Demote: make an entry of some lines",
        instructions="only",
        menu_key="_",
    ),
    Action("doubt", "selection", "", "doubt", "Mark or unmark as doubted", menu_key="!"),
    Action("lock", "selection", "", "lock", "Lock against the agent, or unlock", menu_key="K"),
    Action("guard", "selection", "", "guard", "Guard: stop the calls that it names", menu_key="Q"),
    Action("set_tier", "selection", "", "tier", "Choose the tier: when it is loaded", menu_key="L"),
    Action("rename", "selection", "", "rename", "Rename, and update the links to it", menu_key="R"),
    Action("describe", "selection", "", "describe", "Change the description", menu_key="D"),
    Action("move", "selection", "", "move", "Move to another store", menu_key="M"),
    Action("copy", "selection", "", "copy", "Copy to another store", menu_key="Y"),
    Action(
        "add_to_index",
        "selection",
        "",
        "index",
        "Add to the index",
        change=Store.add_to_index,
        menu_key="+",
    ),
    Action(
        "forget",
        "selection",
        "",
        "forget",
        "Forget: erase for good, after asking",
        archived="too",
        instructions="too",
        menu_key="X",
    ),
    Action("open", "index", "enter", "edit", "Edit the entry", in_menu=False),
    Action("fold", "index", "left", "fold", "Fold the section"),
    Action("unfold", "index", "right", "unfold", "Unfold the section"),
    Action("fold_all", "index", "-", "fold all", "Fold every section, or unfold them"),
    Action("mark", "index", "space", "mark", "Mark for a bulk action"),
    Action("mark_all", "index", "*", "mark all", "Mark all that are listed, or none"),
    Action("filter", "index", "F", "filter", "Open the finder on the present filter"),
    Action("sort", "index", "S", "sort", "Sort by index order, age, name or type"),
    Action("show_archive", "index", "A", "archived", "Show or leave the archive"),
    Action("show_index_files", "index", "I", "index file", "Show or leave the index file"),
    Action("clear", "index", "escape", "clear", "Drop the marks, then the filter"),
    Action("accept_jump", "jump", "enter", "select", "Select the entry", True),
    Action("next_match", "jump", "down,ctrl+n,tab", "next", "Go to the next match", True),
    Action("previous_match", "jump", "up,shift+tab", "previous", "Go to the previous match", True),
    Action("cancel_jump", "jump", "escape", "cancel", "Go back to where you were", True),
    Action(
        "search_texts", "finder", "ctrl+f", "everywhere", "Look in all stores and sessions", True
    ),
    Action("to_user", "retype", "u", "user", "Retype to user", True),
    Action("to_feedback", "retype", "f", "feedback", "Retype to feedback", True),
    Action("to_project", "retype", "p", "project", "Retype to project", True),
    Action("to_reference", "retype", "r", "reference", "Retype to reference", True),
    Action("cancel_retype", "retype", "escape", "cancel", "Keep the type", True),
    Action(
        "next_link", "entry", "]", "link", "Select the next link", True, why_not="it has no links"
    ),
    Action("previous_link", "entry", "[", "link", "Select the previous link", in_menu=False),
    Action("open_link", "entry", "enter", "follow", "Follow the selected link, or else edit", True),
    Action(
        "link_back",
        "entry",
        "backspace",
        "back",
        "Come back from a link",
        why_not="no link was followed",
    ),
    Action("save", "editor", "ctrl+s", "save", "Save", True),
    Action("leave_editor", "editor", "escape", "leave", "Leave the editor", True),
    Action("next_field", "editor", "tab", "field", "Go to the next field", True),
    Action("previous_field", "editor", "shift+tab", "field", "Go to the previous field"),
    Action("edit_raw", "editor", "ctrl+t", "raw/fields", "Edit the raw file, or its fields", True),
    Action("follow_link", "editor", "ctrl+g", "follow link", "Follow the link at the cursor"),
    Action("edit_handoff", "handoff", "e,enter", "edit", "Edit the handoff", True),
    Action("live_down", "live", "j,down", "down", "Go to an older change", in_menu=False),
    Action("live_up", "live", "k,up", "up", "Go to a newer change", in_menu=False),
    Action("live_top", "live", "g,home", "top", "Go to the newest change", in_menu=False),
    Action("live_bottom", "live", "G,end", "bottom", "Go to the oldest change", in_menu=False),
    Action("open_change", "live", "enter", "open", "Show the entry"),
    Action(
        "reject_recall",
        "live",
        "x",
        "not relevant",
        "Mark or unmark as not relevant",
        True,
        why_not="only for a recall",
    ),
    Action("expand_change", "live", "d", "hunks", "Go through the diff hunk by hunk", True),
    Action("leave_diff", "live", "escape", "back", "Leave the hunks", in_menu=False),
    Action(
        "diff_page_down", "live", "pagedown", "page down", "Scroll the diff down", in_menu=False
    ),
    Action("diff_page_up", "live", "pageup", "page up", "Scroll the diff up", in_menu=False),
    Action(
        "mark_seen",
        "live",
        "space",
        "keep",
        "Keep the turn, file or hunk",
        True,
        why_not="only for a new change",
    ),
    Action(
        "mark_all_seen",
        "live",
        "M",
        "all seen",
        "Mark every change as seen",
        why_not="all is seen",
    ),
    Action(
        "revert",
        "live",
        "r",
        "revert",
        "Revert the turn, file or hunk",
        True,
        why_not="only for a change",
    ),
    Action(
        "restore_deleted",
        "live",
        "R",
        "restore all",
        "Take back a mass deletion, or what broke a lock",
        True,
        why_not="no mass deletion or broken lock",
    ),
    Action("older_version", "history", "j,down", "older", "Go to an older version", in_menu=False),
    Action("newer_version", "history", "k,up", "newer", "Go to a newer version", in_menu=False),
    Action("restore_version", "history", "r", "restore", "Bring this version back", True),
    Action("rewind", "history", "R", "rewind folder", "Put the folder back to this time", True),
    Action("toggle_diff", "history", "d", "diff/text", "Switch between diff and text", True),
    Action(
        "version_page_down",
        "history",
        "space,pagedown",
        "scroll",
        "Scroll down a page",
        True,
        in_menu=False,
    ),
    Action(
        "version_page_up", "history", "b,pageup", "scroll up", "Scroll up a page", in_menu=False
    ),
    Action("toggle_quick", "brief", "tab", "full/quick", "Switch between full and quick", True),
    Action("next_client", "brief", "c", "client", "Show it for the next client", True),
    Action("apply_fix", "card", "enter", "fix", "Apply the suggested fix, or accept the proposal"),
    Action("keep", "card", "K", "keep", "Keep: quiet until the entry or evidence changes", True),
    Action("snooze", "card", "z", "snooze", "Snooze: quiet until the sweep after next"),
    Action("merge", "card", "m", "merge", "Merge a pair in the editor", True),
    Action("edit_card", "card", "e", "edit", "Edit the entry, or a proposed one", True),
    Action("archive_card", "card", "a", "archive", "Archive the entry"),
    Action("prune_card", "card", "p", "prune", "Prune the entry"),
    Action("reject_card", "card", "x", "reject", "Reject a proposal for good", True),
    Action("finish", "ending", "enter", "done", "Go back to the panes", True),
    Action("to_synthesis", "ending", "Y", "synthesize", "Go on to this week's synthesis"),
    Action("undo_sweep", "ending", "U", "undo all", "Undo the whole sweep", True),
    Action("skip", "sweep", "right,space", "skip", "Skip to the next card", True),
    Action("sweep_undo", "sweep", "u", "undo", "Undo the last decision", True),
    Action(
        "verify",
        "sweep",
        "v",
        "verify",
        "Verify: have your agent check what is due, or stop it",
        True,
    ),
    Action("back", "sweep", "left,backspace", "back", "Go back a card"),
    Action("retype_card", "card", "t", "retype", "Change the type"),
    Action("sweep_fit", "sweep", "%", "fit index", "Fit the index"),
    Action(
        "keep_left", "card", "1", "supersede", "The first is right: keep it, and drop the second"
    ),
    Action(
        "keep_right", "card", "2", "supersede", "The second is right: keep it, and drop the first"
    ),
    Action(
        "next_finding",
        "card",
        "j,down,tab",
        "next",
        "Single out the next entry on the card",
        in_menu=False,
    ),
    Action(
        "previous_finding",
        "card",
        "k,up",
        "previous",
        "Single out the one before, or none",
        in_menu=False,
    ),
    Action("leave_out", "card", "-", "leave out", "Leave this one out of the group, or take it in"),
    Action(
        "ask_about_card", "card", ">", "ask about", "Ask your agent for a change: type a request"
    ),
    Action("split_card", "card", "|", "split", "Split at headings, or at lines that you mark"),
    Action(
        "move_rule",
        "card",
        "^",
        "preview",
        "Preview the promotion or demotion",
        why_not="none is suggested",
    ),
    Action("whole_kind", "card", "*", "all", "Aim the next key at all cards of this kind"),
    Action("show_fix", "card", "D", "preview", "Show the whole diff of the fix"),
    Action(
        "card_page_down",
        "card",
        "pagedown,ctrl+d",
        "page down",
        "Scroll the entry down",
        in_menu=False,
    ),
    Action(
        "card_page_up", "card", "pageup,ctrl+u", "page up", "Scroll the entry up", in_menu=False
    ),
    Action("apply_fit", "fit", "enter", "apply", "Apply the plan", True),
    Action("show_fit", "fit", "D", "diff", "Show the whole diff", True),
    Action("apply_merge", "merging", "enter", "merge", "Merge them as shown", True),
    Action("keep_other", "merging", "tab", "the other way", "Merge into the next of them", True),
    Action("toggle_cut", "splitting", "space", "mark", "Start a new entry here, or do not", True),
    Action("apply_split", "splitting", "enter", "split", "Split at the marked lines", True),
    Action("show_split", "splitting", "D", "diff", "Show the whole diff", True),
    Action(
        "mark_from",
        "demoting",
        "space",
        "mark from here",
        "Mark from this line to the cursor, or stop",
        True,
    ),
    Action(
        "preview_demotion", "demoting", "enter", "preview", "Show what demoting them changes", True
    ),
    Action("apply_move", "moving", "enter", "apply", "Make the change as shown", True),
    Action("edit_lines", "moving", "e", "edit", "Edit the lines before they are written", True),
    Action("read_session", "sessions", "enter", "read", "Read the conversation", True),
    Action("open_store", "stores", "enter", "open", "Open the store", True),
    Action("search_sessions", "tabs", "/", "search", "Search this tab", True),
    Action("sessions_tab", "tabs", "1", "sessions", "Go to Sessions", in_menu=False),
    Action("entities_tab", "tabs", "2", "people", "Go to People", in_menu=False),
    Action("review_tab", "tabs", "3", "week", "Go to Week", in_menu=False),
    Action("stores_tab", "tabs", "4", "stores", "Go to Stores", in_menu=False),
    Action("next_tab", "tabs", "tab", "next tab", "Go to the next tab", in_menu=False),
    Action("previous_tab", "tabs", "shift+tab", "tab before", "Go back a tab", in_menu=False),
    Action("filter_sessions", "sessions", "F", "filter", "Filter by project, date or file", True),
    Action("all_projects", "sessions", "*", "all/own", "All projects, or this one", True),
    Action("import_sessions", "sessions", "I", "import", "Import new transcripts", True),
    Action("forget_session", "sessions", "X", "forget", "Erase it for good, after asking", True),
    Action("next_prompt", "conversation", "n,]", "next", "Go to your next prompt", True),
    Action("previous_prompt", "conversation", "p,[", "previous", "Go to the prompt before", True),
    Action("toggle_tools", "conversation", "t", "tools", "Unfold or fold the tool calls", True),
    Action("toggle_machine", "conversation", "m", "machine text", "Show machine text", True),
    Action(
        "accept_candidate", "inbox", "enter", "accept", "Save the entry, or make the edit", True
    ),
    Action("edit_candidate", "inbox", "e", "edit", "Change its text or type, then save it", True),
    Action("reject_candidate", "inbox", "x", "reject", "Reject: it is not proposed again", True),
    Action("first_side", "inbox", "1", "first", "The first quotation is right", why_not="no sides"),
    Action(
        "second_side", "inbox", "2", "second", "The second quotation is right", why_not="no sides"
    ),
    Action("show_moment", "inbox", "W", "source", "Show the moment in its session", True),
    Action("accept_reworded", "reword", "ctrl+s", "accept", "Save it as an entry"),
    Action("next_type", "reword", "tab", "type", "Choose the next type"),
    Action(
        "open_entity",
        "entities",
        "enter",
        "open",
        "Open its memories and sessions",
        True,
        why_not="only for an entity",
    ),
    Action(
        "link_name",
        "entities",
        "L",
        "link",
        "Make the name an alias of an entity",
        True,
        why_not="only for an unknown name",
    ),
    Action(
        "create_entity",
        "entities",
        "+",
        "create",
        "Create an entity of this name",
        True,
        why_not="only for an unknown name",
    ),
    Action(
        "ignore_name",
        "entities",
        "x",
        "ignore",
        "Ignore the name from now on",
        True,
        why_not="only for an unknown name",
    ),
    Action("open_mention", "profile", "enter", "open", "Show the entry, or read the session", True),
    Action("accept_advice", "review", "a", "accept", "Accept the recommendation", True),
    Action("finish_advice", "review", "d", "done", "Mark it as done", True),
    Action("dismiss_advice", "review", "x", "dismiss", "Dismiss it: it stays dismissed", True),
    Action("reopen_advice", "review", "o", "reopen", "Open it again", True),
    Action("make_procedure", "review", "P", "procedure", "Make it a standard procedure", True),
    Action("open_row", "review", "enter", "open", "Open the evidence, or a record's session", True),
    Action("export_skill", "review", "S", "skill", "Export its procedure as a skill", True),
    Action("synthesize", "review", "Y", "synthesize", "Synthesize the week, or update it", True),
    Action("earlier_week", "review", "left", "earlier", "Go to the week before"),
    Action("later_week", "review", "right", "later", "Go to the week after"),
    Action("show_trail", "review", "", "trail", "Show the audit trail", menu_key="T"),
    Action("show_synthesis", "review", "", "synthesis", "Show the synthesis", menu_key="N"),
    Action("show_queue", "review", "", "advice", "Show the recommendations", menu_key="R"),
    Action("next_view", "review", "v", "next view", "Go to the next view"),
    Action("open_evidence", "evidence", "enter", "open", "Go to the session or the entry", True),
    Action("undo_answer", "answers", "u", "undo", "Undo the last answer", True),
    Action("detail_down", "browser", "space", "scroll", "Scroll the preview down"),
    Action("detail_up", "browser", "b", "scroll up", "Scroll the preview up"),
    Action("leave_tour", "all_stores", "enter", "done", "Go back to the panes", True),
    Action("down", "list", "j,down", "down", "Go down"),
    Action("up", "list", "k,up", "up", "Go up"),
    Action("top", "list", "g,home", "top", "Go to the first"),
    Action("bottom", "list", "G,end", "bottom", "Go to the last"),
    Action("next_page", "list", "pagedown,ctrl+d", "page down", "Go down a page"),
    Action("previous_page", "list", "pageup,ctrl+u", "page up", "Go up a page"),
    Action("text_down", "text", "j,down", "down", "Scroll down"),
    Action("text_up", "text", "k,up", "up", "Scroll up"),
    Action("text_page_down", "text", "space,pagedown", "page down", "Scroll down a page"),
    Action("text_page_up", "text", "b,pageup", "page up", "Scroll up a page"),
    Action("text_top", "text", "g,home", "top", "Go to the start"),
    Action("text_bottom", "text", "G,end", "bottom", "Go to the end"),
    Action("close", "screen", "escape,q", "close", "Go back", True),
    Action("screen_menu", "screen", ".", "more", "List all that can be done here", True),
    Action("screen_help", "screen", "?", "help", "List the keys", True),
)


BY_ID = {action.id: action for action in ACTIONS}


def ids_in(*scopes: Scope) -> set[str]:
    return {action.id for action in ACTIONS if action.scope in scopes}


def no_key(id: str) -> str:
    """Textual wants a key for every binding. No keyboard sends this one."""
    return f"none+{id}"


def bindings_for(*scopes: Scope, in_footer: bool = True) -> list[BindingType]:
    return [
        Binding(
            action.keys or no_key(action.id),
            f"change({action.id!r})" if action.change else action.id,
            action.label,
            show=in_footer and action.in_footer,
            tooltip=action.help,
            id=action.id,
        )
        for action in ACTIONS
        if action.scope in scopes
    ]
