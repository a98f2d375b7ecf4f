"""The `completion` command."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

commands = click.Group()

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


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
