"""Files that an entry or an instruction file cites, and that git shows gone or much changed."""

import os
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from memtend.base.characters import counted
from memtend.base.clock import DAY
from memtend.folder.entry import Entry
from memtend.folder.link_syntax import Link, find_links, percent_encoded
from memtend.store.draft import Draft
from memtend.sweep.findings import Finding, Fix, Rule, line_at, quote
from memtend.sweep.git_log import Departure, revisions
from memtend.sweep.project import Checkout, Citation, Project, find_citations
from memtend.sweep.relevance import day_recorded
from memtend.sweep.survey import Survey, departures
from memtend.text.dates import day_in
from memtend.text.markdown import Edit, splice
from memtend.text.sentences import sentence_around

DEAD = Rule(
    "dead-reference",
    "warning",
    "Cites a file that is gone",
    "The project's git history shows that a cited file or folder was moved or deleted. "
    "Dated logs and accounts of the past are left alone.",
    disputes=True,
)

CHANGED = Rule(
    "cited-file-changed",
    "hint",
    "Its files have changed",
    "Files that the entry cites have changed a lot since it was written or last confirmed.",
    # A lot is this share of a file's lines over this many commits, or else all of its lines.
    {"share": 0.5, "commits": 3},
    only_asks=True,
)
RULES = (DEAD, CHANGED)


_SAYS_GONE = re.compile(
    r"(?i)(?<![\w/.-])(?:removed|deleted|renamed|moved|dropped|retired|replaced|superseded|gone"
    r"|former(?:ly)?|previously|no longer|used to (?:be|live)|(?:merged|folded|split) into"
    r"|(?:not|n't) exist|entfernt|gelöscht|umbenannt|verschoben|silindi|kaldırıldı|taşındı)"
    r"(?![\w/-]|\.\w)|~~|已删|删除了|移除|废弃|重命名|移到|削除|廃止|移動|삭제|제거"
)
_PAST_VERB = r"(?:\w+[^e\W]ed|broke|lost|ran|went|took|made|wrote|overwrote|found|left|threw|hit)"
_PAST = re.compile(rf"(?i)\b(?:was|were|had|did|{_PAST_VERB})\b")
# With no date, a word such as "handled" needs a subject to be a tense. "§" is the citation.
_STORY = re.compile(
    rf"(?i)\b(?:was|were|had|did)(?:n't)?\b|(?:\b(?:i|we|he|she|they|user|agent|claude)|§)"
    rf" (?:once |then |accidentally )?{_PAST_VERB}\b"
)
_PRESENT = re.compile(
    r"(?i)\b(?:is|are|has|lives?|holds?|must|should|see|use|keep|always|never|now|as of|since)\b"
)
_CODE = re.compile(r"`[^`\n]*+`")
_LABELS_A_URL = re.compile(r"[^\[\]\n]{0,40}+\]\(<?\w+://")
_ENTRY_NAME = re.compile(r"(?:(?<![\w./-])|(?<=memory/))([\w-][\w.-]{0,200}\.md)(?![\w/-])")
_CLIMB = re.compile(r"(?:\.{0,2}/)*")

_FEWEST_LINES = 20
_ALWAYS_CHANGING = re.compile(
    r"(?i)(?:^|/)(?:changelog|changes|history|news|todo|backlog|roadmap|readme"
    r"|(?:claude|agents|gemini)(?:\.local|\.override)?|copilot-instructions)(?:\.md|\.rst|\.txt)?$"
    r"|(?:^|/)(?:package\.json|pyproject\.toml|cargo\.toml|go\.mod|requirements\.txt|\.gitignore)$"
    r"|[.-]lock(?:\.\w+)?$|(?:^|/)go\.sum$"
)


class _Changes(NamedTuple):
    share: float
    path: str
    lines: int
    commits: int


def check(survey: Survey) -> Iterator[Finding]:
    yield from dead_references(survey)
    yield from dead_entry_names(survey)
    yield from changed_files(survey)


