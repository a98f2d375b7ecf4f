"""The files that were written the last time that a prompt's subject was worked on."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import combinations

from memtend.base.characters import printable
from memtend.base.database import Database
from memtend.base.paths import session_index_file
from memtend.sessions.search.schema import open_index, passage_range
from memtend.store.store import Store
from memtend.text.common_words import is_everyday
from memtend.text.words import Query, fold, phrase, stem

# Every session has these, whatever it is about.
_CHORES = frozenset(
    map(
        stem,
        """
        branch build commit debug diff docs fail implement issue lint md merge pass plan pr pull
        push py readme rebase refactor resume review session src task ts
        """.split(),  # noqa: SIM905
    )
)
_LEAST_SHARED = 2
_LEAST_SHARE = 0.6
# A prompt with more telling words than this brings its own context.
_MOST_TERMS = 12
_RAREST = 3
_CANDIDATES = 4
_OPENING_PASSAGES = 30
_REQUESTS = 2
_MOST_FILES = 8


class EarlierWork:
    """An earlier session. `subject` is its title or first requests; `files` are those it wrote."""

    def __init__(self, session: str, ended: float, subject: str, files: Sequence[str]) -> None:
        self.session = session
        self.ended = ended
        self.subject = subject
        self.files = files


def earlier_work(store: Store, prompt: Query) -> EarlierWork | None:
    """The latest other session on the prompt's subject, if any.

    Its `files` are those that still exist, relative to the project.
    """
    terms = _telling(prompt)
    if not _LEAST_SHARED <= len(terms) <= _MOST_TERMS:
        return None
    least = max(_LEAST_SHARED, len(terms) * _LEAST_SHARE)
    visits = store.history.agent_sessions.wrote_about(list(terms), 1)
    works = [EarlierWork(each.session, each.active, each.opening, each.files) for each in visits]
    works += _archived(store, list(terms.values()))
    for work in sorted(works, key=lambda work: -work.ended):
        is_ours = _belongs(work.session, store.session)
        if not is_ours and _shared(work, terms) >= least and (files := _existing(store, work)):
            return EarlierWork(work.session, work.ended, work.subject, files)
    return None


def _belongs(session: str, current: str) -> bool:
    """Whether it is the current session, or a subagent, whose id ends with its parent's start."""
    is_subagent = session.startswith("agent-") and session.endswith(f"-{current[:8]}")
    return is_subagent or session.partition("~")[0] == current


def _telling(query: Query) -> dict[str, str]:
    """The words that tell a text's subject, by their stems."""
    terms = (term for term in query.subject_terms if not is_everyday(term))
    return {root: term for term in terms if (root := stem(fold(term))) not in _CHORES}


def _shared(work: EarlierWork, terms: dict[str, str]) -> int:
    file_names = " ".join(map(os.path.basename, work.files[-_MOST_FILES:]))
    both = fold(f"{work.subject} {file_names}")
    if sum(root in both for root in terms) < _LEAST_SHARED:
        return 0
    return len(terms.keys() & (_telling(Query(work.subject)) | _telling(Query(file_names))))


def _existing(store: Store, work: EarlierWork) -> list[str]:
    """Its latest files that are still in the project, relative to it. Memory files are left out."""
    project = store.project.as_posix().strip("/") + "/"
    paths = (file.replace("\\", "/").lstrip("/") for file in reversed(work.files))
    inside = (path.removeprefix(project) for path in paths if path.startswith(project))
    kept = (path for path in inside if not (store.project / path).is_relative_to(store.root))
    return [path for path in kept if os.path.isfile(store.project / path)][:_MOST_FILES]


def _archived(store: Store, terms: list[str]) -> Iterator[EarlierWork]:
    if not session_index_file().exists():
        return
    with closing(open_index(session_index_file())) as index:
        count = "SELECT count(*) FROM session_words WHERE session_words MATCH ?"
        counted = sorted((index.value(count, phrase(term)), phrase(term)) for term in terms)
        held = [term for holders, term in counted if holders]
        if len(held) < max(_LEAST_SHARED, len(terms) * _LEAST_SHARE):
            return
        pairs = " OR ".join(f"({a} AND {b})" for a, b in combinations(held[:_RAREST], 2))
        titled = f"title: ({' OR '.join(held[:_RAREST])})"
        for id, session, ended, title in index.rows(
            "SELECT id, session, ended, title FROM sessions WHERE project = ? AND session != ? "
            "AND id IN (SELECT abs(rowid) FROM session_words WHERE session_words MATCH ?) "
            "AND EXISTS (SELECT 1 FROM files WHERE files.id = sessions.id) "
            "ORDER BY id IN (SELECT rowid FROM session_words WHERE session_words MATCH ?) DESC, "
            "ended DESC LIMIT ?",
            *(printable(str(store.project)), store.session, pairs, titled, _CANDIDATES),
        ):
            files = [path for (path,) in index.rows("SELECT path FROM files WHERE id = ?", id)]
            yield EarlierWork(session, ended, f"{title}\n{_opening(index, id)}", files)


def _opening(index: Database, id: int) -> str:
    first = passage_range(id)[0]
    rows = index.rows(
        "SELECT text FROM passages WHERE id BETWEEN ? AND ? AND role = 'person' LIMIT ?",
        *(first, first + _OPENING_PASSAGES, _REQUESTS),
    )
    return "\n".join(text for (text,) in rows)
