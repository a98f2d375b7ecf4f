"""Telling a running session what the person has decided: what no longer holds, and what does."""

import os
import posixpath
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from memtend.base.characters import counted, for_agent, one_line, shortened, with_line_feeds
from memtend.folder.header import METADATA, STAMPS, Header, read_header
from memtend.folder.layout import is_archived, is_instruction_file, kind_of
from memtend.history.history import History
from memtend.history.outcomes import Outcome, Verb, outcomes
from memtend.history.records import Change
from memtend.store.locks import HOW_TO_PROPOSE, breaches
from memtend.store.store import Store
from memtend.text.secrets import mask
from memtend.text.sentences import split_sentences

OPENING = "memtend: the user has changed your memory. This overrides what you read or were given."

# Files are quoted until their lines take this many characters. The rest are named or counted.
_ROOM = 1_200
_MOST_NAMED = 12
_MOST_QUOTES = 3
_LONGEST_QUOTE = 200
_LONGEST_NAME = 120
# Characters kept before the place where two long sentences part.
_LEAD = 40
# A larger file is only named: masking it would hold up the hook.
_LARGEST_QUOTED = 200_000
# These can take a rule between memory and an instruction file.
_MOVING = ("promote", "demote", "undo", "redo", "revert")

# In the order of telling: what could mislead comes first.
_WORDING: dict[Verb, tuple[str, str]] = {
    "edited": ("Edited", ""),
    "pruned": ("Removed", "Do not rely on it, or save it again."),
    "doubted": ("Doubted", "Check it before you rely on it."),
    "added": ("Added", ""),
    "locked": ("Locked", "You can propose a change to it, but not make one."),
    "archived": ("Archived", "It is no longer current."),
    "moved": ("Moved", "It is now kept in another store."),
    "renamed": ("Renamed", ""),
    "unlocked": ("Unlocked", ""),
    "trusted": ("No longer doubted:", ""),
}


class Telling(NamedTuple):
    """`notices` are the ids of those that the `lines` tell of."""

    lines: list[str]
    notices: set[int]


def take_news(store: Store, listener: str, since: float, prefix: str = "") -> list[str]:
    """The lines that it has yet to hear, which then count as told. `prefix` goes before paths.

    `since` is when it last heard from any store, for one that was not there when it began.
    """
    history = store.history
    # The person may have edited one of these through another project's store.
    if followed := history.instruction_files.maybe_changed():
        store.catch_up(followed)
    with history.database.transaction():
        notices = history.news.after(history.news.heard(listener, since))
        telling = _tell(history, outcomes(history, notices), prefix)
        history.news.mark_told(telling.notices)
        history.news.listen(listener)
    return telling.lines


def outside_edits(history: History, changes: Iterable[Change]) -> str:
    """For changes to instruction files, oldest first. Who made them is not known, so not said."""
    by_file: dict[str, list[Change]] = {}
    for change in changes:
        by_file.setdefault(change.path, []).append(change)
    lines = []
    for path, made in list(by_file.items())[:_MOST_QUOTES]:
        if quotes := _difference(history, Outcome("edited", path, frozenset(), path, (*made,))):
            lines += [f"memtend: {_name(path, '')} was changed outside this session.", *quotes]
    return "\n".join(lines)


def breach_warnings(store: Store, prefix: str = "") -> list[str]:
    """For a new session: the client loads the files as they are, whatever is locked."""
    lines = []
    for breach in breaches(store)[:_MOST_QUOTES]:
        lines.append(
            f"memtend: the user locked {_name(breach.lock.path, prefix)}, and {breach.what} "
            f"without their consent. Only what they locked holds. {HOW_TO_PROPOSE}"
        )
        lines += _quoted("Locked", _gist(store.history, breach.lock.blob))
    return lines


def breach_remark(store: Store, paths: Collection[str]) -> str:
    """For the agent that has just written these files, if that has broken a lock."""
    for breach in breaches(store):
        if breach.path in paths:
            is_line = breach.path != breach.lock.path
            line = one_line(mask(for_agent(breach.lock.line)))
            how = "Put that back as it was"
            if is_line and line:
                how = f'Put the line back as it was: "{shortened(line, 2 * _LONGEST_QUOTE)}"'
            return (
                f"memtend: the user locked {_name(breach.lock.path, '')}, and {breach.what}. "
                f"{how}. {HOW_TO_PROPOSE}"
            )
    return ""