def dead_references(survey: Survey) -> Iterator[Finding]:
    if not (project := survey.project):
        return
    checkout = project.checkout
    citing = project.cited | dict(_cited_by_instructions(survey))
    cited = {citation.path for citations in citing.values() for citation in citations}
    gone = {path: departure for path in cited if (departure := checkout.departure(path))}
    for path in checkout.ignored(gone) if gone else ():
        gone.pop(path, None)
    for entry, citations in citing.items():
        is_record = entry.kind != "instructions" and (entry.superseded or day_recorded(entry))
        if not is_record and (dead := _dead_in(survey, project, entry, citations, gone)):
            yield _dead_finding(survey, entry, dead, checkout)


def dead_entry_names(survey: Survey) -> Iterator[Finding]:
    """Entries that one of the project's instruction files names, and that have left the folder."""
    files = [it for it in survey.instruction_files if survey.start in Path(it.path).parents]
    gone = departures(survey) if files else {}
    for file in files if gone else ():
        text = survey.text(file.path)
        for name, start in _entries_named(survey, text, gone).items():
            fate, now = gone[name].fate, gone[name].now
            fix = Fix(f"Name {now}", partial(_rename, path=file.path, old=name, new=now))
            yield DEAD.finding(
                file.path,
                f"It names the entry {name}, which was {fate}.",
                (quote(line_at(text, start)),),
                fix if fate == "renamed" else None,
                key=name,
            )


def changed_files(survey: Survey) -> Iterator[Finding]:
    if not (project := survey.project):
        return
    cited = {entry: paths for entry in project.cited if (paths := _live_files(project, entry))}
    if not cited:
        return
    confirmed = survey.store.history.decisions.confirmed()
    since = {each: max(project.last_written(each), confirmed.get(each.path, 0)) for each in cited}
    root = project.checkout.root
    changes = revisions(root, set().union(*cited.values()), min(since.values()))
    least_share = CHANGED.threshold("share")
    least_commits = CHANGED.threshold("commits")
    length = cache(lambda path: _count_lines(root / path))
    for entry, paths in cited.items():
        changed = []
        for path in paths:
            later = [each.lines for each in changes.get(path, ()) if each.time > since[entry]]
            if (lines := sum(later)) >= _FEWEST_LINES and length(path):
                share = lines / length(path)
                if share >= (least_share if len(later) >= least_commits else max(least_share, 1)):
                    changed.append(_Changes(share, path, lines, len(later)))
        if changed:
            event = "confirmed" if since[entry] == confirmed.get(entry.path) else "written"
            yield _changed_finding(entry, sorted(changed, reverse=True), event)


def tells_of_the_past(text: str, start: int, end: int) -> bool:
    """Whether the sentence around a file's name says that it is gone, or what once happened."""
    return _says_gone(text, start, end) or _is_history(text, start, end)


def _entries_named(survey: Survey, text: str, among: Container[str]) -> dict[str, int]:
    """Where each is first named, unless the name is also that of a file which is there."""
    named: dict[str, int] = {}
    for found in _ENTRY_NAME.finditer(text):
        name = found[1]
        if name not in among or os.path.lexists(survey.store.root / name):
            continue
        checkout = survey.project.checkout if survey.project else None
        is_projects = checkout.knows(name) if checkout else os.path.lexists(survey.start / name)
        if not (is_projects or tells_of_the_past(text, *found.span())):
            named.setdefault(name, found.start())
    return named


def _rename(draft: Draft, path: str, old: str, new: str) -> None:
    text = draft.text(path)
    edits = (Edit(*it.span(1), new) for it in _ENTRY_NAME.finditer(text) if it[1] == old)
    draft.amend(path, splice(text, edits))
    draft.describe("update a file reference in", [path])


