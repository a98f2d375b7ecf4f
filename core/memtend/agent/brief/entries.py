"""The sections of a brief that give entries: by tier, by standing, and from other stores."""

from collections.abc import Iterator, Sequence
from functools import partial

from memtend.agent.brief.budget import MAX_ITEMS, Item, Part, whole_items
from memtend.agent.brief.request import BriefRequest
from memtend.agent.tiers import ALWAYS, AT_START, ON_RELEVANCE
from memtend.agent.unreadable import refusal_of
from memtend.base.characters import for_agent, one_line, shortened
from memtend.base.clock import long_age
from memtend.folder.entry import Entry
from memtend.machine.global_store import GLOBAL_PREFIX, is_copied
from memtend.store.store import Store
from memtend.sweep.relative_dates import dated_passage

_LONGEST_DESCRIPTION = 240
# What has an index of its own was filed out of the way, so only the latest of it is active work.
_MOST_FILED_AWAY = 3
_LONG_LIST = 4


def always(request: BriefRequest, *, quick: bool) -> Iterator[Part]:
    """A `quick` brief has only what is pinned: a subagent follows rules, but meets no user."""
    entries = _pinned_of(request) if quick else request.by_tier[ALWAYS]
    return _tier_0(request, entries, "Always keep in mind")


def in_doubt(request: BriefRequest) -> Part:
    """The client gives the index lines that it loads as plain fact."""
    files = [*request.entries, *filter(None, [request.index])] if request.disputes else []
    items = [
        Item(file.path, f"- {one_line(file.path)}: {'in part ' * (file.kind == 'index')}{words}")
        for file in files
        if (words := request.disputes.get(file.path))
        and (_is_loaded(request, file) or (file.kind == "index" and not file.conflicted))
    ]
    title = "In doubt (check before you rely on these, or on their index lines)"
    return Part(AT_START, title, 5, partial(whole_items, items))


def active(request: BriefRequest) -> Part:
    entries = active_entries(request)
    return _described(
        request, "Active work", 3 if any(map(_is_raised, entries[:1])) else 1, entries
    )


def active_entries(request: BriefRequest) -> list[Entry]:
    """The most pressing first, and none that the client's index has brought up already."""

    def rank(entry: Entry) -> tuple[bool, bool, float]:
        return entry.tier is None, entry.status != "HIGH PRIORITY", request.staleness(entry)

    entries, filed_away = [], 0
    for entry in sorted(request.by_tier[AT_START], key=rank):
        if not _is_raised(entry):
            filed_away += entry.placement == "secondary"
            if entry.placement == "secondary" and filed_away > _MOST_FILED_AWAY:
                continue
            # The line's "tomorrow" misleads until it is given its date.
            if _is_loaded(request, entry) and _gist(request, entry) == _undated_gist(entry):
                continue
        entries.append(entry)
    return entries


def unlisted(request: BriefRequest) -> Part:
    """The rules that no index names. With no index at all, everything else too."""
    entries = request.by_tier[ON_RELEVANCE]
    if request.index or request.client_loads_index:
        rules = [each for each in entries if each.type == "feedback" and not each.indexed]
        title, entries = "Rules that the index lacks", rules
    else:
        title = "Other entries"
    return _described(request, title, 4, _rules_first(request, entries))


def project_rules(project: BriefRequest) -> Iterator[Part]:
    """The project's pinned entries, by full path: a role's own paths start from its folder."""
    return _tier_0(project, _pinned_of(project), "The project's rules", f"{project.store.root}/")


def global_parts(shared: BriefRequest, own: Store | None, quick: bool) -> Iterator[Part]:
    """The global entries. No client loads their index, so those below tier 0 are described."""

    def not_copied(found: list[Entry]) -> list[Entry]:
        compared = (each for each in found[:MAX_ITEMS] if not is_copied(shared.store, each, own))
        return [*compared, *found[MAX_ITEMS:]]

    first = not_copied(_pinned_of(shared) if quick else shared.by_tier[ALWAYS])
    where = for_agent(f" ({GLOBAL_PREFIX} paths are in {shared.store.root})")
    for part in _tier_0(shared, first, "True in every project", GLOBAL_PREFIX):
        yield part._replace(title=part.title + where, weight=part.weight - 1)
    if not quick:
        rest = _rules_first(shared, shared.by_tier[AT_START] + shared.by_tier[ON_RELEVANCE])
        yield _described(shared, f"Global memory{where}", 2, not_copied(rest), GLOBAL_PREFIX)


