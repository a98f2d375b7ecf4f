"""Reading sessions into a store's inbox: with the configured model, or else by the rules."""

import hashlib
import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtend.base.database import Database
from memtend.folder.layout import HANDOFF, JOURNAL
from memtend.inbox.inbox import Inbox
from memtend.inbox.proposals import Candidate, Candidates, Catch
from memtend.machine.global_store import global_folder
from memtend.sessions.archive import Sessions
from memtend.sessions.conversation import Conversation, Turn, exchanges_of
from memtend.sessions.locations import find_transcripts, require_present
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.machine.model import Model


Progress = Callable[[int, int], None]

# After so many failures in a row the model is down, and asking on would only cost.
_MOST_FAILURES = 3
_SAVING_TOOL = re.compile(r"save_memory|.*memtend\W*_*(?:remember|update)|remember")
_MEMORY_FILE = re.compile(
    r"(?:/projects/[^/]+/memory|/agent-memory(?:-local)?)/.+\.md$|/(?:CLAUDE|AGENTS|GEMINI)(?:\.local)?\.md$"
)


class Failure(NamedTuple):
    session: str
    problem: str
    time: float


class Bookmarks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def sizes(self) -> dict[str, int]:
        """How large each archived session was when it was last read to its end."""
        return dict(self._database.rows("SELECT session, size FROM bookmarks WHERE problem = ''"))

    def start(self, conversation: Conversation) -> int:
        """The first turn not yet read. A transcript that was rewritten is read anew."""
        sql = "SELECT turns, last_turn FROM bookmarks WHERE session = ?"
        for turns, last_turn in self._database.rows(sql, conversation.session):
            if last_turn == _fingerprint(conversation, turns):
                return int(turns)
        return 0

    def advance(self, conversation: Conversation, turns: int, size: int = 0) -> None:
        self._database.run(
            "REPLACE INTO bookmarks (session, turns, last_turn, size) VALUES (?, ?, ?, ?)",
            conversation.session,
            turns,
            _fingerprint(conversation, turns),
            size,
        )

    def fail(self, session: str, problem: str, tried: float) -> None:
        """Note why it is still unread. `tried` is when the model was asked, or 0 if it was not."""
        self._database.run(
            """INSERT INTO bookmarks (session, problem, tried) VALUES (?1, ?2, ?3)
            ON CONFLICT (session) DO UPDATE SET problem = ?2, tried = max(tried, ?3)""",
            session,
            problem,
            tried,
        )

    def failures(self) -> list[Failure]:
        """The latest first."""
        sql = (
            "SELECT session, problem, tried FROM bookmarks WHERE problem != '' ORDER BY tried DESC"
        )
        return list(map(Failure._make, self._database.rows(sql)))


def _fingerprint(conversation: Conversation, turns: int) -> str:
    """Identifies the last of the first `turns` turns, to tell when a transcript was rewritten."""
    last = [(turn.uuid, turn.time) for turn in conversation.turns[turns - 1 : turns]]
    return hashlib.sha256(ascii(last).encode()).hexdigest()[:16]


@dataclass
class CatchReport:
    """`read` counts the sessions with new turns, and `pending` those that the model still owes.

    `skipped` names each file that is no transcript, and `problems` each failure of the model.
    """

    new: list[Candidate] = field(default_factory=list)
    read: int = 0
    pending: int = 0
    skipped: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def offer_unsaved(
    store: Store, conversation: Conversation, catches: Iterable[Catch], *, may_accept: bool = True
) -> list[Candidate]:
    """Offer those that the agent did not answer with a write to memory, whatever it wrote.

    What was offered before that write was seen is withdrawn.
    """
    folders = (f"{store.root.as_posix()}/", f"{global_folder().as_posix()}/")
    saved = {
        (turn.uuid, turn.time)
        for _, prompt, after in exchanges_of(conversation.turns)
        if any(_saves(call, folders) for call in after if call.role == "tool" and not call.error)
        for turn in (prompt, *after)
    }
    candidates = Candidates(store.history.database)
    for waiting in candidates.select("state = 'open' AND session = ?", conversation.session):
        if (waiting.uuid, waiting.time) in saved:
            candidates.decide(waiting.id, "known")
    unsaved = (each for each in catches if (each.uuid, each.time) not in saved)
    return Inbox(store).offer(unsaved, may_accept=may_accept)


def _saves(call: Turn, folders: tuple[str, ...]) -> bool:
    if call.is_command:
        # Reading an entry through the shell names it too.
        files = re.findall(r"(?:>+|\btee(?: -a)? )\s*[\"']?([^\s\"']+)", call.text)
    else:
        files = list(call.files)
    return bool(_SAVING_TOOL.fullmatch(call.tool)) or any(
        file.startswith(folders) or _MEMORY_FILE.search(f"/{file}")
        for file in (each.replace("\\", "/") for each in files)
        if file.rpartition("/")[2] not in (HANDOFF, JOURNAL)
    )