def _cited_by_instructions(survey: Survey) -> Iterator[tuple[Entry, list[Citation]]]:
    for file in survey.instruction_files:
        folder = Path(file.path).parent
        if file.path.endswith(".md") and (checkout := survey.checkout_around(folder)):
            found = find_citations(survey.text(file.path), checkout)
            # A name may start from the file's own folder, or be that of an entry.
            places = [place for place in (folder, survey.store.root) if place != checkout.root]
            yield (
                file,
                [it for it in found if not any(os.path.exists(at / it.name) for at in places)],
            )


def _dead_in(
    survey: Survey,
    project: Project,
    entry: Entry,
    citations: list[Citation],
    gone: dict[str, Departure],
) -> dict[Departure, Citation]:
    """For each file that the entry takes to be there still, the first place where it does."""
    cited = defaultdict(list)
    for citation in citations:
        if citation.path in gone:
            cited[gone[citation.path]].append(citation)
    if not cited:
        return {}
    text = survey.text(entry.path)
    # An instruction file speaks of the present, whenever it was written.
    written = None if entry.kind == "instructions" else project.first_written(entry)
    in_full = {citation.name for citation in citations}
    dead = {}
    for departure, mentions in cited.items():
        # Work goes on in other checkouts for a while after a commit.
        is_hindsight = written is not None and written > departure.commit.time + DAY
        says_gone = any(_says_gone(text, each.start, each.end) for each in mentions)
        knows = says_gone or departure.target in in_full
        claims = (each for each in mentions if not _is_history(text, each.start, each.end))
        if not (is_hindsight or knows) and (claim := next(claims, None)):
            dead[departure] = claim
    return dead


def context_of(text: str, start: int, end: int) -> tuple[str, str, str]:
    """The heading above a span, and its sentence before and after it."""
    before, after = sentence_around(text, start, end)
    heading = text.rfind("\n#", 0, start) + 1
    return line_at(text, heading) if text.startswith("#", heading) else "", before, after


def _says_gone(text: str, start: int, end: int) -> bool:
    section, before, after = context_of(text, start, end)
    return bool(_SAYS_GONE.search(f"{section}\n{before} {after}"))


def _is_history(text: str, start: int, end: int) -> bool:
    """Whether the sentence tells what once happened, when the file did have that name."""
    section, before, after = context_of(text, start, end)
    sentence = _CODE.sub(lambda code: "§" * ("§" in code[0]), f"{before}§{after}")
    if _PRESENT.search(sentence):
        return False
    if day_in(sentence) or day_in(section):
        return bool(_PAST.search(sentence) or day_in(sentence.lstrip(" *([")[:10]))
    return bool(_STORY.search(sentence))


def _dead_finding(
    survey: Survey, entry: Entry, dead: dict[Departure, Citation], checkout: Checkout
) -> Finding:
    text = survey.text(entry.path)
    fates = [f"{citation.name}, which {_fate(each)}" for each, citation in dead.items()]
    if len(dead) == 1:
        [(departure, citation)] = dead.items()
        commit = departure.last
        message = f"It cites {fates[0]}."
        origin = f"{commit.id} {date.fromtimestamp(commit.time)} {commit.subject}"
        evidence = [line_at(text, citation.start), origin]
    else:
        message = f"It cites {fates[0]}, and {counted(len(dead) - 1, 'more path')} now gone."
        evidence = [*fates, *dict.fromkeys(line_at(text, each.start) for each in dead.values())]
    moves = {each.path: each.target for each in dead if each.target}
    fix = None
    if _edits(text, survey.store.root / entry.path, moves, checkout):
        label = f"Cite {next(iter(moves.values()))}" if len(moves) == 1 else "Cite the new paths"
        fix = Fix(label, partial(_rewrite, path=entry.path, moves=moves, checkout=checkout))
    return DEAD.finding(
        entry.path,
        message,
        evidence=tuple(map(quote, evidence)),
        fix=fix,
        # The record of finished work misleads nobody about where to work now.
        severity="hint" if entry.status == "COMPLETE" else None,
        key=" ".join(sorted(f"{each.path} {each.target}" for each in dead)),
        weight=0.7 if entry.placement == "loaded" else 0.5,
    )


