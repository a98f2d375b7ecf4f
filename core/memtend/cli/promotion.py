"""The commands that move a rule between memory and an instruction file."""

import re
import sys

import click

from memtend.base.errors import MemtendError
from memtend.base.person import require_person
from memtend.cli.options import ENTRY, TYPE, json_option, with_store, yes_option
from memtend.cli.output import note, print_diff, print_json, say, someone_is_there
from memtend.machine.instruction_edits.demotion import demotion
from memtend.machine.instruction_edits.promotion import Promotion
from memtend.machine.instruction_edits.target import TRACKED, Move, sharing, target_named
from memtend.store.editor import edited
from memtend.store.store import Store
from memtend.text.diff import diff_lines

commands = click.Group()


@commands.command()
@click.argument("entry", type=ENTRY)
@click.option("--to", "file", required=True, metavar="FILE", help="Such as CLAUDE.md.")
@click.option("--heading", help="The heading to go under, old or new. A terminal asks.")
@click.option("--text", help="The lines to write, if not the entry's own.")
@with_store
@yes_option
@json_option
def promote(
    store: Store,
    entry: str,
    file: str,
    heading: str | None,
    text: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Turn an entry into lines of an instruction file, and archive it.

    A new file in .claude/rules/ is scoped by the entry's `files`. It shows the diff and asks, and
    you can edit the lines first. For the global store, see `move`.

    JSON: {changed, action, summary, paths, entry, file, tracked, tokens_saved, notes, diff}
    """
    promotion = Promotion(store, entry, file)
    asks = someone_is_there() and not (yes or as_json)
    if asks and heading is None and promotion.headings:
        heading = _pick_heading(promotion)
    while asks:
        try:
            _show(store, move := promotion.move(heading, text))
            choices = ["y", "n", "e"]
        except MemtendError as error:
            note(str(error))
            choices = ["n", "e"]
        question = "Promote it, or edit the lines?" if "y" in choices else "Edit the lines?"
        answer = click.prompt(question, "n", type=click.Choice(choices, False), err=True)
        if answer == "n":
            raise click.Abort
        if answer == "y":
            say(f"Done: {move.carry_out(store).summary}")
            return
        text = edited(f"{promotion.lines}\n" if text is None else text, "lines.md")
    _finish(store, promotion.move(heading, text), yes, as_json)


@commands.command()
@click.argument("file")
@click.option("--lines", required=True, metavar="A-B", help="The first and last line, from 1.")
@click.option("--name", default="", help="The entry's name, if not the heading or first words.")
@click.option("--description", default="", help="Its description, if not the first sentence.")
@click.option("--type", type=TYPE, default="", help="Its type, if not feedback or reference.")
@click.option("--when", multiple=True, metavar="PHRASE", help="When it applies. May be repeated.")
@with_store
@yes_option
@json_option
def demote(
    store: Store,
    file: str,
    lines: str,
    when: tuple[str, ...],
    yes: bool,
    as_json: bool,
    **fields: str,
) -> None:
    """Turn lines of an instruction file into an entry.

    The lines then load only when they are needed. The entry gets an index line, cues and triggers.
    It shows the diff and asks.

    JSON: {changed, action, summary, paths, entry, file, tracked, tokens_saved, notes, diff}
    """
    if not (span := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", lines.strip())):
        raise click.BadParameter("Give a range such as 12-30.", param_hint="--lines")
    require_person("demote a rule", store.actor)
    first, last = int(span[1]), int(span[2] or span[1])
    move = demotion(store, target_named(store, file), first, last, when=when, **fields)
    _finish(store, move, yes, as_json)


def _pick_heading(promotion: Promotion) -> str:
    numbered = {str(number): title for number, title in enumerate(promotion.headings, 1)}
    for number, title in numbered.items():
        note(f"{number:>4}  {title}")
    note(f"Enter alone takes: {promotion.heading}")
    question = "Under which heading? A number, or a new title"
    answer: str = click.prompt(question, "", show_default=False, err=True)
    return numbered.get(answer.strip(), answer)


def _show(store: Store, move: Move) -> None:
    from memtend.sweep.ledger import preview

    for file in preview(store, move.plan):
        say(file.title, "yellow")
        print_diff((line.sign, line.text) for line in diff_lines(file.before, file.after, 2))
    for line in move.remarks:
        say(line)
    sys.stdout.flush()


def _finish(store: Store, move: Move, yes: bool, as_json: bool) -> None:
    from memtend.sweep.ledger import preview

    if not as_json:
        _show(store, move)
        if yes or (someone_is_there() and click.confirm("Go ahead?", abort=True, err=True)):
            say(f"Done: {move.carry_out(store).summary}")
        else:
            note("Nothing was changed. Add --yes to go ahead.")
        return
    diff = [
        {"file": it.title, "lines": [e.sign + e.text for e in diff_lines(it.before, it.after, 2)]}
        for it in preview(store, move.plan)
    ]
    done = move.carry_out(store) if yes else None
    print_json(
        {
            "changed": bool(done),
            "action": move.action,
            "summary": done.summary if done else "nothing was changed: add --yes",
            "paths": done.paths if done else [],
            "entry": move.entry,
            "file": move.file,
            "tracked": sharing(move.file) == TRACKED,
            "tokens_saved": move.saved,
            "notes": move.notes,
            "diff": diff,
        }
    )
