"""What a check reports, its evidence, and the fixes that several checks offer."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Literal

from memtend.base.characters import one_line, shortened
from memtend.base.settings import Setting
from memtend.folder.layout import kind_of
from memtend.store.archive import archive
from memtend.store.draft import Draft
from memtend.store.restore import restore
from memtend.text.secrets import mask

# error: memory is lost, unreadable, not loading or leaking a secret.
# warning: it very likely misleads, or names something missing. hint: the rest.
Severity = Literal["error", "warning", "hint"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "hint")

# archive, prune: an entry leaves the agent's sight. merge: its text goes on in another file.
# index: only the listing changes. edit: text is corrected, added or brought back.
Action = Literal["archive", "prune", "merge", "edit", "index"]

# Where a finding goes besides the list of `check`: on a card of the sweep, to the queue for
# verification if it is a doubt without proof, or nowhere if it is only advice on form.
Route = Literal["card", "verify", "none"]

_LENGTH = 160
# Where a whole quotation is not found, as when a secret in it is masked, so many words will do.
_TELLING_WORDS = 4
_MOST_LINES = 40


@dataclass(frozen=True)
class Fix:
    """A `safe` fix loses no text and needs no judgement, so `check --fix` applies it unasked."""

    label: str
    plan: Callable[[Draft], object]
    safe: bool = False
    action: Action = "edit"


@dataclass(frozen=True)
class Finding:
    """One thing for the person to decide. Its texts hold no unmasked secret.

    `message` is one sentence. `evidence` is the lines that show it. `other` is the second entry
    of a pair. `key` tells apart the findings of one rule on one path, and changes when the
    evidence does, but not as time passes: a finding that was kept stays quiet until its key or
    its entry changes. `weight` orders findings of one severity, highest first, from 0 to 1.
    """

    rule: str
    severity: Severity
    path: str
    message: str
    evidence: tuple[str, ...] = ()
    fix: Fix | None = None
    other: str = ""
    key: str = ""
    weight: float = 0.5
    route: Route = "card"

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path, self.other) if self.other else (self.path,)

    @property
    def action(self) -> Action | None:
        """What the default fix does. None if there is no fix."""
        return self.fix.action if self.fix else None

    def lines_in(self, path: str, text: str) -> list[int]:
        """The numbers, from 1, of the lines that are wrong in `text`, which `path` has now.

        They are those that the evidence quotes, so they stay right as the file is edited.
        Empty if the finding is about the file as a whole.
        """
        lines = [_words(line) for line in text.split("\n")]
        starts, whole = [0, *accumulate(map(len, lines))], "".join(lines) + " "
        others = tuple(f"{each}: " for each in self.paths if each != path)
        numbers: set[int] = set()
        for quoted in (each for each in self.evidence if not each.startswith(others)):
            words = _words(re.sub(r"\w*…$", "", quoted.removeprefix(f"{path}: "))).split()
            pieces = (words, words[:_TELLING_WORDS], words[-_TELLING_WORDS:])
            phrases = (f" {' '.join(piece)} " for piece in pieces if piece)
            sought = next((phrase for phrase in phrases if phrase in whole), "")
            for found in re.finditer(f"(?={re.escape(sought)})", whole) if sought else ():
                first = bisect_right(starts, found.start())
                last = bisect_right(starts, found.start() + len(sought) - 2)
                numbers.update(range(first, last + 1))
        return sorted(numbers)

    @property
    def entry_paths(self) -> list[str]:
        """`paths` without indexes, which change too often for their text to identify a finding."""
        return [path for path in self.paths if kind_of(path) != "index"]


@dataclass(frozen=True)
class Rule:
    """One kind of finding. `name` is public and never changes.

    `severity` is the usual one of its findings. `thresholds` has the default of each number that
    the user may set under `[check.<name>]` in the config. A rule that `only_asks` has no proof of
    a fault: its findings have no fix and no card, and put the entry in line for verification.
    One that `disputes` says that a claim is untrue, so that settling it counts as a correction.
    """

    name: str
    severity: Severity
    title: str
    about: str
    thresholds: Mapping[str, float] = field(default_factory=dict)
    only_asks: bool = False
    disputes: bool = False

    def finding(
        self,
        path: str,
        message: str,
        evidence: tuple[str, ...] = (),
        fix: Fix | None = None,
        *,
        severity: Severity | None = None,
        other: str = "",
        key: str = "",
        weight: float = 0.5,
        route: Route = "card",
    ) -> Finding:
        severity = severity or self.severity
        route = "verify" if self.only_asks else route
        return Finding(self.name, severity, path, message, evidence, fix, other, key, weight, route)

    def threshold(self, name: str) -> float:
        """The configured value, or else the default."""
        return float(self.settings[name].read_or_default())

    @property
    def settings(self) -> dict[str, Setting[Any]]:
        """What `[check.<name>]` may hold. An empty `severity` leaves each finding its own."""
        key = f"check.{self.name}."
        severity = f"one of {', '.join(SEVERITIES)}", SEVERITIES.__contains__
        return {
            "enabled": Setting(key + "enabled", True),
            "severity": Setting(key + "severity", "", form=severity),
            **{name: Setting(key + name, value) for name, value in self.thresholds.items()},
        }


def by_importance(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda f: (SEVERITIES.index(f.severity), -f.weight, f.rule, f.path))


def quote(text: str) -> str:
    """Masked before it is cut, since half a secret would go unrecognised."""
    return shortened(one_line(mask(text)), _LENGTH)


def quote_lines(lines: Iterable[str]) -> tuple[str, ...]:
    """Masked as one text, since a private key spans lines."""
    masked = mask("\n".join(map(one_line, lines))).split("\n")
    return tuple(shortened(line, _LENGTH) for line in masked if line)[:_MOST_LINES]


def line_at(text: str, position: int) -> str:
    end = text.find("\n", position)
    return text[text.rfind("\n", 0, position) + 1 : end if end >= 0 else None]


def archive_fix(path: str, label: str = "Archive it") -> Fix:
    def plan(draft: Draft) -> None:
        if draft.is_taken(path):
            archive(draft, [path])

    return Fix(label, plan, action="archive")


def restore_fix(paths: Sequence[str], label: str) -> Fix:
    def plan(draft: Draft) -> None:
        if missing := [path for path in paths if not draft.is_taken(path)]:
            restore(draft, missing)

    return Fix(label, plan)


def _words(text: str) -> str:
    """Each word after a space, so that marks and line breaks make no difference."""
    return "".join(f" {word}" for word in re.findall(r"[^\W_]+", text))
