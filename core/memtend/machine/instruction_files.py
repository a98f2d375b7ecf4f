"""The files of instructions that a client loads besides memory."""

from pathlib import Path

from memtend.folder.discovery import claude_config_dir, codex_home
from memtend.machine.clients.gemini import gemini_home

_IN_PROJECT = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md")


def instruction_files(project: Path) -> list[Path]:
    """Where they may be, the project's before the user's own. Not all of them exist."""
    return [
        *(project / name for name in _IN_PROJECT),
        *sorted((project / ".claude/rules").rglob("*.md")),
        claude_config_dir() / "CLAUDE.md",
        *sorted((claude_config_dir() / "rules").rglob("*.md")),
        codex_home() / "AGENTS.md",
        gemini_home() / "GEMINI.md",
    ]
