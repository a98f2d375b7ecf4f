"""The commands `find`, `search` and `recall`."""

from typing import TYPE_CHECKING

import click

from memtend.cli.options import (
    json_option,
    limit_option,
    with_filter,
    with_store_or_all,
    with_store_or_global,
)
from memtend.cli.output import (
    Cell,
    note,
    note_failure,
    place_json,
    print_json,
    print_table,
    say,
    type_cell,
)
from memtend.search.hits import Filter, Hit
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.machine.search import Found

commands = click.Group()

_text_argument = click.argument("words", nargs=-1, required=True, metavar="TEXT")


@commands.command()
@_text_argument
@with_store_or_all
@with_filter
@limit_option(10)
@json_option
def find(
    store: Store | None, words: tuple[str, ...], where: Filter, limit: int, as_json: bool
) -> None:
    """Find entries by file name, name or description.

    Abbreviations, typos and any word order will do.

    JSON, best first: [{path, name, description, type, snippet}]
    """
    text = " ".join(words)
    nothing = "Nothing found. `memtend search` also looks inside the entries."
    if store:
        _report(store.find(text, limit=limit, where=where), as_json, nothing)
        return
    from memtend.machine.search import Jump
    from memtend.machine.stores import find_places

    _report_all(Jump(find_places(), where, note_failure).find(text, limit), as_json, nothing)


@commands.command()
@_text_argument
@with_store_or_all
@with_filter
@limit_option(10)
@json_option
def search(
    store: Store | None, words: tuple[str, ...], where: Filter, limit: int, as_json: bool
) -> None:
    """Search the full text of the entries.

    TEXT may be a whole sentence. No character in it has a special meaning.

    JSON, best first: [{path, name, description, type, snippet}]
    """
    text, nothing = " ".join(words), "Nothing found."
    if store:
        store.may_fork = True
        _report(store.search(text, limit=limit, where=where), as_json, nothing)
        return
    from memtend.machine.search import search as search_stores
    from memtend.machine.stores import find_places

    _report_all(search_stores(find_places(), text, limit, where, note_failure), as_json, nothing)


@commands.command()
@click.argument("words", nargs=-1, metavar="[TEXT]")
@with_store_or_global
@click.option("--command", metavar="TEXT", help="Show what this shell command would bring up.")
@click.option("--file", metavar="PATH", help="Show what changing this file would bring up.")
@limit_option(None, "List only the entries, and at most N.")
@json_option
def recall(
    store: Store,
    alone: bool,
    words: tuple[str, ...],
    command: str | None,
    file: str | None,
    limit: int | None,
    as_json: bool,
) -> None:
    """Show what a prompt, or a tool call, would get.

    That is at most one passage, pointers to other entries, and the files changed last time. Unlike
    `search`, it often gives nothing. `given` is passage or pointer.

    JSON, best first: [{path, name, description, type, snippet, given, standing}]
    """
    from memtend.agent.prompt_context import MOST_RECALLED, context_for, global_context

    if bool(words) == (command is not None or file is not None):
        raise click.UsageError("Give either TEXT, or --command or --file.")
    store.catch_up()
    if not words:
        _report_call(store, command or "", file, limit, as_json)
        return
    if alone:
        context = global_context(store, " ".join(words))
    else:
        context = context_for(store, " ".join(words), limit=limit or MOST_RECALLED)
    if as_json:
        hits = context.hits[:limit]
        print_json([_json(hit) | {"given": hit.given, "standing": hit.standing} for hit in hits])
    elif context.text and not limit:
        say(context.text)
    else:
        _report(list(context.hits[:limit]), as_json, "No entry fits well enough.")


def _report_call(
    store: Store, command: str, file: str | None, limit: int | None, as_json: bool
) -> None:
    from memtend.agent.call_context import MOST_TRIGGERED, call_in_project, notes_on, triggered_by
    from memtend.machine.global_store import global_beside
    from memtend.search.hits import hit as hit_of

    with global_beside(store) as shared:
        stores = [store, shared] if shared else [store]
        found = triggered_by(stores, call_in_project(store, command, file))
        if found and not as_json and not limit:
            say(notes_on(found[:MOST_TRIGGERED]))
        else:
            hits = [hit_of(it.entry, 1, it.why)._replace(path=it.path) for it in found[:limit]]
            _report(hits, as_json, "That call brings up no entry.")


def _report(hits: list[Hit], as_json: bool, when_empty: str) -> None:
    if as_json:
        print_json(list(map(_json, hits)))
    elif hits:
        print_table(map(_row, hits))
    else:
        note(when_empty)


def _report_all(found: list["Found"], as_json: bool, when_empty: str) -> None:
    if as_json:
        print_json([_json(hit) | place_json(place) for place, hit in found])
    elif found:
        print_table([Cell(place.label, "cyan"), *_row(hit)] for place, hit in found)
    else:
        note(when_empty)


def _json(hit: Hit) -> dict[str, object]:
    return {key: getattr(hit, key) for key in ("path", "name", "description", "type", "snippet")}


def _row(hit: Hit) -> list[Cell]:
    text = (f"({hit.standing}) " if hit.standing else "") + (hit.snippet or hit.description)
    return [type_cell(hit.type), Cell(hit.path), Cell(text, "dim")]
