"""`find`, `search` and `recall`."""

import click

from memtend.cli.options import json_option, limit_option, with_filter, with_store
from memtend.cli.output import Cell, note, print_json, print_table, say
from memtend.cli.reports import type_cell
from memtend.search.filters import Filter
from memtend.search.hits import Hit
from memtend.store.store import Store

commands = click.Group()

_text_argument = click.argument("words", nargs=-1, required=True, metavar="TEXT")


@commands.command()
@_text_argument
@with_store
@with_filter
@limit_option(10)
@json_option
def find(store: Store, words: tuple[str, ...], where: Filter, limit: int, as_json: bool) -> None:
    """Find entries by file name, name or description.

    Abbreviations, typos and any word order will do.

    JSON, best first: [{path, name, description, type, snippet}]
    """
    hits = store.find(" ".join(words), limit=limit, where=where)
    _report(hits, as_json, "Nothing found. `memtend search` also looks inside the entries.")


@commands.command()
@_text_argument
@with_store
@with_filter
@limit_option(10)
@json_option
def search(store: Store, words: tuple[str, ...], where: Filter, limit: int, as_json: bool) -> None:
    """Search the full text of the entries.

    TEXT may be a whole sentence. No character in it has a special meaning.

    JSON, best first: [{path, name, description, type, snippet}]
    """
    _report(store.search(" ".join(words), limit=limit, where=where), as_json, "Nothing found.")


@commands.command()
@_text_argument
@with_store
@limit_option(None, "List only the entries, and at most N.")
@json_option
def recall(store: Store, words: tuple[str, ...], limit: int | None, as_json: bool) -> None:
    """Show what a prompt would get.

    That is who it names, the entries that fit it well, and the files changed last time. Unlike
    `search`, it often gives nothing.

    JSON, best first: [{path, name, description, type, snippet}]
    """
    from memtend.agent.prompt_context import MOST_RECALLED, context_for

    store.catch_up()
    context = context_for(store, " ".join(words), limit=limit or MOST_RECALLED)
    if context.text and not as_json and not limit:
        say(context.text)
    else:
        _report(list(context.hits[:limit]), as_json, "No entry fits well enough.")


def _report(hits: list[Hit], as_json: bool, when_empty: str) -> None:
    if as_json:
        keys = ("path", "name", "description", "type", "snippet")
        print_json([{key: getattr(hit, key) for key in keys} for hit in hits])
    elif hits:
        print_table(
            [type_cell(hit.type), Cell(hit.path), Cell(hit.snippet or hit.description, "dim")]
            for hit in hits
        )
    else:
        note(when_empty)
