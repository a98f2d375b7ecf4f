"""`mcp`."""

import click

from memtend.cli.options import chosen_folder, store_options

commands = click.Group()


@commands.command()
@store_options
@click.pass_context
def mcp(context: click.Context) -> None:
    """Serve the agent's memory tools over stdio.

    An MCP client starts this command; `memtend setup` tells it how.
    """
    from memtend.agent.mcp.server import Server

    meta = context.meta
    folder = chosen_folder(context) if meta.get("memtend.global") else meta.get("memtend.dir")
    Server(folder, meta.get("memtend.project"), meta.get("memtend.role", "")).run()
