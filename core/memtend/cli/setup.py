"""Connecting to a client or a shell: `setup` and `doctor`, and the commands that those call."""

import gc
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from memtend.base.characters import counted
from memtend.base.errors import NoStoreError
from memtend.base.paths import abbreviate, config_home
from memtend.base.settings import KEEP_SESSIONS, KEYS_TABLE, config_path
from memtend.cli.options import Group, json_option, yes_option
from memtend.cli.output import (
    confirm,
    note,
    print_diff,
    print_json,
    progress_bar,
    say,
    someone_is_there,
)
from memtend.cli.store_choice import choice_in, chosen_folder, open_store, store_options
from memtend.machine.clients import CLIENTS, SERVER, Client
from memtend.search.semantic.status import has_table, model_folder
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.agent.setup.items import Item
    from memtend.agent.setup.plan import Edit

commands = click.Group()
_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}
_ABOUT_KEEPING = """
Clients delete old transcripts: Claude Code after {days}. memtend can keep a copy of each,
past ones too, to search and to propose memories from. The copies stay on this machine, in a
folder that only you can read, but they are exact and unencrypted: any secret that was pasted
into a session is in them. To leave projects out, list them as sessions.exclude in
{config}."""
_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command()
@store_options
@click.option("--remove", is_flag=True, help="Delete the model, and go back to keywords.")
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
def semantic(remove: bool) -> None:
    """Let recall and search go by meaning as well as by words.

    Downloads a model of 24 MB from huggingface.co, once, and keeps its word vectors for prompts.
    With the extra `memtend[semantic]`, the whole model also serves searches of entries and of kept
    sessions. No text leaves this machine.
    """
    from memtend.search.semantic import download

    if remove:
        removed = download.remove()
        say("Removed the model. Recall goes by keywords." if removed else "No model is set up.")
        return
    if download.must_download():
        note(f"Downloading {download.REPOSITORY} to {abbreviate(model_folder().parent)}")
    download.install()
    # Without a store the model is still of use: entries are embedded as they come.
    with suppress(NoStoreError), open_store(click.get_current_context()) as store:
        say(f"Embedded {counted(_embed(store), 'entry', 'entries')}.")
    if sessions := download.has_extra() and _embed_sessions():
        say(f"Embedded {counted(sessions, 'session')}.")
    say("Recall and search now also go by meaning.")


@commands.group(cls=Group, invoke_without_command=True, subcommand_metavar="[CLIENT]")
@store_options
@click.option("--remove", is_flag=True, help="Take memtend out of CLIENT again.")
@yes_option
@click.pass_context
def setup(context: click.Context, remove: bool, yes: bool) -> None:
    """Connect an agent: install the hooks and the MCP server.

    With no CLIENT, print the MCP settings for any other client.
    """
    if context.invoked_subcommand is None:
        if remove or yes:
            context.fail(f"Name the client: {', '.join(CLIENTS)}.")
        note(f"Run `memtend setup {'|'.join(CLIENTS)}`. For any other MCP client, use:")
        say(_snippet(chosen_folder(context)))


@commands.command()
@store_options
@json_option
@click.pass_context
def doctor(context: click.Context, as_json: bool) -> None:
    """Find out why the agent does not remember, and how to fix it.

    Run it where the agent runs. The severity is `ok`, `warning` or `error`, and any error makes
    the exit status 1.

    JSON: [{check, severity, message, fix}]
    """
    from memtend.agent.doctor.diagnosis import diagnose
    from memtend.agent.doctor.survey import Finding

    findings = diagnose(chosen_folder(context), choice_in(context).project)
    fix = "Until it is mended, the panes use their defaults."
    findings += [("config", Finding("warning", each, fix)) for each in _mistakes_for_panes()]
    if as_json:
        print_json([{"check": check, **finding._asdict()} for check, finding in findings])
    else:
        for _, (severity, message, fix) in findings:
            say(f"{severity:9}{message}", _COLOURS[severity])
            if fix:
                say(f"{'':9}{fix}")
    if any(finding.severity == "error" for _, finding in findings):
        sys.exit(1)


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
@click.option("--plugin", is_flag=True, hidden=True)
@click.pass_context
def mcp(context: click.Context, plugin: bool) -> None:
    """Serve the agent's memory tools over stdio.

    An MCP client starts this command; `memtend setup` tells it how.
    """
    # The client waits only seconds for this, and a fifth of it would go on looking for garbage.
    gc.disable()
    from memtend.agent.mcp.server import Server

    gc.freeze()
    gc.enable()
    choice = choice_in(context)
    folder = chosen_folder(context) if choice.is_global else choice.folder
    Server(folder, choice.project, choice.role or "", plugin=plugin).run()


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


