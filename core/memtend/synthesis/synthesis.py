"""The weekly synthesis: read a week, keep what it shows, and write its report."""

import time
from collections.abc import Sequence

from memtend.base.characters import one_line
from memtend.base.errors import MemtendError
from memtend.folder.discovery import repository_root
from memtend.history.reports import NOTES_MARK, read_report, report_file, write_report
from memtend.store.store import Store
from memtend.synthesis.gaps import ignored_rules
from memtend.synthesis.material import Material, gather, window_start
from memtend.synthesis.model import Claim, ask_model, citable
from memtend.synthesis.observations import Remark
from memtend.synthesis.patterns import find_patterns
from memtend.synthesis.recommendations import Recommendation, recommendation
from memtend.synthesis.report import Synthesis, load_synthesis, render
from memtend.synthesis.topics import Tally, Topics
from memtend.synthesis.tracker import Tracker, follow_up, keep_advice
from memtend.synthesis.week import Week


def synthesize(
    store: Store, week: Week | None = None, *, claims: Sequence[Claim] = (), rules: bool = False
) -> Synthesis:
    """Write or update the report of `week`, by default this one.

    `claims` are the running agent's, and are refused whole if one cites what is not there.
    Without them, the configured model is asked for its own, unless `rules` is set.
    """
    week = week or Week.of(time.time())
    if week.start > time.time():
        raise MemtendError(f"{week.label} has not begun.")
    read_report(report_file(store.home, week.label))  # A newer format is refused before any work.
    material = gather(store, window_start(week), week.end)
    patterns = find_patterns(material, week)
    gaps = list(ignored_rules(store, material, patterns, week))
    skipped = list(material.skipped)
    supported = []
    if claims:
        evidence = citable(store, material)
        supported = [claim.supported_by(evidence, week) for claim in claims]
    elif not rules and material.sessions_in(week):
        supported, problems = ask_model(store, material, week, patterns)
        skipped += problems
    topics = Topics(store.history.database)
    with store.history.database.transaction():
        tracker = Tracker(store, week)
        topics.clear(week.label)
        tracker.keep(material, patterns, gaps)
        tracker.keep_claims(supported)
        follow_up(store, material, week)
        topics.set_tally(week, _tally(store, material, week, skipped))
        synthesis = load_synthesis(store, week)
        write_report(synthesis.path, render(synthesis), read_report(synthesis.path)[1])
    return synthesis


def add_advice(store: Store, week: Week, advice: Sequence[Remark]) -> list[Recommendation]:
    """Put a model's advice among the recommendations, and bring the week's report up to date."""
    read_report(report_file(store.home, week.label))  # A newer format is refused before any work.
    with store.history.database.transaction():
        ids = [keep_advice(Topics(store.history.database), week, each) for each in advice]
    synthesize(store, week, rules=True)
    return [recommendation(store, id) for id in dict.fromkeys(ids)]


def weeks(store: Store) -> list[Week]:
    """The weeks that have a synthesis, oldest first."""
    return list(Topics(store.history.database).tallies())


def read_synthesis(store: Store, week: Week) -> str:
    """The week's report as Markdown, with the person's notes and their decisions up to now."""
    if week not in weeks(store):
        way_out = f"`memtend synthesize --week {week.label}` writes it."
        raise MemtendError(f"There is no synthesis of {week.label}. {way_out}")
    _, notes = read_report(report_file(store.home, week.label))
    return render(load_synthesis(store, week)) + (NOTES_MARK + notes if notes.strip() else "")


def _tally(store: Store, material: Material, week: Week, skipped: list[str]) -> Tally:
    start = week.start
    if not repository_root(store.project):
        skipped = [f"The project's commits: {store.project} is no git repository.", *skipped]
    return Tally(
        material.sessions_in(week),
        sum(record.time >= start for record in material.records),
        sum(change.time >= start and not change.incidental for change in material.changes),
        sum(commit.time >= start for commit in material.commits) if material.has_git_log else None,
        "\n".join(map(one_line, skipped)),
    )
