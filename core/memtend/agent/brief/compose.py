"""Putting the parts of a brief together within its budget."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtend.agent.brief.budget import Fit, Part, fair_shares, names, start_of
from memtend.agent.brief.entries import (
    active,
    always,
    global_parts,
    in_doubt,
    project_rules,
    unlisted,
)
from memtend.agent.brief.index import index_lines
from memtend.agent.brief.notes import (
    AUDIT_NOTES,
    audit_notes,
    audit_reminder,
    automatic,
    handoff,
    instructions,
    journal,
)
from memtend.agent.brief.request import TITLE, BriefRequest, heading, time_sense
from memtend.agent.lost_memory import left_behind, missing_from
from memtend.agent.tiers import ALWAYS, AT_START
from memtend.base.characters import for_agent, one_line, utf16_length
from memtend.base.settings import BRIEF_BUDGET, QUICK_BUDGET, mistakes, mistakes_line
from memtend.machine.clients import CLIENTS
from memtend.machine.global_store import global_beside
from memtend.machine.roles import project_store_of

if TYPE_CHECKING:
    from memtend.store.store import Store

Parts = Sequence[Callable[[BriefRequest], Part]]

_FULL: Parts = (
    in_doubt,
    handoff,
    automatic,
    audit_notes,
    active,
    journal,
    unlisted,
    index_lines,
    audit_reminder,
    instructions,
)
_AUDIT: Parts = (audit_notes, audit_reminder)

_NOTICE = "memtend: "
_GAP = "\n\n"
_LEFT_OUT = "No room for"
# The names of what is left out get up to a tenth of the budget, and never less than this.
_ROOM_FOR_NAMES = 160


class Section(NamedTuple):
    """`text` includes the heading. `pieces` are the passages below it that can stand alone."""

    tier: int
    title: str
    text: str
    pieces: Sequence[str] = ()


class Brief(NamedTuple):
    """`paths` are the entries given in full, and `omitted` whatever was cut short or left out.

    `notes` are the keys of other agents' notes in it, for whoever hands it over to mark delivered.
    """

    text: str
    sections: list[Section]
    omitted: list[str]
    paths: list[str]
    budget: int
    notes: Sequence[str] = ()

    @property
    def notices(self) -> list[str]:
        """The lines that the person should see too. No entry's text is in the first section."""
        top = self.sections[0].text if self.sections else ""
        return [line for line in top.split("\n") if line.startswith(_NOTICE)]


def compose_brief(
    store: "Store",
    *,
    quick: bool = False,
    client: str = "claude",
    source: str = "startup",
    session: str = "",
    agent: str = "",
    project: "Store | None" = None,
) -> Brief:
    """The brief, as of the store's last catch-up. Records nothing.

    The text is empty if the budget is 0, or if a quick brief has nothing to say. If `store` is a
    role's, `project` gives its pinned rules and its audit trail.
    """
    if not (budget := _budget(quick, client)):
        return Brief("", [], [], [], budget)
    request_in = partial(BriefRequest, client=client, source=source, session=session, agent=agent)
    request = request_in(store)
    team = request_in(project) if project else request
    parts = list(always(request, quick=quick))
    with global_beside(store) as shared:
        if project and not (shared and shared.root == project.root):
            parts += project_rules(team)
        if shared:
            parts += global_parts(request_in(shared), store, quick)
    parts += [make(team if make in _AUDIT else request) for make in (_AUDIT if quick else _FULL)]
    parts = [part for part in parts if any(part.fit(budget))]
    if quick and not parts:
        return Brief("", [], [], [], budget)
    if quick:
        return _opened(heading(request), [], parts, budget)
    missing = missing_from(store)
    top = f"{heading(request)}\n{time_sense(request, is_whole=not missing)}"
    return _opened(top, [missing, mistakes_line(mistakes())], parts, budget)


def current_brief(store: "Store", *, quick: bool = False, client: str, session: str = "") -> Brief:
    """Caught up, and for a role's store with its project's rules: what a hook would give."""
    store.catch_up()
    with project_store_of(store) or nullcontext() as project:
        if project:
            project.catch_up()
        role = store.root.name if project else ""
        return compose_brief(
            store, quick=quick, client=client, session=session, agent=role, project=project
        )


def global_brief(shared: "Store", *, quick: bool = False, client: str = "claude") -> Brief:
    """For a project that has no memory of its own."""
    budget = _budget(quick, client)
    parts = global_parts(BriefRequest(shared, client, "", "", ""), None, quick)
    if filled := [part for part in parts if budget and any(part.fit(budget))]:
        return _opened(TITLE, [], filled, budget)
    return Brief("", [], [], [], budget)


