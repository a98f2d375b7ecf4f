"""The top-level command: finds subcommands, and turns failures into messages."""

import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from memtend.base.errors import MemtendError, NoStoreError
from memtend.base.text import printable
from memtend.cli.options import store_options

# Heading in the help, module of this package, and the commands in that module's `commands` group.
GROUPS = (
    ("Start", "launch", ("demo",)),
    ("Connect an agent", "connecting", ("setup", "doctor")),
    ("Read", "reading", ("list", "show")),
    ("Search", "searching", ("find", "search", "recall")),
    ("Write", "writing", ("add", "edit", "rename", "retype", "index")),
    ("Between stores", "transferring", ("move", "copy")),
    ("Remove", "removing", ("archive", "prune", "forget")),
    ("Review", "reviewing", ("status", "log")),
    ("Keep it trustworthy", "checking", ("check", "sweep")),
    ("Every project and role", "stores", ("stores",)),
    ("Every machine", "syncing", ("sync",)),
    ("Move a memory", "moving", ("adopt", "export", "import")),
    ("Past sessions", "sessions", ("sessions",)),
    ("Catch what mattered", "catching", ("catch", "inbox")),
    ("What agents did", "auditing", ("audit",)),
    ("Learn from the week", "synthesizing", ("synthesize", "recommendations")),
    ("Take back", "restoring", ("undo", "redo", "revert", "restore")),
    ("People and projects", "entities", ("entities",)),
    ("Brief the agent", "briefing", ("brief", "handoff", "journal", "tier", "prompt", "init")),
    ("Called by the agent's client", "hooking", ("hook",)),
    ("Serve", "serving", ("mcp",)),
    ("Shell", "completion", ("completion",)),
)
_MODULES = {name: module for _, module, names in GROUPS for name in names}


class Root(click.Group):
    """A group that imports a command's module only when the command is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        group: click.Group = import_module(f"memtend.cli.{_MODULES[cmd_name]}").commands
        return group.commands[cmd_name]

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            from difflib import get_close_matches

            guess = "".join(
                f" Did you mean '{n}'?" for n in get_close_matches(args[0], _MODULES, 1)
            )
            ctx.fail(f"No such command {args[0]!r}.{guess}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for heading, _, names in GROUPS:
            found = [command for name in names if (command := self.get_command(ctx, name))]
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{each.name:{width}}", each.get_short_help_str(80)) for each in found]
                )

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        try:
            return super().invoke(ctx)
        except NoStoreError as error:
            from memtend.cli.stores import stranded_hints

            way_out = "Name one with --dir, or run `memtend` in a terminal to create one."
            lines = [str(error), way_out, *stranded_hints(ctx, error.default)]
            raise click.ClickException(printable("\n".join(lines))) from error
        except MemtendError as error:
            raise click.ClickException(printable(str(error))) from error
        except BrokenPipeError:
            raise  # Click ends quietly: whoever was reading has seen enough.
        except OSError as error:
            _drop_unwritable_output()
            raise click.ClickException(printable(_explain(error))) from error


def _drop_unwritable_output() -> None:
    """Python would try to write it again on exit, then complain and change the exit status."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _explain(error: OSError) -> str:
    subject = f"Cannot use {error.filename}" if error.filename else "Cannot read or write"
    return (
        f"{subject}: {error.strerror or error}. "
        "Check the path, its permissions and the free space, then try again."
    )


@click.group(
    cls=Root,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@store_options
@click.version_option(package_name="memtend", message="%(prog)s %(version)s")
@click.pass_context
def memtend(context: click.Context) -> None:
    """Watch and tend an AI agent's memory folder. With no command, open the four panes.

    ENTRY is a path in the folder, a file stem or the name in an entry's header.
    """
    if context.invoked_subcommand is None:
        from memtend.cli.launch import open_panes

        open_panes(context)
