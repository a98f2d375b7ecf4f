"""Globs for paths, as the clients read them: `*`, `?`, `[ab]`, `{a,b}` and `**`."""

import re
from collections.abc import Callable, Iterator
from fnmatch import translate
from itertools import islice

MOST_SPELLINGS = 1_000

# What matches one name of a path. None stands for `**`.
_Step = Callable[[str], object] | None


class Glob:
    """Matches whole paths with forward slashes. A leading dot is a character like any other."""

    def __init__(self, *patterns: str) -> None:
        spelt = (each for pattern in patterns for each in spellings(pattern))
        self._spellings = [(_longest_literal(each), _steps(each)) for each in spelt]

    def matches(self, path: str) -> bool:
        return any(
            literal in path and _follows(steps, path.split("/"))
            for literal, steps in self._spellings
        )


def rule_glob(pattern: str) -> Glob:
    """As in `.gitignore`: a bare name matches at any depth, and a folder with all that is in it."""
    names = (each.removesuffix("/**").rstrip("/") for each in spellings(pattern))
    return Glob(*(f"{it.lstrip('/')}/**" if "/" in it else f"**/{it}/**" for it in names))


def spellings(pattern: str) -> list[str]:
    """The pattern with each choice among its braces made."""
    return list(islice(_expanded(pattern), MOST_SPELLINGS))


def _expanded(pattern: str) -> Iterator[str]:
    waiting = [pattern]
    while waiting:
        each = waiting.pop()
        if braces := re.search(r"\{([^{},]*,[^{}]*)\}", each):
            before, after = each[: braces.start()], each[braces.end() :]
            waiting += (before + choice + after for choice in reversed(braces[1].split(",")))
        else:
            yield each


def _longest_literal(pattern: str) -> str:
    return max(re.split(r"[*?/]", pattern.partition("[")[0]), key=len)


def _steps(pattern: str) -> list[_Step]:
    # Unlike fnmatch, the clients take a backslash to make the next character an ordinary one.
    names = re.sub(r"\\(.)", r"[\1]", pattern).split("/")
    return [None if name == "**" else re.compile(translate(name)).match for name in names]


def _follows(steps: list[_Step], names: list[str]) -> bool:
    """Keeps every place in `names` that the steps so far can reach, so it never backtracks."""
    places = {0}
    for step in steps:
        if step is None:
            places = set(range(min(places), len(names) + 1))
        elif not (places := {at + 1 for at in places if at < len(names) and step(names[at])}):
            return False
    return len(names) in places
