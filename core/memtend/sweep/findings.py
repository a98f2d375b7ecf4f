"""What a check reports, its evidence, and the fixes that several checks offer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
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

_LENGTH = 160
_MOST_LINES = 40


@dataclass(frozen=True)
class Fix:
    """A `safe` fix loses no text and needs no judgement, so `check --fix` applies it unasked."""

    label: str
    plan: Callable[[Draft], object]
    safe: bool = False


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

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path, self.other) if self.other else (self.path,)

    @property
    def entry_paths(self) -> list[str]:
        """`paths` without indexes, which change too often for their text to identify a finding."""
        return [path for path in self.paths if kind_of(path) != "index"]


@dataclass(frozen=True)
class Rule:
    """One kind of finding. `name` is public and never changes.

    `severity` is the usual one of its findings. `thresholds` has the default of each number that
    the user may set under `[check.<name>]` in the config. A rule that `only_asks` has no evidence
    of a fault: its findings have no fix, and the default is to keep the entry.
    """

    name: str
    severity: Severity
    title: str
    about: str
    thresholds: Mapping[str, float] = field(default_factory=dict)
    only_asks: bool = False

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
    ) -> Finding:
        severity = severity or self.severity
        return Finding(self.name, severity, path, message, evidence, fix, other, key, weight)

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

    return Fix(label, plan)


def restore_fix(paths: Sequence[str], label: str) -> Fix:
    def plan(draft: Draft) -> None:
        if missing := [path for path in paths if not draft.is_taken(path)]:
            restore(draft, missing)

    return Fix(label, plan)
