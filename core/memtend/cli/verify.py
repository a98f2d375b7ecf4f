"""The command `verify`."""

import json
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Event
from typing import TYPE_CHECKING, BinaryIO

import click

from memtend.base.characters import counted
from memtend.base.errors import MemtendError
from memtend.cli.options import ENTRY, json_option, with_store, yes_option
from memtend.cli.output import Cell, confirm, note, print_json, print_table, say, someone_is_there
from memtend.store.store import Store

if TYPE_CHECKING:
    from memtend.sweep.verify.answer import Outcome
    from memtend.sweep.verify.run import Offer, Run

commands = click.Group()

_LARGEST_ANSWER_MB = 8


@commands.command()
@click.argument("entries", metavar="[ENTRY]...", type=ENTRY, nargs=-1)
@click.option("--print", "printing", is_flag=True, help="Print the question, and send nothing.")
@click.option(
    "--answer",
    type=click.File("rb"),
    metavar="FILE",
    help="Take the answer from FILE (- is stdin).",
)
@click.option("--request", default="", help="Instead, ask for this to be done to the entries.")
@click.option("--client", default="", metavar="NAME", help="Ask claude, codex or gemini.")
@yes_option
@with_store
@json_option
def verify(
    store: Store,
    entries: tuple[str, ...],
    printing: bool,
    answer: BinaryIO | None,
    request: str,
    client: str,
    yes: bool,
    as_json: bool,
) -> None:
    """Have your agent check entries against each other and the project.

    Without ENTRY it takes those that are due, the riskiest first. What the agent proposes waits in
    the inbox. Unsound verdicts are named on stderr, and not listed. If the agent fails or you
    press ctrl+c, it exits 1, and the next run goes on from there.

    JSON: [{path, verdict, why, proposal, confirmed}]
    """
    from memtend.sweep.verify.answer import summary, take_answer
    from memtend.sweep.verify.run import NOTHING_DUE, plan, printed_question

    if printing and answer:
        raise click.UsageError("Give --print first, and --answer once you have one.")
    if answer:
        outcomes = take_answer(store, _text_of(answer), request=request)
        _report(outcomes, summary(outcomes), as_json)
    elif printing:
        offer = printed_question(store, entries, request)
        for question in offer.questions:
            say(question.text)
        rest = f" Then {offer.left:,} more are due." if offer.left else ""
        next_step = f"Give the answer to `memtend verify --answer FILE`.{rest}"
        note(next_step if offer.questions else NOTHING_DUE)
    elif (offer := plan(store, entries, request=request, client=client)).questions:
        result = _run(store, _agreed(store, offer, yes))
        if result.done or not result.error:
            _report(result.outcomes, result.summary, as_json)
        if result.error:
            raise MemtendError(result.error)
        if result.cancelled:
            sys.exit(1)
    else:
        _report([], NOTHING_DUE, as_json)


def _agreed(store: Store, offer: "Offer", yes: bool) -> "Offer":
    """`yes` is for this run alone. An answer on the terminal is remembered."""
    from memtend.machine.headless import NO_AGENT
    from memtend.sweep.verify.run import agree

    if not (agent := offer.agent):
        raise MemtendError(NO_AGENT)
    note(offer.description)
    if not (agent.is_agreed or yes):
        if not someone_is_there():
            raise MemtendError(
                "Nothing was sent: there is no terminal to ask on. Add --yes or set verify.command."
            )
        confirm(f"Send it to {agent.title}, now and whenever you verify this folder?")
        agree(store, agent)
    return offer._replace(agent=agent._replace(is_agreed=True))


def _run(store: Store, offer: "Offer") -> "Run":
    from memtend.sweep.verify.run import run

    def progress(so_far: "Run") -> None:
        spent = f", {so_far.spent} so far" if so_far.spent else ""
        done = f"{so_far.done:,} of {counted(so_far.total, 'entry', 'entries')} done"
        note(f"Waiting for the agent: {done}{spent}. ctrl+c stops it.")

    with _cancelled_by_signals() as cancel:
        return run(store, offer, progress, cancel)


@contextmanager
def _cancelled_by_signals() -> Iterator[Event]:
    """The agent is in a session of its own, and would go on spending if only memtend ended."""
    cancel = Event()
    signals = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    heeded = (each for each in signals if signal.getsignal(each) != signal.SIG_IGN)
    earlier = {each: signal.signal(each, lambda *_: cancel.set()) for each in heeded}
    try:
        yield cancel
    finally:
        for each, handler in earlier.items():
            signal.signal(each, handler)


def _text_of(file: BinaryIO) -> str:
    most = _LARGEST_ANSWER_MB << 20
    if len(data := file.read(most + 1)) > most:
        raise MemtendError(f"An answer can be at most {_LARGEST_ANSWER_MB} MB.")
    return data.decode(json.detect_encoding(data), "replace")


def _report(outcomes: Sequence["Outcome"], summary: str, as_json: bool) -> None:
    sound = [each for each in outcomes if not each.dropped]
    if as_json:
        keys = ("path", "verdict", "why", "proposal", "confirmed")
        print_json([{key: getattr(each, key) for key in keys} for each in sound])
    else:
        print_table(map(_row, sound))
    for each in outcomes:
        if each.dropped:
            note(f"Dropped a verdict on {each.path or 'no entry'}. {each.dropped}")
    note(summary)
    if any(each.proposal for each in sound):
        note("Decide in `memtend sweep`, or see one with `memtend inbox show ID`.")


def _row(outcome: "Outcome") -> list[Cell]:
    return [
        Cell("rejected" if outcome.rejected else str(outcome.proposal or ""), "yellow"),
        Cell(outcome.verdict, "green" if outcome.confirmed else "blue"),
        Cell(outcome.path),
        Cell(outcome.why, "dim"),
    ]
