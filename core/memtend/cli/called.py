"""The commands that a client or a shell calls: `hook`, `mcp` and `completion`."""

import sys

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from memtend.cli.options import choice_in, chosen_folder, store_options
from memtend.machine.clients import CLIENTS

commands = click.Group()


_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@commands.command()
@click.option("--client", type=click.Choice(list(CLIENTS)), help="Which client is calling.")
@store_options
def hook(client: str | None) -> None:
    """Answer one of the client's hooks, given its payload on stdin.

    `memtend setup` installs it. It always exits 0; `memtend doctor` shows its failures.
    """
    from memtend.agent.hooks.main import run

    run(sys.argv[1:])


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


@commands.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a shell script that completes commands, entries and types.

    \b
    ~/.bashrc:                   eval "$(memtend completion bash)"
    ~/.zshrc, after compinit:    eval "$(memtend completion zsh)"
    ~/.config/fish/config.fish:  memtend completion fish | source
    """
    root = context.find_root().command
    click.echo(_SHELLS[shell](root, {}, "memtend", "_MEMTEND_COMPLETE").source())
