"""Rules that wait for files which the project does not have."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from memtend.folder.header import read_header
from memtend.store.draft import Draft
from memtend.sweep.findings import Finding, Fix, Rule, line_at, quote
from memtend.sweep.project import Checkout
from memtend.sweep.survey import Survey
from memtend.text.globs import rule_glob, spellings

UNMATCHED = Rule(
    "unmatched-glob",
    "warning",
    "A rule matches no file",
    "No file of the project matches a rule's `paths`, so it never loads. A hint if some do.",
)
RULES = (UNMATCHED,)


def check(survey: Survey) -> Iterator[Finding]:
    if not (judged := {file.path for file in survey.instruction_files}):
        return
    for rule in (it for client in survey.clients for it in survey.loaded[client].files):
        path = rule.real.as_posix()
        if not (rule.globs and rule.under and path in judged):
            continue
        # The user's own rules are for other projects too.
        checkout = survey.checkout_around(rule.under) if rule.scope != "user" else None
        dead = [
            glob
            for glob in rule.globs
            if glob.startswith("./") or (checkout and _is_dead(glob, rule.under, checkout))
        ]
        if dead:
            yield _finding(path, survey.text(path), dead, is_whole=len(dead) == len(rule.globs))


def _finding(path: str, text: str, dead: list[str], *, is_whole: bool) -> Finding:
    named = quote(", ".join(dead))
    is_dotted = any(glob.startswith("./") for glob in dead)
    cause = (
        "A glob that starts with ./ matches nothing" if is_dotted else f"No file matches {named}"
    )
    lines = dict.fromkeys(quote(line_at(text, text.find(glob))) for glob in dead if glob in text)
    return UNMATCHED.finding(
        path,
        f"{cause}{', so the rule never loads' * is_whole}.",
        tuple(lines),
        Fix("Take out the dot", partial(_undot, path=path)) if is_dotted else None,
        severity=None if is_whole or is_dotted else "hint",
        route="card" if is_whole or is_dotted else "none",
        key=named,
    )


def _is_dead(glob: str, base: Path, checkout: Checkout) -> bool:
    """Not if it may be about what git does not list: ignored files, or those of a submodule."""
    if glob.startswith("!") or not checkout.has_code:
        return False
    top = "".join(f"{name}/" for name in base.relative_to(checkout.root).parts)
    matches = rule_glob(glob.lower()).matches
    if any(matches(it[len(top) :].lower()) for it in checkout.files if it.startswith(top)):
        return False
    # A star may stand for nothing, as in `.env*`.
    forms = {form for each in spellings(glob) for form in (each, re.sub(r"(?<=\w)\*", "", each))}
    samples = {top + re.sub(r"\*+|\?", "x", form).strip("/") for form in forms}
    folders = {
        folder for sample in samples for folder in (Path(sample), *Path(sample).parents[:-1])
    }
    if any(os.path.lexists(checkout.root / folder / ".git") for folder in folders):
        return False
    return not samples & checkout.ignored(samples)


def _undot(draft: Draft, path: str) -> None:
    text = draft.text(path)
    body = read_header(text).body
    # A leading slash says what the dot meant: from the top, and not at any depth.
    undotted = partial(re.sub, r"""(?<=[\s"',\[])\./""", "/")
    field = r"(?m)^paths *:.*(?:\n[ \t-]+\S.*)*"
    top = re.sub(field, lambda paths: undotted(paths[0]), text.removesuffix(body))
    draft.write(path, top + body)
    draft.describe("mend the scope of", [path])
