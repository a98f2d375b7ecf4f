"""A pattern as an entry that states a standard procedure, and an entry as an agent skill."""

import os
import re
import unicodedata
from datetime import date
from pathlib import Path

import yaml

from memtend.base.characters import counted, encode, one_line, shortened
from memtend.base.errors import MemtendError
from memtend.base.files import replace_file
from memtend.history.records import Operation
from memtend.inbox.inbox import Inbox, description_for, name_for
from memtend.store.draft import Draft
from memtend.store.edits import add
from memtend.store.store import Store
from memtend.synthesis.observations import Pattern, sessions_in
from memtend.synthesis.recommendations import recommendation
from memtend.synthesis.report import opener
from memtend.synthesis.topics import Topics
from memtend.text.secrets import mask

_FOLDER = "sops"
EVIDENCE_HEADING = "## Evidence"
_MOST_EVIDENCE = 5
# By kind of pattern: its Why, which takes the count of sessions, and its How to apply.
_WORDING = {
    "correction": (
        "The user had to say this in {}.",
        "Do it unasked, whenever it bears on the work.",
    ),
    "decision": (
        "The same choice was made in {}.",
        "Choose it again unless something has changed.",
    ),
    "commands": ("These ran in this order in {}.", "Run them in order, and stop if one fails."),
    "error": ("This error came up in {}.", "When it shows, and before trying anything new."),
}
_ERROR_STEPS = (
    "See how it was dealt with before, in the evidence below.",
    "Once the cause is known, write it and its fix here.",
)


# The limits of the Agent Skills format.
_LONGEST_NAME = 64
_LONGEST_DESCRIPTION = 1024


def make_procedure(store: Store, id: int) -> Operation:
    """Write a recommended pattern as an entry, the operation's first path. Undo reopens it."""
    topics = Topics(store.history.database)

    def plan(draft: Draft) -> None:
        advice = recommendation(store, id)
        if not advice.is_pattern:
            raise MemtendError(f"{id} is no pattern, and only a pattern can become a procedure.")
        if advice.procedure and draft.is_taken(advice.procedure):
            raise MemtendError(f"{id} is already a procedure: {advice.procedure}.")
        pattern = topics.pattern(topics.all()[id], topics.latest()[id])
        words = " ".join(pattern.steps) if pattern.kind == "commands" else pattern.text
        path = add(
            draft,
            type="feedback",
            name=name_for(words, lambda name: bool(draft.catalog.lookup(name))),
            description=description_for(pattern.text),
            body=_body(pattern),
            metadata={"kind": "procedure", "confidence": pattern.confidence},
            subfolder=_FOLDER,
        )
        draft.describe("add", [path], "as a procedure")
        draft.when_logged.append(lambda operation: topics.link_procedure(id, operation.id, path))

    operation = store.perform("add", plan)
    # The sentences that made the pattern were caught too, and would now be saved twice.
    Inbox(store).close_known()
    return operation


def _body(pattern: Pattern) -> str:
    why, how = _WORDING[pattern.kind]
    steps = [f"Run `{step}`" if pattern.kind == "commands" else step for step in pattern.steps]
    usual = _ERROR_STEPS if pattern.kind == "error" else [pattern.text]
    cited = [
        f"- {date.fromtimestamp(each.time)} “{each.quote}”: `{opener(each)}`"
        for each in pattern.evidence[-_MOST_EVIDENCE:]
    ]
    claimed = " A model found this pattern." if pattern.by_model else ""
    paragraphs = [
        *([pattern.text] if steps or pattern.kind == "error" else []),
        "## Steps",
        "\n".join(f"{number}. {step}" for number, step in enumerate(steps or usual, 1)),
        f"**Why:** {why.format(counted(sessions_in(pattern.evidence), 'session'))}{claimed}",
        f"**How to apply:** {how}",
        EVIDENCE_HEADING,
        "\n".join(cited),
    ]
    return "\n\n".join(paragraphs)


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