def _embed(store: Store) -> int:
    from memtend.search.semantic.meaning import read_pending

    store.catch_up()
    with progress_bar("Embedding entries") as progress:
        return read_pending(store.catalog, progress)


def _embed_sessions() -> int:
    from memtend.sessions.archive import Sessions

    if not Sessions.exists():
        return 0
    with Sessions.open() as sessions:
        sessions.level_index()
        with progress_bar("Embedding sessions") as progress:
            return sessions.index.embed_pending(progress)


def _add_client(client: Client) -> None:
    @setup.command(
        client.name,
        help=f"Give {client.title} memtend's hooks and tools.\n\n"
        "It sums up the change, asks, and keeps a backup. With `--dir`, the agent always gets that "
        "memory folder.",
    )
    @store_options
    @click.option("--local", is_flag=True, help="For this project only, or for --project DIR.")
    @click.option("--remove", is_flag=True, help="Take memtend out again.")
    @click.option("--diff", is_flag=True, help="Show the change in full.")
    @click.option(
        "--keep-sessions/--no-keep-sessions",
        "keep",
        default=None,
        help="Whether hooks keep every project's transcripts. --yes does not answer this.",
    )
    @yes_option
    @click.pass_context
    def command(
        context: click.Context,
        local: bool,
        remove: bool,
        diff: bool,
        keep: bool | None,
        yes: bool,
        no_mcp: bool = False,
        no_statusline: bool = False,
    ) -> None:
        checkout = _checkout(choice_in(context).project, local)
        if remove and keep is not None:
            raise click.UsageError("--remove does not go with a choice about keeping sessions.")
        if remove:
            _remove(client, checkout, diff, yes)
        else:
            parts = {"mcp": not no_mcp, "status_line": not no_statusline}
            _install(client, checkout, chosen_folder(context), keep, diff, yes, **parts)

    if client.served:
        about = "Do without the MCP server and its tools: each hook starts a process."
        click.option("--no-mcp", is_flag=True, help=about)(command)
    if client.name == "claude":
        click.option("--no-statusline", is_flag=True, help="Do without the status line.")(command)


for _client in CLIENTS.values():
    _add_client(_client)
setup.add_command(semantic)


def _checkout(project: Path | None, local: bool) -> Path | None:
    from memtend.folder.discovery import checkout_of

    if project and not local:
        raise click.UsageError("To set up that one project, add --local.")
    if project and not project.is_dir():
        raise click.UsageError(f"The project {project} is not a folder.")
    return checkout_of(project or Path.cwd()) if local else None


def _install(
    client: Client,
    checkout: Path | None,
    folder: Path | None,
    keep: bool | None,
    diff: bool,
    yes: bool,
    mcp: bool,
    status_line: bool,
) -> None:
    from memtend.agent.setup.items import items_to_install
    from memtend.agent.setup.launcher import INSTALL_ADVICE, check_starts, this_install
    from memtend.agent.setup.plan import plan_install
    from memtend.agent.setup.status_line import advice

    launcher = this_install(client.name, folder)
    check_starts(launcher)
    items = items_to_install(client.name, launcher, checkout, mcp=mcp, status_line=status_line)
    edits = plan_install(items)
    _show(edits, items, diff)
    if launcher.is_temporary:
        note(f"Warning: this memtend is in a throwaway cache. {INSTALL_ADVICE}")
    if folder and not folder.is_dir():
        note(f"Warning: {folder} does not exist yet. Start it with `memtend init --dir`.")
    if edits:
        _apply(edits, diff, yes)
        say(f"{client.title} is set up. {client.next_step}", "green")
    else:
        say(f"{client.title} is already set up.{' Nothing changed.' * (keep is None)}")
    if client.name == "claude" and status_line and (how := advice(launcher, checkout)):
        say(how)
    _settle_keeping(keep, yes)
    if edits and not has_table():
        say("To recall by meaning too, run `memtend setup semantic`. It downloads 24 MB.")


