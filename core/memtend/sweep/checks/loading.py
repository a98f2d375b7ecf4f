"""Instruction files that do not load as their authors meant, in a client that the person has."""

import json
import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from memtend.base.characters import newline_of
from memtend.base.paths import abbreviate
from memtend.folder.header import read_header
from memtend.store.draft import Draft
from memtend.sweep.findings import Finding, Fix, Rule, line_at, quote
from memtend.sweep.survey import Survey

if TYPE_CHECKING:
    from memtend.machine.instruction_files import Problem

DEAD_IMPORT = Rule(
    "dead-import",
    "warning",
    "Imports a file that is not there",
    "An instruction file's `@path` leads nowhere. A hint if each person may have that file or not.",
)
CYCLE = Rule(
    "import-cycle", "hint", "Imports go in a circle", "Instruction files import each other."
)
UNREADABLE = Rule(
    "unreadable-instructions",
    "error",
    "Instructions cannot be read",
    "An instruction file or an import is over 4 MiB, UTF-16 or a broken link, or cannot be opened.",
)
NOT_LOADED = Rule(
    "not-loaded",
    "warning",
    "Instructions do not load",
    "A client that you have skips or cuts an instruction file. A hint if that may be on purpose.",
)
LOST_SCOPE = Rule(
    "lost-scope",
    "warning",
    "A rule has lost its scope",
    "Claude Code does not understand the rule's condition, and loads it in every session.",
)
RULES = (DEAD_IMPORT, CYCLE, UNREADABLE, NOT_LOADED, LOST_SCOPE)


def check(survey: Survey) -> Iterator[Finding]:
    if survey.only is not None and not survey.instruction_files:
        return
    found: dict[tuple[str, str, str], Finding] = {}
    for client in survey.clients:
        for problem in survey.loaded[client].problems:
            # A broken link has no other name.
            file = problem.file.resolve() if os.path.exists(problem.file) else problem.file
            path = file.as_posix()
            if survey.judges_instructions(file):
                finding = _finding(survey, problem, path)
                found.setdefault((finding.rule, path, finding.key), finding)
    yield from found.values()


def _finding(survey: Survey, problem: "Problem", path: str) -> Finding:
    text, written = survey.text(path), problem.written
    quoted = next((it for it in (f"@{written}", written) if written and it in text), "")
    evidence = (quote(line_at(text, text.find(quoted)) if quoted else abbreviate(problem.file)),)
    report = partial(
        Rule.finding,
        path=path,
        message=quote(problem.message),
        evidence=evidence,
        key=f"{problem.fault} {quote(written)}",
    )
    match problem.fault:
        case "unreadable" | "huge":
            return report(UNREADABLE)
        case "import-cycle":
            return report(CYCLE, route="none")
        case "missing-import" if _is_optional(survey, path, written):
            return report(DEAD_IMPORT, severity="hint", route="none")
        case "missing-import":
            return report(DEAD_IMPORT, fix=_import_fix(survey, path, written), weight=0.8)
        case "lost-scope":
            # A file that is linked in may be another tool's too, which needs the key as it is.
            can_fix = not problem.file.is_symlink() and _scoped(text) != text
            fix = Fix("Give it its scope", partial(_give_scope, path=path)) if can_fix else None
            return report(LOST_SCOPE, fix=fix)
        case "no-scope":
            return report(LOST_SCOPE, severity="hint", route="none")
        case "unapproved":
            return report(NOT_LOADED, severity="hint", route="none")
        case "switched-off":
            is_for_another = _another_client_loads(survey, path)
            fix = _switch_fix(survey, problem.file)
            return report(NOT_LOADED, fix=fix, severity="hint" if is_for_another else None)
        case "not-loaded" | "cut":
            return report(NOT_LOADED, weight=0.8)


def _target_in_project(survey: Survey, path: str, written: str) -> str:
    target = Path(os.path.normpath(Path(path).parent / written))
    root = survey.repository
    return target.relative_to(root).as_posix() if root and root in target.parents else ""


def _is_optional(survey: Survey, path: str, written: str) -> bool:
    """A team's file may import one that each member is free to have: at home, or ignored."""
    if written.startswith("~/"):
        return Path(path).is_relative_to(survey.start)
    target = _target_in_project(survey, path, written)
    return bool(target and survey.project and target in survey.project.checkout.ignored([target]))


def _import_fix(survey: Survey, path: str, written: str) -> Fix | None:
    """Follows a move that git shows."""
    target = _target_in_project(survey, path, written)
    checkout = survey.project.checkout if target and survey.project else None
    if not (checkout and (departure := checkout.departure(target)) and departure.target):
        return None
    moved = Path(os.path.relpath(checkout.root / departure.target, Path(path).parent)).as_posix()

    def plan(draft: Draft) -> None:
        old, new = (name.replace(" ", "\\ ") for name in (written, moved))
        pattern = rf"(?<![\w`])@{re.escape(old)}(?![\w/-]|\.\w)"
        draft.write(path, re.sub(pattern, lambda _: f"@{new}", draft.text(path)))
        draft.describe("update an import in", [path])

    return Fix(f"Import {moved}", plan)


def _another_client_loads(survey: Survey, path: str) -> bool:
    files = (file for client in survey.clients for file in survey.loaded[client].files)
    return any(file.real.as_posix() == path for file in files)


def _switch_fix(survey: Survey, agents: Path) -> Fix | None:
    """An import in the CLAUDE.md beside it."""
    own = agents.with_name("CLAUDE.md")
    path = own.as_posix()
    if not survey.is_writable(path):
        return None

    def plan(draft: Draft) -> None:
        draft.admit(path)
        text = draft.text(path)
        newline = newline_of(text)
        body = read_header(text).body
        top = text.removesuffix(body)
        draft.write(path, f"{top}@{agents.name}{newline * 2}{body}")
        draft.describe(f"import {agents.name} in", [path])

    return Fix("Import it in CLAUDE.md", plan)


def _scoped(text: str) -> str:
    """The rule with its key called `paths`, and quotes around each glob that YAML would refuse."""
    header = read_header(text)
    top = text.removesuffix(header.body)
    if "paths" not in header.fields:
        top = re.sub(r"(?m)^(?:globs?|path|applyTo)(?= *:)", "paths", top, count=1)
    bare = r"(?m)^([ \t]*- +)(\*[^\r\n#]*[^\s#]|\*)"
    top = re.sub(bare, lambda item: item[1] + json.dumps(item[2], ensure_ascii=False), top)
    return top + header.body


def _give_scope(draft: Draft, path: str) -> None:
    draft.write(path, _scoped(draft.text(path)))
    draft.describe("mend the scope of", [path])
