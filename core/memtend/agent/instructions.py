"""What the agent is told about keeping its memory."""

from pathlib import Path

from memtend.agent.unreadable import require_utf8
from memtend.base.characters import decode, for_agent
from memtend.base.errors import MemtendError
from memtend.base.paths import config_home
from memtend.folder.layout import HANDOFF, INDEX, JOURNAL, PLAIN_INDEX

_CURATE = "Curate it yourself, without asking, and correct what proves wrong."
_TYPES = (
    "One fact per entry, with a specific description and a type: user (who they are), feedback "
    "(how they want you to work), project (ongoing work, decisions) or reference (where to look). "
    "Feedback and projects say **Why:** and **How to apply:**."
)
_RESTRAINT = (
    "Do not save what code, git history or CLAUDE.md (or its like) already say, fix recipes, "
    "task state, secrets, or whatever will not be true in three months."
)
_CUES = (
    "In a new entry's metadata, list `when` (3-5 phrases the user might type when it applies) and, "
    'if it is about them, `commands` ("git stash*") and `files` ("db/**").'
)
_PLAIN = (
    f"Keep an overview of priorities in {PLAIN_INDEX}, let the folders evolve, and mention "
    "related entries."
)
_ANOTHER_TOOLS = "This folder is {}'s. Write new files like those that are there."
_TOOLS = (
    "With memtend's tools: `archive` what is finished, `journal` a habit or repeated mistake of "
    "yours, and leave a `handoff` before you stop, unless the session was trivial."
)
_FILE = (
    "An entry is a Markdown file that starts with:\n"
    "  ---\n  name: short-slug\n  description: one line\n  metadata:\n    type: feedback\n  ---"
)


def instructions_path() -> Path:
    return config_home() / "instructions.md"


def is_plain_layout(index: str | None) -> bool:
    return (index or "").lower() == PLAIN_INDEX


def standing_instructions(*, plain: bool, taught: bool, tool: str = "") -> str:
    """For the brief. If the client has `taught` what to save, that part is left out."""
    rules = [_CURATE, *([] if taught else _what_to_save(plain)), _CUES, _TOOLS]
    if tool:
        rules = [_CURATE, _ANOTHER_TOOLS.format(tool), _TOOLS]
    try:
        own = _own_instructions()
    except MemtendError as error:
        return _listed(for_agent(str(error)), *rules)
    return _listed(*rules) if own is None else own


def file_prompt(folder: Path, *, plain: bool, tool: str = "") -> str:
    """For an assistant that has no hooks and no tools but reading and writing files."""
    opening = f"# Memory\n\nYou have a memory that lasts between sessions: the folder {folder}"
    if tool:
        return f"{opening}\n\n{_listed(_CURATE, _ANOTHER_TOOLS.format(tool))}"
    index = PLAIN_INDEX if plain else INDEX
    own = _own_instructions()
    rules = _listed(_CURATE, *_what_to_save(plain)) if own is None else own
    mechanics = _listed(
        f"At the start of a session, read {index}, {HANDOFF} and the end of {JOURNAL}, where they "
        "exist, then the entries that bear on the task. Check old ones before trusting them.",
        _FILE,
        _CUES,
        f"Give each entry one line in {index}: `- [Title](file.md) — when it matters`.",
        "Archive what is finished: move `file.md` to `.archive/file.markdown`, and remove its "
        f"line from {index}.",
        f"Before you stop, put a dated handoff at the top of {HANDOFF}: what you did, what "
        "changed and what is next.",
        f"Append a habit or repeated mistake of yours to {JOURNAL} as `- YYYY-MM-DD what`.",
    )
    return "\n\n".join(filter(None, (opening, rules, "## Files", mechanics)))


def _what_to_save(plain: bool) -> list[str]:
    return [_TYPES, _RESTRAINT, *([_PLAIN] if plain else [])]


def _own_instructions() -> str | None:
    path = instructions_path()
    if not path.is_file():
        return None
    return for_agent(require_utf8(str(path), decode(path.read_bytes()), "read")).strip()


def _listed(*rules: str) -> str:
    return "\n".join(f"- {rule}" for rule in rules)
