"""What a session loads, and about what that costs."""

from contextlib import ExitStack
from pathlib import Path

import click

from memtend.agent.session_context import Cost, Load, cost_of, session_context, start_folder
from memtend.base.errors import NoStoreError
from memtend.cli.options import json_option
from memtend.cli.output import Cell, note, print_json, print_table, say
from memtend.cli.store_choice import choice_in, chosen_folder, open_store, store_options
from memtend.machine.clients import CLIENTS
from memtend.machine.global_store import global_folder, open_global
from memtend.machine.instruction_files import clients_in_use, load_instructions, name_of
from memtend.store.registry import resolved
from memtend.store.store import Store
from memtend.text.tokens import rounded

commands = click.Group()

_MOST_CONDITIONAL = 20
_PARTS = ("instructions", "index", "brief")


@commands.command()
@store_options
@click.option(
    "--client", type=click.Choice(list(CLIENTS)), help="Whose session. The default is claude."
)
@json_option
def context(client: str | None, as_json: bool) -> None:
    """List what a session here loads, with an estimate of the tokens.

    `kind` is `instructions`, `index` or `brief`, and `loaded` is `always` or `conditional`.
    `when` gives the condition in words, and `paths` a rule's globs. `tokens` is an estimate.

    JSON: [{file, kind, loaded, tokens, when, paths, scope, imported_by}]
    """
    name = client or "claude"
    click_context = click.get_current_context()
    cwd = resolved(choice_in(click_context).start_folder)
    with ExitStack() as stack:
        if store := _store_if_any(click_context):
            cwd = start_folder(stack.enter_context(store), cwd)
        loads = session_context(store, cwd, name, nested=True)
        if as_json:
            print_json(list(map(_load_json, loads)))
            return
        _print_loads(loads, cwd, name)
        for problem in load_instructions(cwd, name).problems:
            note(f"{name_of(problem.file, cwd)}: {problem.message}")
        for other in () if client else (it for it in clients_in_use() if it != name):
            tokens = rounded(cost_of(session_context(store, cwd, other)).total)
            title = CLIENTS[other].title
            say(f"{title} starts with about {tokens}: `memtend context --client {other}`", "dim")


def cost_json(cost: Cost) -> dict[str, int]:
    return {"total": cost.total, **dict(zip(_PARTS, cost, strict=True))}


def cost_line(cost: Cost) -> str:
    parts = (f"{part} {rounded(it)}" for part, it in zip(_PARTS, cost, strict=True) if it)
    return f"A session starts with an estimated {rounded(cost.total)} tokens: {', '.join(parts)}"


def _store_if_any(context: click.Context) -> Store | None:
    """Instruction files load in a project that has no memory, and so may the global brief."""
    try:
        return open_store(context)
    except NoStoreError:
        if chosen_folder(context):
            raise
        return open_global() if global_folder().is_dir() else None


def _load_json(load: Load) -> dict[str, object]:
    source = load.source
    return {
        "file": str(load.file),
        "kind": load.kind,
        "loaded": "always" if load.always else "conditional",
        "tokens": load.tokens,
        "when": load.when or None,
        "paths": list(source.globs) if source else [],
        "scope": source.scope if source else None,
        "imported_by": str(source.importer) if source and source.importer else None,
    }


def _print_loads(loads: list[Load], cwd: Path, client: str) -> None:
    title, total = CLIENTS[client].title, cost_of(loads).total
    if always := [load for load in loads if load.always]:
        say(f"{title} starts with an estimated {rounded(total)} tokens:")
        print_table((_row(load, cwd) for load in always), indent="  ")
    else:
        say(f"{title} loads nothing at the start here.")
    if later := [load for load in loads if not load.always]:
        say("\nOn a condition:")
        print_table((_row(load, cwd) for load in later[:_MOST_CONDITIONAL]), indent="  ")
        if rest := later[_MOST_CONDITIONAL:]:
            say(f"  and {len(rest):,} more, which --json lists")


def _row(load: Load, cwd: Path) -> list[Cell]:
    tokens = Cell(rounded(load.tokens), "yellow")
    if not (source := load.source):
        name = "memtend's brief" if load.kind == "brief" else load.file.name
        return [tokens, Cell(name), Cell(load.when or "memory", "dim")]
    remarks = [
        load.when,
        "managed" if source.is_read_only else "",
        f"imported by {name_of(source.importer, cwd)}" if source.importer else "",
        f"link to {name_of(source.real, cwd)}" if load.file.is_symlink() else "",
    ]
    return [tokens, Cell(name_of(load.file, cwd)), Cell(", ".join(filter(None, remarks)), "dim")]
