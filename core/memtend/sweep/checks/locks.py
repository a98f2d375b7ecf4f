"""Locked entries that someone other than the person has changed."""

from collections.abc import Iterator
from functools import partial

from memtend.store.locks import Breach, breaches, put_back
from memtend.sweep.findings import Finding, Fix, Rule, quote_lines
from memtend.sweep.survey import Survey
from memtend.text.diff import diff_lines
from memtend.text.secrets import mask

BROKEN_LOCK = Rule(
    "broken-lock",
    "error",
    "A locked entry was changed",
    "A locked entry, or its index line, is not as you locked it. Lock it again to accept that.",
)
RULES = (BROKEN_LOCK,)
AFTER_WRITE = True


def check(survey: Survey) -> Iterator[Finding]:
    for breach in breaches(survey.store):
        path = breach.lock.path
        if survey.judges(path) or survey.judges(breach.path):
            yield BROKEN_LOCK.finding(
                path,
                f"It is locked, but {breach.what}.",
                _evidence(survey, breach),
                Fix("Put it back as it was locked", partial(put_back, paths=[path])),
                other=breach.path if breach.path != path else "",
                key=breach.what + breach.line,
                weight=1,
            )


def _evidence(survey: Survey, breach: Breach) -> tuple[str, ...]:
    history = survey.store.history
    texts = breach.lock.line, breach.line
    if breach.path == breach.lock.path:
        texts = history.text(breach.lock.blob), history.current_text(breach.path) or ""
    lines = diff_lines(mask(texts[0]), mask(texts[1]))
    return quote_lines(f"{sign} {text}" for sign, text in lines if text.strip())