class Catcher:
    """With `again`, sessions are read from their start. With `rules`, no model is asked."""

    def __init__(self, store: Store, *, again: bool = False, rules: bool = False) -> None:
        self.report = CatchReport()
        self._store = store
        self._inbox = Inbox(store)
        self._bookmarks = Bookmarks(store.history.database)
        self._rules = rules
        self._again = again
        self._failures: list[str] = []

    def catch_files(self, paths: Iterable[Path], progress: Progress | None = None) -> CatchReport:
        """Catch from these transcripts and folders, of any project, without keeping them."""
        places = list(paths)
        require_present(places)
        files = list(find_transcripts(places))
        for done, path in enumerate(files, 1):
            if conversation := self._read(path):
                self._catch(conversation)
            if progress:
                progress(done, len(files))
        return self._finish()

    def catch_project(self, sessions: Sessions, progress: Progress | None = None) -> CatchReport:
        """Catch from each kept session of the store's project that has something new."""
        oldest_first = reversed(sessions.list(project=self._store.project))
        return self.catch_archived(sessions, [info.session for info in oldest_first], progress)

    def catch_archived(
        self, sessions: Sessions, ids: Iterable[str], progress: Progress | None = None
    ) -> CatchReport:
        sizes = {} if self._again else self._bookmarks.sizes()
        infos = filter(None, map(sessions.register.get, dict.fromkeys(ids)))
        due = [info for info in infos if sizes.get(info.session) != info.size]
        # Those that the model keeps failing on must not stand in the way of the rest.
        tried = {failure.session: failure.time for failure in self._bookmarks.failures()}
        due.sort(key=lambda info: tried.get(info.session, 0))
        for done, info in enumerate(due, 1):
            if title := self._catch(sessions.conversation(info.session), info.size):
                sessions.set_title(info.session, title)
            if progress:
                progress(done, len(due))
        return self._finish()

    @cached_property
    def _model(self) -> "Model | None":
        from memtend.machine.model import configured_model

        return None if self._rules else configured_model()

    def _read(self, path: Path) -> Conversation | None:
        from memtend.sessions.readers.transcript import read_transcript

        try:
            if conversation := read_transcript(path):
                return conversation
            self.report.skipped.append(f"{path} is empty, or no transcript.")
        except OSError as error:
            self.report.skipped.append(f"Cannot read {path}: {error}.")
        return None

    def _catch(self, conversation: Conversation, size: int = 0) -> str:
        """Returns a title, if the model gave one."""
        from memtend.inbox.rules import catch_by_rules
        from memtend.sessions.titles import class_of

        turns = conversation.turns
        start = 0 if self._again else self._bookmarks.start(conversation)
        title = ""
        if start < len(turns):
            # Subagents and scripts make most of the sessions, and nobody speaks in them.
            if self._model and class_of(conversation) != "automated":
                title, is_complete = self._ask(self._model, conversation, start)
                if not is_complete:
                    self.report.pending += 1
                    return title
            else:
                # A prompt's score rests on the reply too, which may have come only now.
                prompts = [turn for turn in turns[:start] if turn.role == "person"]
                fresh = {turn.uuid for turn in prompts[-1:] + turns[start:]}
                catches = (each for each in catch_by_rules(conversation) if each.uuid in fresh)
                self.report.new += offer_unsaved(self._store, conversation, catches)
            self.report.read += 1
        self._bookmarks.advance(conversation, len(turns), size)
        return title

    def _ask(self, model: "Model", conversation: Conversation, start: int) -> tuple[str, bool]:
        """The title, and whether every turn was read."""
        from memtend.inbox.model import catch_by_model
        from memtend.machine.model import ModelError

        if len(self._failures) >= _MOST_FAILURES:
            self._bookmarks.fail(conversation.session, self._failures[-1], tried=0)
            return "", False
        title = ""
        # The rejected first: only a model can tell that other words say the same.
        earlier = sorted(self._inbox.all(), key=lambda it: (it.state != "rejected", -it.offered))
        try:
            for reading in catch_by_model(model, conversation, start, [it.text for it in earlier]):
                self.report.new += offer_unsaved(self._store, conversation, reading.catches)
                self._bookmarks.advance(conversation, reading.end)
                title = title or reading.title
        except ModelError as error:
            self._failures.append(str(error))
            self._bookmarks.fail(conversation.session, str(error), tried=time.time())
            self.report.problems.append(f"Session {conversation.session}: {error}")
            return title, False
        self._failures.clear()
        return title, True

    def _finish(self) -> CatchReport:
        self._inbox.close_known()
        return self.report
