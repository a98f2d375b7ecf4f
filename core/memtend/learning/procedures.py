"""Turning a pattern into an entry that states a standard procedure."""

from datetime import date

from memtend.base.characters import counted
from memtend.base.errors import MemtendError
from memtend.history.records import Operation
from memtend.learning.observations import Pattern, sessions_in
from memtend.learning.recommendations import recommendation
from memtend.learning.report import opener
from memtend.learning.topics import Topics
from memtend.sessions.catching.entry_text import description_for, name_for
from memtend.sessions.catching.inbox import Inbox
from memtend.store.draft import Draft
from memtend.store.edits import add
from memtend.store.store import Store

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


def make_procedure(store: Store, id: int) -> Operation:
    """Write a recommended pattern as an entry, the operation's first path. Undo reopens it."""
    topics = Topics(store.history.database)

    def plan(draft: Draft) -> None:
        advice = recommendation(store, id)
        if not advice.is_pattern:
            raise MemtendError(f"{id} is a gap, and only a pattern can become a procedure.")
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
