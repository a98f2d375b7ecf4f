"""What a check reports, and how it can be put right."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from memtend.store.draft import Draft

# error: memory is lost, unreadable, not loading or leaking a secret.
# warning: it very likely misleads, or names something missing. hint: the rest.
Severity = Literal["error", "warning", "hint"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "hint")


@dataclass(frozen=True)
class Rule:
    """`name` is public and never changes. `severity` is the usual one of its findings."""

    name: str
    severity: Severity
    title: str
    about: str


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