def _fate(departure: Departure) -> str:
    if departure.target:
        return f"moved to {departure.target}"
    return f"was deleted in commit {departure.last.id}"


def _rewrite(draft: Draft, path: str, moves: dict[str, str], checkout: Checkout) -> None:
    text = draft.text(path)
    draft.amend(path, splice(text, _edits(text, draft.root / path, moves, checkout)))
    draft.describe("update a file reference in", [path])


def _edits(text: str, file: Path, moves: dict[str, str], checkout: Checkout) -> list[Edit]:
    """A link's label and target change together. A URL may name an old commit, so both stay."""
    if not moves:
        return []
    edits = {
        each.end: Edit(
            each.start, each.end, _new_name(text[each.start : each.end], moves[each.path])
        )
        for each in find_citations(text, checkout)
        if each.path in moves
        and not (_is_history(text, each.start, each.end) or _LABELS_A_URL.match(text, each.end))
    }
    for link in find_links(text):
        is_open = link.kind == "markdown" and link.target_end not in edits
        target = _new_target(link, file.parent, moves, checkout) if is_open else ""
        if target and not _is_history(text, link.start, link.end):
            edit = Edit(link.target_start, link.target_end, percent_encoded(target))
            edits[link.target_end] = edit
    return list(edits.values())


def _new_target(link: Link, folder: Path, moves: dict[str, str], checkout: Checkout) -> str:
    """Where a relative link to a moved file should lead. Empty for any other link."""
    meant = os.path.normpath(folder / link.target)
    from_root = _CLIMB.sub("", link.target, count=1)
    root, earlier = checkout.root, checkout.departure(from_root)
    # A file that moved twice may go by one old name in the label, and another in the target.
    if earlier and earlier.target in moves.values():
        moves = moves | {earlier.path: earlier.target}
    for old, new in moves.items():
        # The folder may be a copy, or the link may climb too far: its label then tells.
        is_labelled = Path(old).name in link.label and from_root.rstrip("/") == old.rstrip("/")
        if is_labelled:
            return link.target.removesuffix(from_root) + _new_name(from_root, new)
        if meant == os.path.normpath(root / old):
            return Path(os.path.relpath(root / new, folder)).as_posix()
    return ""


def _new_name(written: str, target: str) -> str:
    name = target if written.endswith(("/", "\\")) else target.rstrip("/")
    return name.replace("/", "\\") if "\\" in written else name


def _live_files(project: Project, entry: Entry) -> set[str]:
    if (
        entry.kind != "entry"
        or entry.superseded
        or entry.status == "COMPLETE"
        or day_recorded(entry)
    ):
        return set()
    return {
        path
        for path in {citation.path for citation in project.cited[entry]}
        if not (path.endswith("/") or project.checkout.departure(path))
        and not _ALWAYS_CHANGING.search(path)
    }


def _count_lines(file: Path) -> int:
    try:
        with file.open("rb") as lines:
            return sum(1 for _ in lines)
    except OSError:
        return 0


def _changed_finding(entry: Entry, changed: list[_Changes], event: str) -> Finding:
    others = f" and {counted(len(changed) - 1, 'other file')}" if changed[1:] else ""
    return CHANGED.finding(
        entry.path,
        f"{changed[0].path}{others} changed a lot since this was {event}.",
        evidence=tuple(
            f"{each.path}: {counted(each.lines, 'line')} ({each.share:.0%} of its length) "
            f"in {counted(each.commits, 'commit')}"
            for each in changed
        ),
        # One more commit is not new evidence; twice the change is.
        key=" ".join(sorted(f"{each.path}:{each.lines.bit_length()}" for each in changed)),
        weight=min(0.4 + changed[0].share / 5, 0.8),
    )