def _settle_keeping(keep: bool | None, yes: bool) -> None:
    """Record the flag, or else ask once. `--yes` is no answer to this question."""
    from memtend.agent.setup.plan import choose_keeping
    from memtend.sessions.policy import client_retention_days, is_keeping

    if keep is None and not KEEP_SESSIONS.is_set() and not yes and someone_is_there():
        days = counted(client_retention_days(Path.cwd()), "day")
        note(_ABOUT_KEEPING.format(days=days, config=abbreviate(config_path())))
        keep = click.confirm("Keep transcripts?", err=True)
    if keep is not None:
        choose_keeping(keep)
    if is_keeping():
        say("Transcripts are kept from the next session on. `memtend sessions status` says more.")
    else:
        say("Transcripts are not kept. To keep them, run this again with --keep-sessions.")


def _remove(client: Client, checkout: Path | None, diff: bool, yes: bool) -> None:
    from memtend.agent.setup import plugin
    from memtend.agent.setup.backstop import keep_in_step
    from memtend.agent.setup.items import items_to_remove
    from memtend.agent.setup.launcher import this_install
    from memtend.agent.setup.plan import plan_removal
    from memtend.agent.setup.settings_file import read_settings
    from memtend.base.person import require_person
    from memtend.folder.discovery import claude_settings
    from memtend.machine.enforcement import enforced_anywhere

    items = items_to_remove(client.name, this_install(client.name), checkout)
    edits = plan_removal(items)
    if not edits:
        scope = "this project" if checkout else "your user; a project's set-up needs --local"
        say(f"Nothing changed: {client.title} is not set up for {scope}.")
        return
    if enforced := enforced_anywhere():
        require_person(f"take out the hooks that uphold their {enforced}")
    installed = [item for item in items if item.installed(read_settings(item.path).values)]
    _show(edits, installed, diff)
    _apply(edits, diff, yes)
    settings = (values for _, values in claude_settings(checkout or Path.cwd()))
    if client.name == "claude" and plugin.is_enabled(settings):
        say(f"The plugin takes over. To remove it too: claude plugin uninstall {plugin.PLUGIN}")
        if remark := keep_in_step():
            say(remark)
    else:
        say(f"memtend is out of {client.title}. Memory and history are as they were.", "green")


def _show(edits: list["Edit"], items: list["Item"], diff: bool) -> None:
    from memtend.agent.setup.plan import summary_of

    if diff:
        _show_diff(edits)
    for line in summary_of(edits, items):
        say(line)


def _show_diff(edits: list["Edit"]) -> None:
    from memtend.text.diff import diff_lines
    from memtend.text.secrets import mask

    for path, before, after in edits:
        say(abbreviate(path), "yellow")
        lines = diff_lines(before or "", after or "", context=2)
        print_diff(line._replace(text=mask(line.text)) for line in lines)


def _apply(edits: list["Edit"], diff: bool, yes: bool) -> None:
    from memtend.agent.setup.plan import apply_edits

    if not (yes or _agrees_unseen(edits, diff)):
        confirm("Make this change?")
    if backups := apply_edits(edits):
        say(f"Backup: {', '.join(map(abbreviate, backups))}")


def _agrees_unseen(edits: list["Edit"], diff: bool) -> bool:
    """Ask, with the offer to show the change in full first."""
    if diff:
        return False
    if not someone_is_there():
        note("--diff shows the change in full.")
        return False
    question = "Make this change? d shows it in full [y/d/N]"
    answer = click.prompt(question, "n", show_default=False, err=True).strip().lower()
    if answer in ("d", "diff"):
        _show_diff(edits)
        return False
    if answer not in ("y", "yes"):
        raise click.Abort
    return True


def _snippet(folder: Path | None) -> str:
    from memtend.agent.setup.launcher import this_install

    return json.dumps({"mcpServers": {SERVER: this_install("", folder).server()}}, indent=2)


def _mistakes_for_panes() -> list[str]:
    """Those in `[keys]` and in themes. Textual is loaded only for someone who has either."""
    if not (KEYS_TABLE.read_or_default() or (config_home() / "themes").is_dir()):
        return []
    from memtend_tui.keymap import keymap_mistakes
    from memtend_tui.themes import theme_mistakes

    return keymap_mistakes() + theme_mistakes()
