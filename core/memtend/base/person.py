"""Telling the person from an agent that runs memtend in its shell, as far as that can be done."""

import os
import sys

from memtend.base.errors import MemtendError


def agents_session() -> str | None:
    """None if this is the person's shell. Else the agent's session, or "" if it is not known.

    Claude Code gives its commands no terminal, and its editor extensions set its variables in the
    person's own terminals. Codex and Gemini may give theirs one.
    """
    if session := os.environ.get("CODEX_THREAD_ID"):
        return session
    if os.environ.get("GEMINI_CLI"):
        return ""
    session = os.environ.get("CLAUDE_CODE_SESSION_ID", "")
    if (session or os.environ.get("CLAUDECODE")) and not _has_terminal():
        return session
    return None


def require_person(verdict: str, actor: str = "you") -> None:
    """Refuse what only the person decides. `verdict` is such as `unlock an entry`.

    `actor` is that of the store, which tells where no shell is involved, as in an MCP tool.
    """
    if actor != "you" or agents_session() is not None:
        raise MemtendError(
            f"Only the user can {verdict}, and this runs in an agent's session. Nothing was "
            "changed. Ask the user to do it in a terminal of their own."
        )


def _has_terminal() -> bool:
    return any(file and file.isatty() for file in (sys.stdin, sys.stdout, sys.stderr))
