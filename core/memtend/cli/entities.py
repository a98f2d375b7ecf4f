"""The `entities` commands: people, projects and organisations."""

import click

from memtend.base.clock import iso, long_age
from memtend.cli.options import ENTRY, Group, json_option, with_store
from memtend.cli.output import (
    Cell,
    entry_json,
    note,
    print_json,
    print_table,
    report_operation,
    say,
)
from memtend.cli.store_choice import store_options
from memtend.entities import profiles, unknown
from memtend.search.entities import KINDS
from memtend.store.store import Store

commands = click.Group()


@commands.group(cls=Group, invoke_without_command=True, subcommand_metavar="[COMMAND]")
@store_options
@json_option
@click.pass_context
def entities(context: click.Context, as_json: bool) -> None:
    """Know the people, projects and organisations in memory.

    With no command, list them.

    JSON: [{path, name, kind, aliases}]
    """
    if context.invoked_subcommand is None:
        context.invoke(list_, as_json=as_json)


@entities.command("list")
@with_store
@json_option
def list_(store: Store, as_json: bool) -> None:
    """List them.

    JSON: [{path, name, kind, aliases}]
    """
    found = profiles.entities(store)
    if as_json:
        print_json([entity._asdict() for entity in found])
    elif found:
        print_table(
            [Cell(kind, "cyan"), Cell(name), Cell(path, "dim"), Cell(", ".join(aliases), "dim")]
            for path, name, kind, aliases in found
        )
    else:
        note("None yet. `memtend entities unknown` lists the names that keep coming up.")


@entities.command()
@click.argument("name", type=ENTRY, metavar="NAME")
@with_store
@json_option
def show(store: Store, name: str, as_json: bool) -> None:
    """Show one's memories, its sessions and when it last came up.

    JSON: {path, name, kind, aliases, last_seen, memories: [{path}], sessions: [{session}]}
    """
    entity = profiles.find_entity(store, name)
    memories, sessions, last_seen = profiles.profile(store, entity.path)
    if as_json:
        details = {
            "last_seen": iso(last_seen) if last_seen else None,
            "memories": [entry_json(entry) for entry in memories],
            "sessions": [
                {"session": info.session, "title": info.title, "ended": iso(info.ended)}
                for info in sessions
            ],
        }
        print_json(entity._asdict() | details)
        return
    say(f"{entity.name} ({entity.kind}, {entity.path})")
    if entity.aliases:
        say(f"Also called {', '.join(entity.aliases)}.")
    say(f"Last came up {long_age(last_seen)}." if last_seen else "Has not come up yet.")
    _section("Memories", [(each.modified, each.path, each.description) for each in memories])
    _section("Sessions", [(each.ended, each.session, each.title) for each in sessions])


@entities.command("unknown")
@with_store
@json_option
def unknown_(store: Store, as_json: bool) -> None:
    """List the names that keep coming up and match nothing.

    JSON, the most frequent first: [{name, count, example}]
    """
    found = unknown.unknown_names(store)
    if as_json:
        print_json([each._asdict() for each in found])
    elif found:
        print_table(
            [Cell(name), Cell(f"{count}×", "yellow"), Cell(example, "dim")]
            for name, count, example in found
        )
        note("Settle each with `memtend entities link`, `create` or `ignore`.")
    else:
        note("No unknown name keeps coming up.")


@entities.command()
@click.argument("name")
@click.argument("entry", type=ENTRY)
@with_store
@json_option
def link(store: Store, name: str, entry: str, as_json: bool) -> None:
    """Make NAME an alias of a known person, project or organisation.

    JSON: {changed, action, summary, paths}
    """
    report_operation(unknown.link_name(store, name, entry), as_json)


@entities.command()
@click.argument("name")
@click.option("--kind", type=click.Choice(KINDS), default=KINDS[0], help="The default is person.")
@with_store
@json_option
def create(store: Store, name: str, kind: str, as_json: bool) -> None:
    """Give NAME an entry of its own.

    JSON: {changed, action, summary, paths}
    """
    report_operation(unknown.create_entity(store, name, kind), as_json)


@entities.command()
@click.argument("name")
@with_store
def ignore(store: Store, name: str) -> None:
    """Stop listing NAME as unknown."""
    unknown.ignore_name(store, name)
    say(f"{name} will not be listed again.")


def _section(heading: str, rows: list[tuple[float, str, str]]) -> None:
    if rows:
        say(f"\n{heading}")
        cells = (
            [Cell(long_age(at), "dim"), Cell(key), Cell(text, "dim")] for at, key, text in rows
        )
        print_table(cells, indent="  ")
