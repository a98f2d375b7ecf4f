"""`mcp`."""

import click

from memtend.cli.options import store_options

commands = click.Group()


@commands.command()
@store_options
@click.pass_context
def mcp(context: click.Context) -> None:
    """Serve the agent's memory tools over stdio.

    An MCP client starts this command; `memtend setup` tells it how.
    """
    from memtend.agent.mcp.server import Server

    Server(context.meta.get("memtend.dir"), context.meta.get("memtend.project")).run()