def _tell(history: History, found: list[Outcome], prefix: str) -> Telling:
    lines: list[str] = []
    notices: set[int] = set()
    rest: dict[Verb, list[str]] = {}
    for outcome in sorted(found, key=lambda outcome: list(_WORDING).index(outcome.verb)):
        if moved := _moved(history, outcome):
            notices |= outcome.notices
            names = [_name(path, prefix) for path in (_subject(outcome), *moved.values())]
            what = f"lines of {names[0]}" if outcome.verb == "edited" else names[0]
            lines.append(f"- Moved {what} to {', '.join(names[1:])}. The rule still holds.")
            others = tuple(change for change in outcome.changes if change not in moved)
            if outcome.verb != "edited" or not others:
                continue
            outcome = outcome._replace(changes=others)
        if sum(map(len, lines)) > _ROOM:
            rest.setdefault(outcome.verb, []).append(_name(_subject(outcome), prefix))
        elif told := list(_lines_of(history, outcome, prefix)):
            lines += told
        else:
            continue
        notices |= outcome.notices
    for verb, names in rest.items():
        named = names[: _MOST_NAMED // len(rest)]
        more = f" and {counted(len(names) - len(named), 'more file')}" * (named != names)
        lines.append(f"- {_WORDING[verb][0]} {', '.join(named)}{more}.")
    if rest:
        lines.append("Read an entry again before you rely on it.")
    return Telling(lines, notices)


def _moved(history: History, outcome: Outcome) -> dict[Change, str]:
    """The changes that only took a rule to or from an instruction file, each with where it is."""
    changes = outcome.changes if outcome.verb == "edited" else outcome.changes[-1:]
    return {
        change: other.path
        for change in changes
        if change.action in _MOVING
        for other in history.of_operation(change.operation)
        if is_instruction_file(other.path) != is_instruction_file(change.path)
        and not other.incidental
        and _took_over(history, change, other)
    }


def _took_over(history: History, source: Change, other: Change) -> bool:
    def in_sight(path: str, blob: int | None) -> set[str]:
        said = [] if is_archived(path) else _statements(history, blob) or []
        return {line.removeprefix("description: ").replace("`", "") for line in said}

    def sides(change: Change) -> tuple[set[str], set[str]]:
        before = in_sight(change.moved_from or change.path, change.before)
        return before, in_sight(change.path, change.after)

    (had, has), (lacked, got) = sides(source), sides(other)
    come = (got - lacked) & in_sight(other.path, history.heads.get(other.path).blob)
    # The person may have reworded it, which only the action tells.
    is_named = source.action in ("promote", "demote")
    return bool(had - has and come) if is_named else bool((had - has) & come)


def _lines_of(history: History, outcome: Outcome, prefix: str) -> Iterator[str]:
    """None for an edit that changed nothing that is said, such as spacing."""
    verb, path = outcome.verb, outcome.path
    quotes: list[str] = []
    if verb == "edited":
        quotes = _difference(history, outcome)
        if not quotes and outcome.origin == path:
            return
        verb = verb if quotes else "renamed"
    elif verb in ("pruned", "archived"):
        gist = _gist(history, outcome.changes[0].before)
        # What is archived was not wrong, so it is enough to say which entry is meant.
        quotes = _quoted("It said", gist if verb == "pruned" else gist[:1])
    elif verb in ("added", "doubted"):
        blob = outcome.changes[-1].after if outcome.changes else history.heads.get(path).blob
        quotes = _quoted("It says", _gist(history, blob))
    action, advice = _WORDING[verb]
    if verb == "archived" and (heir := _successor(history, outcome.changes[-1])):
        advice = f"{_name(heir, prefix)} takes its place."
    subject = _name(_subject(outcome), prefix)
    if verb in ("edited", "renamed") and outcome.origin != path:
        subject += f", which is now {_name(path, prefix)}"
    yield f"- {action} {subject}. {advice}".rstrip()
    yield from quotes


def _successor(history: History, archiving: Change) -> str:
    named = read_header(history.text(archiving.after)).get("superseded_by")
    folder = posixpath.dirname(archiving.moved_from)
    return named and posixpath.normpath(posixpath.join(folder, named))


def _subject(outcome: Outcome) -> str:
    """The path by which the agent knows it."""
    return outcome.path if outcome.verb == "added" else outcome.origin or outcome.path


def _name(path: str, prefix: str) -> str:
    name = path if os.path.isabs(path) else prefix + path
    return one_line(mask(name if len(name) <= _LONGEST_NAME else f"…{name[-_LONGEST_NAME:]}"))


def _difference(history: History, outcome: Outcome) -> list[str]:
    """Only the person's own changes count, and only as far as they still stand."""
    net: Counter[str] = Counter()
    after, new = None, None
    # What a split takes out of an entry still holds, and is told with the new ones.
    for before, after in _stretches(each for each in outcome.changes if each.action != "split"):
        old, new = _statements(history, before), _statements(history, after)
        if old is None or new is None:
            return ["  It is too long to quote. Read it again."]
        net.subtract(old)
        net.update(new)
    head = history.heads.get(outcome.path).blob
    now = set((new if head in (after, None) else _statements(history, head)) or ())
    if kind_of(outcome.path) == "handoff":
        net = Counter({line: count for line, count in net.items() if not line.startswith("## ")})
    gone = [line for line, count in net.items() if count < 0 and line not in now]
    come = [line for line, count in net.items() if count > 0 and line in now]
    for place, pair in enumerate(zip(gone[:_MOST_QUOTES], come, strict=False)):
        gone[place], come[place] = _where_they_part(*pair)
    return _quoted("No longer", gone) + _quoted("Now", come)


def _stretches(changes: Iterable[Change]) -> list[tuple[int | None, int | None]]:
    """The texts before and after each run of changes that nobody else came between."""
    found: list[tuple[int | None, int | None]] = []
    for change in changes:
        goes_on = bool(found) and found[-1][1] == change.before
        found.append((found.pop()[0] if goes_on else change.before, change.after))
    return found


def _where_they_part(old: str, new: str) -> tuple[str, str]:
    shared = sum(takewhile(bool, map(str.__eq__, old, new)))
    if shared < _LONGEST_QUOTE - _LEAD:
        return old, new
    start = old.rfind(" ", shared - 2 * _LEAD, shared - _LEAD) + 1 or shared - _LEAD
    return f"…{old[start:]}", f"…{new[start:]}"


def _statements(history: History, blob: int | None) -> list[str] | None:
    """Its sentences, then its fields, masked. None if it is too long."""
    if len(text := history.text(blob)) > _LARGEST_QUOTED:
        return None
    header = _masked(text)
    keys = dict.fromkeys((*header.fields, *header.metadata))
    said = (key for key in keys if key not in ("name", METADATA, *STAMPS) and header.get(key))
    sentences = (each for each in split_sentences(header.body) if each.strip("`-_*= "))
    return [*sentences, *(f"{key}: {one_line(header.get(key))}" for key in said)]


def _gist(history: History, blob: int | None) -> list[str]:
    """Its description and how it begins."""
    if len(text := history.text(blob)) > _LARGEST_QUOTED:
        return []
    header = _masked(text)
    body = " ".join(each for each in split_sentences(header.body) if not each.startswith("#"))
    description = one_line(header.get("description"))
    is_repeated = description.rstrip(".") in body[:_LONGEST_QUOTE]
    return list(filter(None, ("" if is_repeated else description, body)))


def _masked(text: str) -> Header:
    """Masked whole, since a private key spans lines."""
    return read_header(mask(for_agent(with_line_feeds(text))))


def _quoted(label: str, lines: list[str]) -> list[str]:
    quotes = [f'"{shortened(line, _LONGEST_QUOTE)}"' for line in lines[:_MOST_QUOTES]]
    if more := len(lines) - len(quotes):
        quotes.append(f"and {more:,} more")
    return [f"  {label}: {' '.join(quotes)}"] if quotes else []
