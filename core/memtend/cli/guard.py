"""The command `guard`."""

from typing import TYPE_CHECKING, Literal

import click

from memtend.base.clock import local_time
from memtend.base.person import require_person
from memtend.cli.locks import note_backstop
from memtend.cli.options import ANY_ENTRY, json_option, with_store
from memtend.cli.output import Cell, note, print_json, print_table, say
from memtend.store.references import find_path
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.agent.guards import Replay
    from memtend.history.guards import Guard

commands = click.Group()


@commands.command()
@click.argument("entry", type=ANY_ENTRY)
@click.argument("mode", type=click.Choice(["ask", "deny", "off"]), required=False)
@with_store
@click.option("--replay", is_flag=True, help="Only show which past calls it would have stopped.")
@json_option
def guard(
    store: Store,
    entry: str,
    mode: Literal["ask", "deny", "off"] | None,
    replay: bool,
    as_json: bool,
) -> None:
    """Ask about, or refuse, the calls that an entry's triggers match.

    The guard takes a copy of the triggers, so run this again after you edit them. With no mode, it
    shows the entry's guard, or sets `ask` if there is none. A guard is a reminder, not a sandbox.

    JSON: {path, mode, commands, files}, or for a replay {calls, matches: [{session, tool, input}]}
    """
    from memtend.agent import guards

    if replay:
        if mode:
            raise click.UsageError("--replay changes nothing, so it takes no mode.")
        _report_replay(guards.replay(store, guards.guard_for(store, entry)), as_json)
        return
    store.catch_up()
    path = find_path(store.catalog, store.history, entry)
    if mode == "off":
        guards.disarm(store, path)
        note_backstop()
    elif mode or not store.history.guards.get(path):
        require_person("arm a guard", store.actor)
        wanted = guards.guard_for(store, path, mode or "ask")
        if not as_json:
            note(guards.summary_of(guards.replay(store, wanted)))
        guards.arm(store, wanted)
        note_backstop()
        _note_missing_hooks(store)
    _report(store, path, store.history.guards.get(path), as_json)


def _note_missing_hooks(store: Store) -> None:
    from memtend.agent.doctor.survey import find_installs

    for install in find_installs(store.project):
        if install.missing_events:
            note(f"{install.client.title} will not heed it until you run {install.setup_command}.")


def _report(store: Store, path: str, armed: "Guard | None", as_json: bool) -> None:
    from memtend.search.entry_triggers import written_triggers

    triggers = armed.triggers if armed else []
    if as_json:
        kinds = {kind: [it for of, it in triggers if of == kind] for kind in ("commands", "files")}
        print_json({"path": path, "mode": armed.mode if armed else "off", **kinds})
    elif not armed:
        say(f"{path} stops no calls.")
    else:
        verb = "asks before" if armed.mode == "ask" else "refuses"
        say(f"{path} {verb}: {armed.patterns}")
    entry = store.catalog.entry(path)
    if armed and entry and armed.differs_from(written_triggers(entry)):
        note(f"The entry has other triggers now. Add `{armed.mode}` to arm those instead.")


def _report_replay(tried: "Replay", as_json: bool) -> None:
    from memtend.agent.guards import summary_of

    if as_json:
        keys = ("session", "tool", "input")
        matches = [{key: getattr(match, key) for key in keys} for match in tried.matches]
        print_json({"calls": tried.calls, "matches": matches})
        return
    if tried.matches:
        print_table(
            [
                Cell(local_time(it.time), "dim"),
                Cell(it.session[:8], "cyan"),
                Cell(it.part),
            ]
            for it in tried.matches
        )
    say(summary_of(tried))
