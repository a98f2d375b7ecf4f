"""Keeping apart the candidates of projects that Claude Code gives one memory folder."""

import os
from functools import cache

from memtend.folder.discovery import slug
from memtend.sessions.archive import Sessions
from memtend.sessions.catching.candidates import Candidate, Candidates
from memtend.store.store import Store


def said_here(store: Store, candidates: list[Candidate]) -> list[Candidate]:
    """Leave out those said only in another project with the same slug. Kept sessions tell."""
    if not candidates or not Sessions.exists():
        return candidates
    ours = str(store.project)
    sources = Candidates(store.history.database).sessions()
    with Sessions.open() as sessions:

        @cache
        def is_theirs(session: str) -> bool:
            info = sessions.register.get(session)
            if not info or info.project == ours or slug(info.project) != slug(ours):
                return False
            # One that is gone may be this very project, before it was renamed.
            return os.path.isdir(info.project)

        return [it for it in candidates if not all(map(is_theirs, sources.get(it.id, [""])))]
