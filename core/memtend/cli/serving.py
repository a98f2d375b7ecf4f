"""The `mcp` command."""

import click

from memtend.cli.choosing import choice_in, chosen_folder, store_options

commands = click.Group()


@commands.command()
@store_options
@click.pass_context
def mcp(context: click.Context) -> None:
    """Serve the agent's memory tools over stdio.

    An MCP client starts this command; `memtend setup` tells it how.
    """
    from memtend.agent.mcp.server import Server

    choice = choice_in(context)
    folder = chosen_folder(context) if choice.is_global else choice.folder
    Server(folder, choice.project, choice.role or "").run()
