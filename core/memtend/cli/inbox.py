"""The commands `catch` and `inbox`."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memtend.base.characters import counted, one_line
from memtend.base.clock import iso, long_age
from memtend.cli.options import NUMBER, TYPE, Group, json_option, with_store
from memtend.cli.output import (
    Cell,
    note,
    print_diff,
    print_json,
    print_table,
    progress_bar,
    report_operation,
    say,
)
from memtend.cli.store_choice import open_store, store_options
from memtend.folder.layout import is_instruction_file
from memtend.history.records import Operation
from memtend.inbox.edits import Proposal, draft_proposal
from memtend.inbox.inbox import Inbox
from memtend.inbox.proposals import KINDS, Candidate
from memtend.machine.instruction_edits.citations import names_with_sharing
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.inbox.catcher import CatchReport

commands = click.Group()

_ids_argument = click.argument("ids", metavar="ID...", type=NUMBER, nargs=-1, required=True)


@commands.command()
@click.argument("paths", metavar="[PATH]...", type=click.Path(path_type=Path), nargs=-1)
@click.option("--again", is_flag=True, help="Also read the turns that were read before.")
@click.option("--rules", is_flag=True, help="Use the built-in rules, even if a model is set.")
@with_store
@json_option
def catch(store: Store, paths: tuple[Path, ...], again: bool, rules: bool, as_json: bool) -> None:
    """Propose memories from sessions, and list all that wait in the inbox.

    PATH is a transcript or a folder of them, of any project. Without one, it reads what is new in
    this project's kept sessions. If the model fails, it exits 1 and the session stays pending.

    JSON: [{id, kind, text, confidence, time, session, uuid, passage, why, entities, count, state}]
    """
    from memtend.inbox.catcher import Catcher
    from memtend.sessions.archive import Sessions

    catcher = Catcher(store, again=again, rules=rules)
    if paths:
        with progress_bar("Catching") as progress:
            catcher.catch_files([path.expanduser() for path in paths], progress)
    elif Sessions.exists():
        with Sessions.open() as sessions, progress_bar("Catching") as progress:
            catcher.catch_project(sessions, progress)
            has_own = bool(sessions.list(project=store.project, limit=1))
        if not has_own:
            note(
                f"No kept session ran in {one_line(str(store.project))}. Give a transcript's "
                "path, or run this in a project that `memtend sessions list` shows."
            )
    else:
        note("No sessions are kept. Run `memtend sessions import`, or give a transcript's path.")
    _note_outcome(catcher.report)
    _list(Inbox(store).open(), as_json)
    if catcher.report.pending:
        sys.exit(1)


@commands.group(cls=Group, invoke_without_command=True)
@click.option("--all", "everything", is_flag=True, help="Also those decided on, or expired.")
@store_options
@json_option
@click.pass_context
def inbox(context: click.Context, everything: bool, as_json: bool) -> None:
    """List the proposed memories and edits that wait for your decision.

    An edit has the kind `edit`, and also `verdict`, `paths`, `evidence` and `edits`.

    JSON: [{id, kind, text, confidence, time, session, uuid, passage, why, entities, count, state}]
    """
    if context.invoked_subcommand is None:
        with open_store(context) as store:
            candidates = Inbox(store).all() if everything else Inbox(store).open()
            _list([*Inbox(store).edits(everything), *candidates], as_json)


@inbox.command()
@click.argument("id", type=NUMBER)
@with_store
@json_option
def show(store: Store, id: int, as_json: bool) -> None:
    """Show a proposed memory with its passage, or an edit with its evidence.

    JSON: {id, kind, text, confidence, time, session, uuid, passage, why, entities, count, state}
    """
    candidate = Inbox(store).edit(id) or Inbox(store).get(id)
    if as_json:
        print_json(_json(candidate))
        return
    if isinstance(candidate, Proposal):
        _show_edit(store, candidate)
        return
    say(candidate.text)
    facts = {
        "Kind": f"{candidate.kind}, saved as {KINDS[candidate.kind]}",
        "State": f"{candidate.state}, confidence {candidate.confidence:.0%}",
        "Why": candidate.why,
        "About": ", ".join(candidate.entities),
        "Said": f"{counted(candidate.count, 'time')}, first {long_age(candidate.time)}",
        "Source": f"{candidate.session}#{candidate.uuid}".strip("#"),
        "Passage": candidate.passage,
    }
    for label, fact in facts.items():
        if fact:
            say(f"  {label:8}{fact}")


@inbox.command()
@_ids_argument
@click.option("--type", type=TYPE, help="Save it as this type, if not its kind's.")
@click.option("--name", help="A short name, if not its first words.")
@click.option("--text", help="What the entry or the edit says, in your own words.")
@click.option("--side", type=NUMBER, metavar="N", help="The quotation that is right, from `show`.")
@with_store
@json_option
def accept(
    store: Store,
    ids: tuple[int, ...],
    type: str | None,
    name: str | None,
    text: str | None,
    side: int | None,
    as_json: bool,
) -> None:
    """Save proposed memories as entries, or apply edits. One `undo` puts them back.

    JSON: {changed, action, summary, paths}
    """
    if len(ids) > 1 and (name or text):
        raise click.UsageError("--name and --text are for one proposal at a time.")
    if side is None:
        operation = Inbox(store).accept(*ids, type=type, name=name, text=text)
    elif len(ids) > 1 or type or name or text:
        raise click.UsageError("--side takes one ID, and no other option.")
    else:
        operation = Inbox(store).choose(ids[0], side - 1) or Operation(0, "accept", "", ())
        if not operation.id:
            note("The entry is confirmed. The other side is in the project, for you to mend.")
    if files := list(filter(is_instruction_file, operation.paths)):
        note(f"Edited {names_with_sharing(store, files)}.")
    report_operation(operation, as_json)


@inbox.command()
@_ids_argument
@with_store
def reject(store: Store, ids: tuple[int, ...]) -> None:
    """Turn proposals down. They are not proposed again."""
    Inbox(store).reject(*ids)
    say(f"Rejected {counted(len({*ids}), 'proposal')}. `memtend inbox reopen` takes that back.")


@inbox.command()
@_ids_argument
@with_store
def reopen(store: Store, ids: tuple[int, ...]) -> None:
    """Put rejected or expired proposals back in the inbox."""
    Inbox(store).reopen(*ids)
    say(f"Reopened {counted(len({*ids}), 'proposal')}.")


def _note_outcome(report: "CatchReport") -> None:
    for line in (*report.skipped, *report.problems):
        note(line)
    saved = sum(candidate.state == "accepted" for candidate in report.new)
    unasked = f", {saved:,} saved unasked" if saved else ""
    note(f"Read {counted(report.read, 'session')}: {len(report.new):,} new{unasked}.")
    if report.pending:
        note(
            f"{counted(report.pending, 'session')} still pending. "
            "Run this again when the model works, or with --rules."
        )


def _show_edit(store: Store, proposal: Proposal) -> None:
    from memtend.sweep.ledger import preview
    from memtend.text.diff import diff_lines

    say(f"{proposal.path}: {proposal.why}")
    say(f"  {proposal.verdict}, proposed {long_age(proposal.time)}, {proposal.state}", "dim")
    if proposal.request:
        say(f"  You asked: {proposal.request}")
    for number, quote in enumerate(proposal.evidence, 1):
        say(f"  {number}. {one_line(quote.file)}: “{one_line(quote.text)}”")
    if proposal.state != "open":
        return
    if not proposal.edits:
        note(
            f"`memtend inbox accept {proposal.id} --side N` says which is right, and takes the "
            "other sentences out of memory, or out of an instruction file."
        )
        return
    for file in preview(store, partial(draft_proposal, id=proposal.id)):
        say(file.title, "yellow")
        print_diff((line.sign, line.text) for line in diff_lines(file.before, file.after, 1))


def _list(candidates: Sequence[Candidate | Proposal], as_json: bool) -> None:
    if as_json:
        print_json(list(map(_json, candidates)))
    elif candidates:
        print_table(map(_row, candidates))
        note("Decide with `memtend inbox accept ID` or `memtend inbox reject ID`.")
    else:
        note("The inbox is empty.")


def _row(candidate: Candidate | Proposal) -> list[Cell]:
    start = [
        Cell(str(candidate.id), "yellow"),
        Cell("" if candidate.state == "open" else candidate.state, "dim"),
    ]
    if isinstance(candidate, Proposal):
        text = f"{candidate.path}: {candidate.why}"
        return [*start, Cell("edit", "blue"), Cell(""), Cell(""), Cell(text)]
    return [
        *start,
        Cell(candidate.kind, "blue"),
        Cell(f"{candidate.confidence:.0%}", "dim"),
        Cell(f"×{candidate.count}" if candidate.count > 1 else "", "green"),
        Cell(candidate.text),
    ]


def _json(candidate: Candidate | Proposal) -> dict[str, object]:
    if isinstance(candidate, Proposal):
        return _edit_json(candidate)
    keys = candidate._asdict() | {"time": iso(candidate.time)}
    del keys["offered"]
    return keys


def _edit_json(proposal: Proposal) -> dict[str, object]:
    """It has a candidate's keys too, so that a script which reads those goes on working."""
    blank = Candidate(proposal.id, "edit", proposal.label, 0, proposal.time, "", "", "", (), "")
    return _json(blank) | {
        "why": proposal.why,
        "state": proposal.state,
        "verdict": proposal.verdict,
        "paths": proposal.paths,
        "evidence": [{"file": each.file, "quote": each.text} for each in proposal.evidence],
        "edits": [edit._asdict() for edit in proposal.edits],
    }
