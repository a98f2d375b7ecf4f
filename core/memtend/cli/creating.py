"""The `init` command."""

from pathlib import Path

import click

from memtend.base.errors import NoStoreError
from memtend.base.paths import abbreviate
from memtend.cli.choosing import choice_in, open_store, store_options
from memtend.cli.options import json_option
from memtend.cli.output import print_json, say
from memtend.machine.global_store import create_global
from memtend.store.new_store import Layout
from memtend.store.store import Store

commands = click.Group()


@commands.command()
@store_options
@click.option(
    "--layout",
    type=click.Choice(["typed", "plain"]),
    default="typed",
    help="typed (the default) has MEMORY.md, as in Claude Code; plain has index.md and subfolders.",
)
@json_option
@click.pass_context
def init(context: click.Context, layout: Layout, as_json: bool) -> None:
    """Create a memory folder: at --dir, or else where the agent will look for it.

    With --role, that is .claude/agent-memory/NAME in the project, or NAME inside --dir.
    A folder that already has an index is left as it is.

    JSON: {dir, created}
    """
    try:
        with open_store(context) as store:
            root: Path = store.root
            created = store.status().index.path is None
    except NoStoreError as error:
        root, created = error.default, True
    if choice_in(context).is_global:
        create_global(layout)
    Store.create(root, layout).close()
    if as_json:
        print_json({"dir": str(root), "created": created})
    elif created:
        say(f"Created {abbreviate(root)}. `memtend setup` connects an agent to it.")
    else:
        say(f"{abbreviate(root)} is already a memory folder. Nothing changed.")
