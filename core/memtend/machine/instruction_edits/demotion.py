"""Demoting: lines of an instruction file become an entry, which comes up only when it is needed."""

import os
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

from memtend.base.characters import one_line
from memtend.base.errors import MemtendError
from memtend.base.person import require_person
from memtend.folder.cues import LONGEST_ITEM, MOST_ITEMS, Cues, checked_cues
from memtend.folder.entry import Entry
from memtend.folder.index import mentions
from memtend.folder.link_syntax import find_links
from memtend.machine.instruction_edits.target import Move, Target
from memtend.machine.instruction_files import name_of
from memtend.machine.loaders.claude import imports_in
from memtend.search.implied_triggers import implied_triggers
from memtend.store.draft import Draft
from memtend.store.edits import add
from memtend.store.store import Store
from memtend.text.markdown import Edit, prose_of, splice
from memtend.text.patterns import problem_with
from memtend.text.secrets import find_secrets, mask
from memtend.text.sections import Page
from memtend.text.sentences import split_sentences
from memtend.text.tokens import estimate_tokens

_RULE = r"(?i)\b(?:never|always|must|do not|don't|avoid|prefer)\b"
_LONGEST_DESCRIPTION = 140
_NAME_WORDS = 6
_MOST_CUES = 5
_MOST_TRIGGERS = 8


def demotion(
    store: Store,
    target: Target,
    first: int,
    last: int,
    *,
    name: str = "",
    description: str = "",
    type: str = "",
    when: Sequence[str] = (),
) -> Move:
    """`first` and `last` count from 1. What is not given is taken from the lines."""
    require_person("demote a rule", store.actor)
    page = Page(target.text)
    if not 1 <= first <= last <= len(page.lines):
        raise MemtendError(f"{target.name} has no lines {first}-{last}: it has {len(page.lines)}.")
    start = next((at for at in range(first - 1, last) if page.lines[at].strip()), last)
    after = page.without(start, last)
    section = page.section_at(start)
    title = section.title if section and section.start == start else ""
    lines = page.lines[section.body if section and title else start : last]
    body = textwrap.dedent("".join(lines).replace("\r\n", "\n")).strip("\n")
    if not re.search(r"(?m)^[^#\w\n]*\w", body):
        raise MemtendError(f"Lines {first}-{last} of {target.name} say nothing.")
    if imported := real_imports(body, Path(target.path)):
        raise MemtendError(
            f"Those lines import {imported[0]}, and an entry imports nothing. Leave that line out."
        )
    body = _with_project_paths(body, target)
    opening = _opening(body)
    name = name or _topic(title) or " ".join(opening.split()[:_NAME_WORDS]).rstrip(".,:;- ")
    description = description or textwrap.shorten(
        opening or name, _LONGEST_DESCRIPTION, placeholder="…"
    )
    # The title of the whole file says nothing of when a part of it applies.
    above = section.title if section and section.level > 1 else ""
    cues = checked_cues(
        when=when or _cues(above or name, body), **triggers_for(name, body, target.globs)
    )

    def plan(draft: Draft) -> str:
        target.text_in(draft)
        path = add(
            draft,
            type=type or ("feedback" if re.search(_RULE, body) else "reference"),
            name=name,
            description=description,
            body=body,
            metadata=cues,
        )
        draft.write(target.path, after)
        draft.summary = f"demote lines {first}-{last} of {target.name} to {path}"
        return path

    draft = Draft(store)
    path = plan(draft)
    cost, is_loaded = _index_line(draft, path)
    saved = (estimate_tokens(target.text) - estimate_tokens(after)) * (not target.globs) - cost
    notes = target.reach
    if secrets := find_secrets(body):
        notes.append(f"The lines hold a secret ({secrets[0].kind}), which goes into memory.")
    if not is_loaded:
        notes.append("No index line that the agent loads will name it.")
    if not (cues["commands"] or cues["files"]):
        notes.append("It names no command or file, so no tool call will bring it up.")
    return Move("demote", plan, path, target.path, body, saved, notes)


def real_imports(text: str, file: Path) -> list[str]:
    """Those that lead to a file: `@alice` does not."""
    return [it for it in imports_in(text) if os.path.isfile(file.parent / os.path.expanduser(it))]


def triggers_for(name: str, body: str, globs: Sequence[str] = ()) -> Cues:
    """`globs` are the files that the lines loaded for, which are surer than any that they name."""
    as_rule = Entry("", name, _opening(body, keep_code=True), "feedback")
    named = [it for it in implied_triggers(as_rule, body) if not problem_with(*it)]
    # A document that the lines point to is further reading, and not what they are about.
    named = [it for it in named if not it[1].endswith(".md")][:_MOST_TRIGGERS]
    scope = [glob for glob in globs if not problem_with("files", glob)][:MOST_ITEMS]
    return {
        "commands": tuple(pattern for kind, pattern in named if kind == "commands"),
        "files": tuple(scope or (pattern for kind, pattern in named if kind == "files")),
    }


def _opening(body: str, *, keep_code: bool = False) -> str:
    """The first sentence, without its marks."""
    prose = re.sub(r"(?m)^\s*[#|].*", "", prose_of(mask(body)))
    sentence = next((each for each in split_sentences(prose) if re.search(r"\w", each)), "")
    sentence = re.sub(r"^(?:[-*+>]|\d+[.)])\s+|\*\*", "", sentence.strip())
    return one_line(sentence if keep_code else sentence.replace("`", "")).rstrip(":")


def _topic(title: str) -> str:
    """Without marks, numbering, or an aside such as a ticket's number."""
    return one_line(re.sub(r"\([^()]*\)|[*`]|^\d+[.)]\s", "", mask(title))).strip(" :-")


def _cues(heading: str, body: str) -> list[str]:
    """What its author called the parts: headings, and labels in bold."""
    found = re.findall(r"(?m)^#+ +(.+)|^[-*\d. ]*\*\*([^*\n]+)\*\*", prose_of(body))
    topics = (_topic(each).lower() for each in (heading, *map("".join, found)))
    first, *rest = (each[:LONGEST_ITEM] for each in topics)
    cues = dict.fromkeys(filter(None, [first, *(it for it in rest if 1 < len(it.split()) < 7)]))
    return list(cues)[:_MOST_CUES]


def _with_project_paths(body: str, target: Target) -> str:
    """A relative link would lead into the memory folder."""
    edits = []
    for link in find_links(body):
        file = Path(os.path.normpath(Path(target.path).parent / link.target))
        is_inline = link.kind == "markdown" and body[link.end - 1] == ")"
        if is_inline and os.path.exists(file):
            path = f"`{name_of(file, target.start)}`"
            is_bare = link.label.strip("`") == link.target
            edits.append(Edit(link.start, link.end, path if is_bare else f"{link.label} ({path})"))
    return splice(body, edits)


def _index_line(draft: Draft, path: str) -> tuple[int, bool]:
    """What the new entry's line costs a session, and whether it loads."""
    index = draft.main_index()
    text = draft.text(index) if index else ""
    for line in mentions(text, index or "", draft.resolver([path])):
        if line.path == path and line.loaded:
            return estimate_tokens(text.split("\n")[line.line - 1]), True
    return 0, False