def _is_raised(entry: Entry) -> bool:
    """Whether it is active because someone said so, and not just for being recent."""
    return entry.tier is not None or entry.status == "HIGH PRIORITY"


def _is_loaded(request: BriefRequest, entry: Entry) -> bool:
    return entry.placement == "loaded" and request.client_loads_index


def _rules_first(request: BriefRequest, entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda each: (each.type != "feedback", request.staleness(each)))


def _pinned_of(request: BriefRequest) -> list[Entry]:
    return [each for each in request.by_tier[ALWAYS] if each.tier == ALWAYS]


def _tier_0(
    request: BriefRequest, entries: list[Entry], title: str, prefix: str = ""
) -> Iterator[Part]:
    """Pinned entries go first, and short before long, so that as many as possible are whole.

    What the person has not seen does not have their authority, and is only described.
    """
    entries = sorted(entries, key=lambda each: (each.tier is None, -request.last_used(each)))
    seen, unseen = list[Entry](), list[Entry]()
    for entry in entries:
        # A flood of new entries must not crowd out the person's own.
        is_unseen = len(seen) < MAX_ITEMS and request.standings.is_unreviewed(entry.path)
        (unseen if is_unseen else seen).append(entry)
    prepared = [(entry, _whole_entry(request, entry, prefix)) for entry in seen[:MAX_ITEMS]]
    prepared.sort(key=lambda pair: (pair[0].tier is None, len(pair[1].text)))
    items = [item for _, item in prepared] + [Item(prefix + it.path) for it in seen[MAX_ITEMS:]]
    yield Part(ALWAYS, title, 5, partial(whole_items, items, separator="\n\n"))
    yield _described(request, "Not yet reviewed by the user", 3, unseen, prefix)


def _described(
    request: BriefRequest, title: str, weight: int, entries: Sequence[Entry], prefix: str = ""
) -> Part:
    """A line for each entry. An age that a long list shares is said once, in its title."""
    shown = entries[:MAX_ITEMS]
    ages = {long_age(entry.modified) for entry in shown}
    if is_one_age := len(ages) == 1 and len(shown) >= _LONG_LIST:
        title += f" (all from {ages.pop()})"
    items = [
        Item(
            prefix + it.path,
            f"- {prefix}{_label(request, it, not is_one_age)}: {_gist(request, it)}",
        )
        for it in shown
    ]
    items += [Item(prefix + entry.path) for entry in entries[MAX_ITEMS:]]
    return Part(AT_START, title, weight, partial(whole_items, items))


def _whole_entry(request: BriefRequest, entry: Entry, prefix: str) -> Item:
    path, label = prefix + entry.path, prefix + _label(request, entry)
    body = request.store.catalog.body(entry.path).strip()
    if problem := refusal_of(entry) or ("" if body else entry.problem):
        return Item(path, gist=f"{label} could not be read. {problem}")
    # Without a header, the description was taken from the body.
    repeats = body and (not entry.type or entry.description in body)
    description = "" if repeats else dated_passage(request.store, entry, entry.description)
    top = f"{label}: {description}".rstrip()
    gist = f"{label}: {_gist(request, entry)} [read the file for the rest]"
    return Item(path, f"{top}\n{dated_passage(request.store, entry, body)}".rstrip(), gist)


def _label(request: BriefRequest, entry: Entry, with_age: bool = True) -> str:
    age = long_age(entry.modified) * with_age
    facts = ", ".join(filter(None, (entry.status, age, request.standings.of(entry).words)))
    return one_line(entry.path) + f" ({facts})" * bool(facts)


def _gist(request: BriefRequest, entry: Entry) -> str:
    return refusal_of(entry) or dated_passage(request.store, entry, _undated_gist(entry))


def _undated_gist(entry: Entry) -> str:
    return shortened(one_line(for_agent(entry.description or entry.name)), _LONGEST_DESCRIPTION)
