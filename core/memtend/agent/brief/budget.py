"""Fitting text into a given room. Every length is in UTF-16 units, as the clients count."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from memtend.base.characters import for_agent, utf16_length
from memtend.text.markdown import contained

# More items than this cannot fit under any client's cap, so the rest need not be prepared.
MAX_ITEMS = 300
_SHORTEST_EXCERPT = 60


class Item(NamedTuple):
    """`text` is empty for one that can only be named. `gist` stands in when it does not fit."""

    path: str
    text: str = ""
    gist: str = ""


class Fit(NamedTuple):
    """By path: what `text` holds `whole`, holds `partly` and says so, and has `left` out.

    `pieces` are the passages of `text` that can each stand alone.
    """

    text: str = ""
    whole: Sequence[str] = ()
    partly: Sequence[str] = ()
    left: Sequence[str] = ()
    pieces: Sequence[str] = ()


class Part(NamedTuple):
    """`fit` keeps within the room it is given. When room is short, it is shared by `weight`."""

    tier: int
    title: str
    weight: int
    fit: Callable[[int], Fit]


def fair_shares(wants: Sequence[int], weights: Sequence[int], room: int) -> list[int]:
    """Divide the room by weight. None gets more than it wants, and the rest goes to the others."""
    shares = [0] * len(wants)
    room, weight = max(room, 0), sum(weights)
    for place in sorted(range(len(wants)), key=lambda place: wants[place] / weights[place]):
        shares[place] = min(wants[place], room * weights[place] // weight)
        room -= shares[place]
        weight -= weights[place]
    return shares


def whole_items(items: Sequence[Item], room: int, separator: str = "\n") -> Fit:
    """Each item that fits, then the gists of the others. None is cut: half a rule misleads."""
    room += len(separator)
    shown: dict[str, str] = {}
    whole, partly = list[str](), list[str]()
    for paths, form in ((whole, "text"), (partly, "gist")):
        for item in items:
            text = "" if item.path in shown else getattr(item, form)
            if text and (cost := utf16_length(text := _quoted(text)) + len(separator)) <= room:
                room -= cost
                shown[item.path] = text
                paths.append(item.path)
    left = [item.path for item in items if item.path not in shown]
    return Fit(separator.join(shown.values()), whole, partly, left, list(shown.values()))


def excerpts(items: Sequence[Item], room: int, separator: str = "\n") -> Fit:
    """The start of each item, the first getting most. The last are dropped if room is too tight."""
    texts = [_quoted(item.text) for item in items]
    for count in range(len(items), 0, -1):
        wants = [utf16_length(text) for text in texts[:count]]
        weights = [2] + [1] * (count - 1)
        shares = fair_shares(wants, weights, room - len(separator) * (count - 1))
        shown = list(map(_excerpt, texts, (item.path for item in items), shares))
        if all(shown):
            partly = [items[n].path for n in range(count) if shown[n] != texts[n]]
            left = [item.path for item in items[count:]]
            return Fit(separator.join(shown), partly=partly, left=left, pieces=shown)
    return Fit(left=[item.path for item in items])


def names(paths: Sequence[str], room: int) -> str:
    """As many paths as fit, and a count of the rest, even if there is no room for the count."""
    named: list[str] = []
    free = room - len(f" and {len(paths):,} more")
    for path in paths[:MAX_ITEMS]:
        free -= utf16_length(path) + 2 * bool(named)
        if free < 0:
            break
        named.append(path)
    if len(paths) <= len(named) + 1 and utf16_length(every := ", ".join(paths)) <= room:
        return every
    rest = f"{len(paths) - len(named):,} more"
    return f"{', '.join(named)} and {rest}" if named else rest


def start_of(text: str, room: int) -> str:
    units = text[: max(room, 0)].encode("utf-16-le")
    return units[: 2 * max(room, 0)].decode("utf-16-le", "ignore")


# Each item is tried in several rooms.
@lru_cache(maxsize=4 * MAX_ITEMS)
def _quoted(text: str) -> str:
    return contained(for_agent(text))


def _excerpt(text: str, path: str, room: int) -> str:
    if utf16_length(text) <= room:
        return text
    pointer = for_agent(f"… [the rest is in {path}]")
    room -= utf16_length(pointer)
    return start_of(text, room) + pointer if room >= _SHORTEST_EXCERPT else ""
