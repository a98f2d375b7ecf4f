"""The command `verify`."""

import json
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Event
from typing import TYPE_CHECKING, BinaryIO

import click

from memtend.base.characters import counted, shortened
from memtend.base.errors import MemtendError
from memtend.base.person import require_person
from memtend.cli.options import ENTRY, json_option, with_store, yes_option
from memtend.cli.output import Cell, confirm, note, print_json, print_table, say, someone_is_there
from memtend.cli.synthesis import week_option
from memtend.store.store import Store
from memtend.synthesis.week import Week

if TYPE_CHECKING:
    from memtend.sweep.verify.answer import Outcome
    from memtend.sweep.verify.run import Offer, Run
    from memtend.sweep.verify.week import WeekPlan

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
@click.option(
    "--sessions", is_flag=True, help="Also send the week's sessions, to find what was not saved."
)
@click.option("--advise", is_flag=True, help="Also send the audit trail and commits, for advice.")
@week_option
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
    sessions: bool,
    advise: bool,
    week: Week | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Have your agent check entries against each other and the project.

    Without ENTRY it takes those that are due, the riskiest first. What the agent proposes waits in
    the inbox. A verdict that fails memtend's checks is only named on stderr. If the agent fails or
    you press ctrl+c, it exits 1, and the next run goes on from there.

    --sessions and --advise send what you said in sessions, so they ask every time. With --print,
    their question is printed alone.

    JSON: [{path, verdict, why, proposal, confirmed, recommendation}]
    """
    from memtend.sweep.verify.run import plan, printed_question
    from memtend.sweep.verify.week import plan_week

    if printing and answer:
        raise click.UsageError("Give --print first, and --answer once you have one.")
    week = week or Week.of(time.time())
    if answer:
        _take(store, _text_of(answer), request, week, as_json)
        return
    about_week = plan_week(store, week, sessions=sessions, advise=advise)
    if sessions and not about_week.sessions:
        note(f"No kept session of this project in {week.label} has turns that are still unread.")
    if printing and (sessions or advise):
        _print_week(store, about_week)
    elif printing:
        _print(printed_question(store, entries, request))
    else:
        offer = plan(store, entries, request=request, client=client)
        _send(store, offer._replace(week=about_week), yes, as_json)


def _send(store: Store, offer: "Offer", yes: bool, as_json: bool) -> None:
    from memtend.sweep.verify.run import NOTHING_DUE

    if not (offer.questions or offer.week.questions):
        _report([], NOTHING_DUE, as_json)
        return
    result = _run(store, _agreed(store, offer, yes))
    if result.done or result.outcomes or not result.error:
        _report(result.outcomes, result.summary, as_json)
    if result.error:
        raise MemtendError(result.error)
    if result.cancelled:
        sys.exit(1)


def _take(store: Store, text: str, request: str, week: Week, as_json: bool) -> None:
    from memtend.sweep.verify.answer import summary, take_answer
    from memtend.sweep.verify.week import is_week_answer, take_week_answer

    if is_week_answer(text):
        outcomes = take_week_answer(store, text, week)
    else:
        outcomes = take_answer(store, text, request=request)
    _report(outcomes, summary(outcomes), as_json)


def _print(offer: "Offer") -> None:
    from memtend.sweep.verify.run import NOTHING_DUE

    for question in offer.questions:
        say(question.text)
    rest = f" Then {offer.left:,} more are due." if offer.left else ""
    next_step = f"Give the answer to `memtend verify --answer FILE`.{rest}"
    note(next_step if offer.questions else NOTHING_DUE)


def _print_week(store: Store, about_week: "WeekPlan") -> None:
    from memtend.sweep.verify.week import WeekPlan, note_printed

    for question in about_week.questions[:1]:
        note_printed(store, question)
        say(question.text)
        rest = " Then print the next." if about_week.questions[1:] or about_week.left else ""
        note(f"This holds {WeekPlan((question,)).description}.")
        note(
            f"Give the answer to `memtend verify --week {question.week.label} --answer FILE`.{rest}"
        )


def _agreed(store: Store, offer: "Offer", yes: bool) -> "Offer":
    """`yes` is for this run alone. An answer on the terminal is remembered, if about entries."""
    from memtend.machine.headless import NO_AGENT
    from memtend.sweep.verify.run import agree

    if not (agent := offer.agent):
        raise MemtendError(NO_AGENT)
    note(offer.description)
    if offer.week.questions and not yes:
        if not someone_is_there():
            raise MemtendError("Nothing was sent: there is no terminal to ask on. Add --yes.")
        confirm(f"Send this to {agent.title}, this once?")
    elif not (agent.is_agreed or yes):
        if not someone_is_there():
            raise MemtendError(
                "Nothing was sent: there is no terminal to ask on. Add --yes or set verify.command."
            )
        require_person("agree to this for good")
        confirm(f"Send it to {agent.title}, now and whenever you verify this folder?")
        agree(store, agent)
    return offer._replace(agent=agent._replace(is_agreed=True))


def _run(store: Store, offer: "Offer") -> "Run":
    from memtend.sweep.verify.run import run

    def progress(so_far: "Run") -> None:
        spent = f", {so_far.spent} so far" if so_far.spent else ""
        done = f"{so_far.done:,} of {counted(so_far.total, 'entry', 'entries')} done"
        done = (
            f"{counted(so_far.waiting, 'question')} on the week to go" if so_far.waiting else done
        )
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
        keys = ("path", "verdict", "why", "proposal", "confirmed", "recommendation")
        print_json([{key: getattr(each, key) for key in keys} for each in sound])
    else:
        print_table(map(_row, sound))
    for each in outcomes:
        if each.dropped:
            what = f"a verdict on {each.path}" if each.path else f"“{shortened(each.why, 60)}”"
            note(f"Dropped {what}. {each.dropped}")
    note(summary)
    if any(each.proposal for each in sound):
        note("Decide in `memtend sweep`, or see one with `memtend inbox show ID`.")
    if any(each.recommendation for each in sound):
        note("`memtend recommendations` lists the advice.")


def _row(outcome: "Outcome") -> list[Cell]:
    return [
        Cell(
            "rejected"
            if outcome.rejected
            else str(outcome.proposal or outcome.recommendation or ""),
            "yellow",
        ),
        Cell(outcome.verdict, "green" if outcome.confirmed else "blue"),
        Cell(outcome.path),
        Cell(outcome.why, "dim"),
    ]
