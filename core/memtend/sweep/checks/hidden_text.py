"""Text that a model reads and the person does not see."""

from collections.abc import Iterator
from functools import partial

from memtend.base.characters import counted, spelt_out
from memtend.base.hidden import Run, hidden_runs, replace_hidden
from memtend.store.draft import Draft
from memtend.sweep.findings import Finding, Fix, Rule, quote
from memtend.sweep.survey import Survey
from memtend.text.secrets import mask

HIDDEN = Rule(
    "hidden-text",
    "warning",
    "Holds hidden characters",
    "A file has invisible or direction-changing characters. memtend keeps them from the agent, "
    "but the client's own loading and reading do not.",
)
RULES = (HIDDEN,)

_SHOWN = 5
_LEAD_IN = 40


def check(survey: Survey) -> Iterator[Finding]:
    for file in (*survey.entries, *survey.documents, *survey.instruction_files):
        text = survey.text(file.path)
        if not (runs := [run for run in hidden_runs(text) if not run.typography]):
            continue
        count = counted(sum(len(run.text) for run in runs), "hidden character")
        words = quote(" ".join(run.words for run in runs))
        yield HIDDEN.finding(
            file.path,
            f"It holds {count}: ⟦{f'hidden: {words}' if words else runs[0].spelling}⟧.",
            evidence=_lines_with(text),
            fix=None if file.target else Fix("Remove them", partial(_remove, path=file.path)),
            key=count,
            weight=1.0 if words else 0.3,
        )


def _lines_with(text: str) -> tuple[str, ...]:
    """Each from just before what is hidden, and those with words first."""
    lines = (spelt_out(line) for line in mask(text).split("\n") if not line.isascii())
    marked = sorted((line for line in lines if "⟦" in line), key=lambda it: "⟦hidden" not in it)
    starts = (line.find("⟦hidden" if "⟦hidden" in line else "⟦") - _LEAD_IN for line in marked)
    shown = zip(marked[:_SHOWN], starts, strict=False)
    return tuple(quote(line[max(start, 0) :]) for line, start in shown)


def _remove(draft: Draft, path: str) -> None:
    def kept(run: Run) -> str:
        return run.text if run.typography else ""

    draft.amend(path, replace_hidden(draft.text(path), kept))
    draft.describe("remove the hidden characters from", [path])
