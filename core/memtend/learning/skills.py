"""Exporting an entry, usually a procedure, as an agent skill."""

import os
import re
import unicodedata
from pathlib import Path

import yaml

from memtend.base.characters import encode, one_line, shortened
from memtend.base.errors import MemtendError
from memtend.base.files import replace_file
from memtend.learning.procedures import EVIDENCE_HEADING
from memtend.store.store import Store
from memtend.text.secrets import mask

# The limits of the Agent Skills format.
_LONGEST_NAME = 64
_LONGEST_DESCRIPTION = 1024


def export_skill(store: Store, reference: str, destination: Path | None = None) -> Path:
    """Write an entry as `<name>/SKILL.md` in `destination`, or the project's `.claude/skills`."""
    entry = store.entry(reference)
    if entry.kind != "entry":
        raise MemtendError(f"{entry.path} is not an entry: cannot export it.")
    # Skills get committed, and the evidence quotes conversations.
    body = store.catalog.body(entry.path).replace("\r\n", "\n")
    body = body.partition(f"\n{EVIDENCE_HEADING}\n")[0]
    name = _skill_name(entry.name)
    about = one_line(mask(entry.description or entry.name)).rstrip(".")
    # Some clients refuse a description with anything like an XML tag.
    description = re.sub("[<>]", "", f"{about}. Use when this comes up in the work at hand.")
    fields = {"name": name, "description": shortened(description, _LONGEST_DESCRIPTION)}
    header = yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=float("inf"))
    file = (destination or store.project / ".claude/skills") / name / "SKILL.md"
    if os.path.lexists(file):
        raise MemtendError(f"{file} exists already. Remove it, or choose another folder.")
    replace_file(file, encode(f"---\n{header}---\n\n{mask(body).strip()}\n"))
    return file


def _skill_name(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    # Claude reserves its own and its maker's name.
    words = re.findall("[a-z0-9]+", re.sub("claude|anthropic", "", plain))
    return "-".join(words)[:_LONGEST_NAME].rstrip("-") or "procedure"
