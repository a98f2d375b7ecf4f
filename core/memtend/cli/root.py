"""The top-level command: finds subcommands, and turns failures into messages."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from memtend.base.characters import printable
from memtend.base.errors import MemtendError, NoStoreError, UnwritableError
from memtend.base.person import agents_session
from memtend.cli.options import Group, json_option
from memtend.cli.output import note
from memtend.cli.store_choice import choice_in, store_options, stranded_hints

# The headings of the help, and the commands under each.
SECTIONS = {
    "Start": "open demo setup doctor completion",
    "Read": "list show find search recall status log",
    "Change": "add edit rename retype index archive prune forget",
    "Take back": "undo redo revert restore",
    "Keep it trustworthy": "check sweep verify merge split lock unlock",
    "Brief the agent": "context promote demote brief handoff journal tier guard prompt init",
    "Learn from sessions": "sessions catch inbox entities audit synthesize recommendations",
    "Other stores and machines": "stores move copy sync adopt export import",
    "Called by the agent's client": "hook mcp statusline",
}
# The modules of this package, and the commands in the `commands` group of each.
MODULES = {
    "audit": "audit",
    "brief": "brief handoff journal tier prompt",
    "context": "context",
    "edit": "init add edit rename retype index archive prune forget",
    "entities": "entities",
    "guard": "guard",
    "history": "status log undo redo revert restore",
    "inbox": "catch inbox",
    "launch": "demo open statusline",
    "promotion": "promote demote",
    "locks": "lock unlock",
    "read": "list show",
    "search": "find search recall",
    "sessions": "sessions",
    "setup": "setup doctor hook mcp completion",
    "stores": "stores move copy",
    "sweep": "check sweep merge split",
    "sync": "sync adopt export import",
    "synthesis": "synthesize recommendations",
    "verify": "verify",
}
_MODULES = {name: module for module, names in MODULES.items() for name in names.split()}

# The commands that name a mistake in each table of config.toml. `brief`, `check`, `sweep` and
# `doctor` have theirs in what they report.
_TABLE_USERS = {
    "audit": "audit",
    "budget": "recall",
    "catch": "catch inbox",
    "global": "init recall stores move copy",
    "model": "catch synthesize verify",
    "sessions": "sessions setup audit",
    "sync": "sync",
    "verify": "verify",
}


class Root(Group):
    """A group that imports a command's module only when the command is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return " ".join(SECTIONS.values()).split()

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
        for heading, names in SECTIONS.items():
            found = [command for name in names.split() if (command := self.get_command(ctx, name))]
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{each.name:{width}}", each.get_short_help_str(80)) for each in found]
                )

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Windows would give a pipe or a file a code page that lacks most characters.
            encoding = "utf-8" if sys.platform == "win32" else None
            sys.stdout.reconfigure(encoding=encoding, errors="replace")
        try:
            with _naming_config_mistakes(ctx):
                return super().invoke(ctx)
        except NoStoreError as error:
            way_out = _how_to_start(ctx)
            advice = (
                [error.way_out] if error.way_out else [way_out, *stranded_hints(ctx, error.default)]
            )
            lines = [str(error), *advice]
            raise click.ClickException(printable("\n".join(lines))) from error
        except MemtendError as error:
            raise click.ClickException(printable(str(error) + _about_sandbox(error))) from error
        except BrokenPipeError:
            raise  # Click ends quietly: whoever was reading has seen enough.
        except OSError as error:
            _drop_unwritable_output()
            if sys.platform == "win32" and (error.errno, error.filename) == (errno.EINVAL, None):
                ctx.exit(1)  # That is how Windows reports a broken pipe.
            raise click.ClickException(
                printable(_explain(error) + _about_sandbox(error))
            ) from error


@click.group(
    cls=Root,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@store_options
@json_option
@click.version_option(package_name="memtend", message="%(prog)s %(version)s")
@click.pass_context
def memtend(context: click.Context, as_json: bool) -> None:
    """Watch and tend an AI agent's memory folder. With no command, open the four panes.

    ENTRY is a path in the folder, a file stem or the name in an entry's header.
    """
    if context.invoked_subcommand is None:
        from memtend.cli.launch import open_panes

        if as_json:
            context.fail("--json needs a command, such as `status`.")
        open_panes(context)


@contextmanager
def _naming_config_mistakes(context: click.Context) -> Iterator[None]:
    """After the command, so that a mistake that stopped it is not named twice."""
    failure = ""
    try:
        yield
    except MemtendError as error:
        failure = str(error)
        raise
    finally:
        command = context.invoked_subcommand
        if tables := [name for name, users in _TABLE_USERS.items() if command in users.split()]:
            from memtend.base.settings import mistakes

            for mistake in mistakes(*tables):
                if mistake.message not in failure:
                    note(mistake.message + mistake.consequence)


def _how_to_start(context: click.Context) -> str:
    if folder := choice_in(context).folder:
        from shlex import quote

        return f"Check the path, or create it with `memtend init --dir {quote(str(folder))}`."
    return "Name one with --dir, or create one with `memtend init`."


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


def _about_sandbox(error: Exception) -> str:
    """Otherwise an agent would set about mending permissions that are sound."""
    is_denied = isinstance(error, OSError) and error.errno in (
        errno.EROFS,
        errno.EPERM,
        errno.EACCES,
    )
    if agents_session() is None or not (is_denied or isinstance(error, UnwritableError)):
        return ""
    return (
        "\nThis is an agent's shell, and its sandbox may be the cause. "
        "Use memtend's MCP tools, or ask the user to run the command."
    )
