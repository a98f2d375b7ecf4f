"""Guards: trying an entry's triggers on past sessions, arming them, and stopping a call."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtend.base.characters import counted, for_agent, one_line, printable
from memtend.base.errors import MemtendError
from memtend.base.person import require_person
from memtend.folder.discovery import checkout_of
from memtend.history.guards import Guard, Mode
from memtend.search.passages import useful_part
from memtend.store.references import find_path
from memtend.store.store import Store
from memtend.text.patterns import Call, problem_with

if TYPE_CHECKING:
    from memtend.sessions.conversation import Conversation, Turn

MOST_REPLAYED = 200
_RULE_LENGTH = 500


class Stopped(NamedTuple):
    """A past call that a guard would have stopped. `input` is its script or its file.

    `part` is the command in it that matched, or else all of it, on one line.
    """

    session: str
    tool: str
    input: str
    time: float
    part: str


class Replay(NamedTuple):
    """`matches` are among the `calls` of so many `sessions`, the latest session first."""

    guard: Guard
    sessions: int
    calls: int
    matches: list[Stopped]


def guard_for(store: Store, reference: str, mode: Mode = "ask") -> Guard:
    """What arming the entry would put in force. Only written triggers will do: never a guess."""
    from memtend.search.entry_triggers import written_triggers
    from memtend.search.implied_triggers import implied_triggers
    from memtend.text.secrets import mask

    entry = store.entry(reference)
    if entry.kind != "entry" or entry.archived:
        raise MemtendError(f"{entry.path} is not a live entry, so it cannot be a guard.")
    body = store.catalog.body(entry.path)
    if not (triggers := written_triggers(entry)):
        kind, pattern = next(iter(implied_triggers(entry, body)), ("commands", "git stash*"))
        raise MemtendError(
            f"{entry.path} has no triggers to arm. Add commands or files under metadata in its "
            f'header, such as {kind}: ["{pattern}"].'
        )
    for kind, pattern in triggers:
        if problem := problem_with(kind, pattern):
            raise MemtendError(f"Correct {entry.path} first: its pattern `{pattern}` {problem}.")
    text = one_line(useful_part(mask(body), (), _RULE_LENGTH))
    description = "" if entry.description in text else mask(entry.description)[:_RULE_LENGTH]
    rule = " | ".join(filter(None, (description, text))) or entry.title
    return Guard(entry.path, mode, triggers, for_agent(rule))


def arm(store: Store, guard: Guard) -> None:
    require_person("arm a guard", store.actor)
    store.history.guards.put(guard)


def disarm(store: Store, reference: str) -> str:
    """Returns the entry's path. It may have been deleted."""
    require_person("switch off a guard", store.actor)
    store.catch_up()
    path = find_path(store.catalog, store.history, reference)
    store.history.guards.remove(path)
    return path


def replay(store: Store, guard: Guard) -> Replay:
    """Over the latest kept sessions of the store's project or, for the global store, of any."""
    from memtend.machine.global_store import is_global
    from memtend.sessions.archive import Sessions

    if not Sessions.exists():
        return Replay(guard, 0, 0, [])
    calls, matches = 0, list[Stopped]()
    with Sessions.open() as archive:
        kept = archive.list(
            project=None if is_global(store) else store.project, limit=MOST_REPLAYED
        )
        for info in kept:
            for turn, call in _calls_in(archive.read(info), info.project):
                calls += 1
                if pattern := guard.pattern_for(call):
                    part = one_line(call.command_matching(pattern) or turn.text)
                    matches.append(Stopped(info.session, turn.tool, turn.text, turn.time, part))
    return Replay(guard, len(kept), calls, matches)


def summary_of(tried: Replay) -> str:
    if not tried.sessions:
        return "There are no kept sessions to try it on."
    return (
        f"It would have stopped {len(tried.matches) or 'none'} of {counted(tried.calls, 'call')} "
        f"in {counted(tried.sessions, 'session')}."
    )


def reason_for(guard: Guard, pattern: str, prefix: str = "") -> str:
    """For the agent if the call is refused, and for the person if they are asked."""
    advice = "\nDo not work around it. If the call is needed, tell the user why."
    return printable(
        f'The user guards `{pattern}` with the rule in {prefix}{guard.path}: "{guard.rule}"'
        + advice * (guard.mode == "deny")
    )


def _calls_in(conversation: "Conversation", project: str) -> Iterator[tuple["Turn", Call]]:
    cwd = conversation.cwd or project
    bases = [str(checkout_of(Path(cwd))), project, cwd]
    for turn in conversation.turns:
        if turn.role == "tool":
            script, powershell = turn.text * turn.is_command, turn.tool == "PowerShell"
            yield turn, Call(script, turn.files, cwd=cwd, bases=bases, powershell=powershell)
