"""The `hook` command, for the help and the docs: `main` runs it before click is loaded."""

import sys

import click

from memtend.cli.choosing import store_options
from memtend.machine.clients import CLIENTS

commands = click.Group()


@commands.command()
@click.option("--client", type=click.Choice(list(CLIENTS)), help="Which client is calling.")
@store_options
def hook(client: str | None) -> None:
    """Answer one of the client's hooks, given its payload on stdin.

    `memtend setup` installs it. It always exits 0; `memtend doctor` shows its failures.
    """
    from memtend.agent.hooks.main import run

    run(sys.argv[1:])