def second_brief(store: "Store", client: str, room: int) -> Brief:
    """For a folder of the client's own, whose index it loads by itself."""
    budget, request = min(_budget(False, client), room), BriefRequest(store, client, "", "", "")
    parts = [*always(request, quick=False), unlisted(request)]
    if filled := [part for part in parts if budget and any(part.fit(budget))]:
        top = f"# {CLIENTS[client].title}'s own memory\nPaths below are in {store.root}"
        return _opened(top, [], filled, budget)
    return Brief("", [], [], [], budget)


def notices_for(project: Path) -> list[str]:
    """What a session is told in a project that has no memory folder."""
    return _lines([left_behind(project), mistakes_line(mistakes())])


def _lines(notices: Sequence[str]) -> list[str]:
    return [for_agent(one_line(_NOTICE + notice)) for notice in notices if notice]


def _opened(top: str, notices: Sequence[str], parts: Sequence[Part], budget: int) -> Brief:
    top = "\n".join([for_agent(top), *_lines(notices)])
    return _assemble(start_of(top, budget), parts, budget)


def _budget(quick: bool, client: str) -> int:
    wanted = (QUICK_BUDGET if quick else BRIEF_BUDGET).read_or_default()
    return max(min(wanted, CLIENTS[client].cap), 0)


def _assemble(top: str, parts: Sequence[Part], budget: int) -> Brief:
    room = budget - utf16_length(top)
    fits = _share(parts, room)
    reserved, most = 0, max(budget // 10, _ROOM_FOR_NAMES)
    # Making room for the names can push out more, which has to be named in turn.
    while reserved < (needed := min(_cost(_left_out(parts, fits, budget)), most)):
        reserved = needed
        fits = _share(parts, room - reserved)
    closing = _left_out(parts, fits, room - sum(_cost(fit.text) for fit in fits) - len(_GAP))
    fitted = list(zip(parts, fits, strict=True))
    sections = [
        Section(ALWAYS, "Place and time", top),
        *(Section(it.tier, it.title, fit.text, fit.pieces) for it, fit in fitted if fit.text),
        *([Section(AT_START, "Names of what is left out", closing)] if closing else []),
    ]
    return Brief(
        text=_GAP.join(section.text for section in sections),
        sections=sections,
        omitted=list(dict.fromkeys(path for fit in fits for path in (*fit.partly, *fit.left))),
        paths=[path for part, fit in fitted if part.tier == ALWAYS for path in fit.whole],
        budget=budget,
        notes=[
            key
            for part, fit in fitted
            if part.title == AUDIT_NOTES
            for key in (*fit.whole, *fit.partly)
        ],
    )


def _share(parts: Sequence[Part], room: int) -> list[Fit]:
    """Fit each part into its share of the room."""
    wants = [_cost(_titled(part, room).text) for part in parts]
    shares = fair_shares(wants, [part.weight for part in parts], room)
    fits = list(map(_titled, parts, shares))
    # Whole items seldom fill a share. What is over goes to each in turn, tier 0 first.
    for place in sorted(range(len(parts)), key=lambda place: parts[place].tier):
        spare = room - sum(_cost(fit.text) for fit in fits)
        if (larger := _cost(fits[place].text) + spare) > shares[place]:
            fits[place] = _titled(parts[place], larger)
    return fits


def _titled(part: Part, room: int) -> Fit:
    """The part below its heading, at a `_cost` of at most `room`."""
    title = f"## {part.title}\n"
    fit = part.fit(room - _cost(title))
    return fit._replace(text=title + fit.text) if fit.text else fit


def _left_out(parts: Sequence[Part], fits: Sequence[Fit], room: int) -> str:
    """The closing section, which names what did not fit. Empty if it has no room itself."""
    lists = [list(dict.fromkeys(map(one_line, fit.left))) for fit in fits]
    lines = [
        (f"\n- {part.title.partition(' (')[0]}: ", paths, part.weight)
        for part, paths in zip(parts, lists, strict=True)
        if paths
    ]
    if not lines:
        return ""
    title = f"## {_LEFT_OUT}"
    shares = fair_shares(
        [utf16_length(names(paths, room)) for _, paths, _ in lines],
        [weight for _, _, weight in lines],
        room - len(title) - sum(utf16_length(label) for label, _, _ in lines),
    )
    by_part = title + "".join(
        label + names(paths, share) for (label, paths, _), share in zip(lines, shares, strict=True)
    )
    every = [path for paths in lists for path in paths]
    together = f"{_LEFT_OUT} {names(every, room - len(_LEFT_OUT) - 1)}"
    return for_agent(next((text for text in (by_part, together) if utf16_length(text) <= room), ""))


def _cost(text: str) -> int:
    return utf16_length(text) + len(_GAP) if text else 0
