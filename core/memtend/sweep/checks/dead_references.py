"""Files that an entry cites, and that git shows to have been moved or deleted since."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import partial

from memtend.base.clock import DAY
from memtend.folder.entry import Entry
from memtend.folder.markup import Edit, splice
from memtend.store.draft import Draft
from memtend.sweep.findings import Finding, Fix, Rule
from memtend.sweep.project.checkout import Checkout
from memtend.sweep.project.citations import Citation, find_citations
from memtend.sweep.project.log import Departure
from memtend.sweep.project.project import Project
from memtend.sweep.quoting import line_at, quote
from memtend.sweep.survey import Survey

DEAD = Rule(
    "dead-reference",
    "warning",
    "Cites a file that is gone",
    "The project's git history shows that a cited file or folder was moved or deleted.",
)
RULES = (DEAD,)

_NEARBY = 160
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？]|\n\s*(?:\n|[-*+|#]|\d+\. )")
_SAYS_GONE = re.compile(
    r"(?i)(?<![\w/.-])(?:removed|deleted|renamed|moved|dropped|retired|replaced|superseded|gone"
    r"|former(?:ly)?|previously|no longer|used to (?:be|live)|(?:merged|folded|split) into"
    r"|(?:not|n't) exist|entfernt|gelöscht|umbenannt|verschoben|silindi|kaldırıldı|taşındı)"
    r"(?![\w/-]|\.\w)|~~|已删|删除了|移除|废弃|重命名|移到|削除|廃止|移動|삭제|제거"
)


def check(survey: Survey) -> Iterator[Finding]:
    if not (project := survey.project):
        return
    checkout = project.checkout
    cited = {citation.path for citations in project.cited.values() for citation in citations}
    gone = {path: departure for path in cited if (departure := checkout.departure(path))}
    for path in checkout.ignored(gone) if gone else ():
        gone.pop(path, None)
    for entry in project.cited:
        yield from _in_entry(survey, project, entry, gone)


def _in_entry(
    survey: Survey, project: Project, entry: Entry, gone: dict[str, Departure]
) -> Iterator[Finding]:
    citations = project.cited[entry]
    dead = defaultdict(list)
    for citation in citations:
        if citation.path in gone:
            dead[gone[citation.path]].append(citation)
    if not dead or entry.superseded:
        return
    text = survey.text(entry.path)
    written = project.first_written(entry)
    in_full = {citation.name for citation in citations}
    for departure, mentions in dead.items():
        # Work goes on in other checkouts for a while after a commit.
        is_hindsight = written is not None and written > departure.commit.time + DAY
        knows = departure.target in in_full or any(_says_gone(text, each) for each in mentions)
        if not (is_hindsight or knows):
            yield _finding(entry, text, mentions[0], departure, project.checkout)


def _says_gone(text: str, citation: Citation) -> bool:
    before = _SENTENCE_END.split(text[max(citation.start - _NEARBY, 0) : citation.start])[-1]
    after = _SENTENCE_END.split(text[citation.end : citation.end + _NEARBY])[0]
    heading = text.rfind("\n#", 0, citation.start)
    section = line_at(text, heading + 1) if heading >= 0 else ""
    return bool(_SAYS_GONE.search(f"{section}\n{before} {after}"))


def _finding(
    entry: Entry, text: str, citation: Citation, departure: Departure, checkout: Checkout
) -> Finding:
    commit, target = departure.last, departure.target
    fate = f"moved to {target}" if target else f"was deleted in commit {commit.id}"
    rewrite = partial(_rewrite, path=entry.path, departure=departure, checkout=checkout)
    return DEAD.finding(
        entry.path,
        f"It cites {citation.name}, which {fate}.",
        evidence=(
            quote(line_at(text, citation.start)),
            quote(f"{commit.id} {date.fromtimestamp(commit.time)} {commit.subject}"),
        ),
        fix=Fix(f"Cite {target}", rewrite) if target else None,
        # The record of finished work misleads nobody about where to work now.
        severity="hint" if entry.status == "COMPLETE" else None,
        key=f"{departure.path} {target}",
        weight=0.7 if entry.placement == "loaded" else 0.5,
    )


def _rewrite(draft: Draft, path: str, departure: Departure, checkout: Checkout) -> None:
    text = draft.text(path)
    edits = [
        Edit(each.start, each.end, _new_name(text[each.start : each.end], departure.target))
        for each in find_citations(text, checkout)
        if each.path == departure.path
    ]
    draft.amend(path, splice(text, edits))
    draft.describe("update a file reference in", [path])


def _new_name(written: str, target: str) -> str:
    name = target if written.endswith(("/", "\\")) else target.rstrip("/")
    return name.replace("/", "\\") if "\\" in written else name
