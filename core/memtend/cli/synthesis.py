"""The commands `synthesize` and `recommendations`."""

from collections.abc import Iterable
from pathlib import Path

import click

from memtend.base.characters import printable
from memtend.base.clock import iso
from memtend.base.errors import MemtendError
from memtend.base.person import require_person
from memtend.cli.options import ENTRY, NUMBER, Group, json_option, with_store
from memtend.cli.output import Cell, note, print_json, print_table, report_operation, say
from memtend.cli.store_choice import open_store, store_options
from memtend.store.store import Store
from memtend.synthesis.observations import Evidence
from memtend.synthesis.recommendations import (
    Recommendation,
    recommendation,
    recommendations,
    set_state,
)
from memtend.synthesis.report import Synthesis, TrackedPattern, opener, render_body
from memtend.synthesis.topics import State
from memtend.synthesis.week import Week

commands = click.Group()

_DECISIONS: dict[str, tuple[State, str]] = {
    "accept": ("accepted", "Take recommendations on. Later syntheses follow them up."),
    "finish": ("done", "Mark recommendations as carried out."),
    "dismiss": ("dismissed", "Drop recommendations. They are not made again."),
    "reopen": ("open", "Take back your decision on recommendations."),
}


def _week(context: click.Context, option: click.Parameter, text: str | None) -> Week | None:
    try:
        return None if text is None else Week.parse(text)
    except MemtendError as error:
        raise click.BadParameter(printable(str(error))) from error


week_option = click.option(
    "--week", metavar="W", callback=_week, help="2026-W05, a day in it, or last. Default: this."
)


@commands.command()
@week_option
@click.option("--rules", is_flag=True, help="Do not ask the model, even if one is set.")
@with_store
@json_option
def synthesize(store: Store, week: Week | None, rules: bool, as_json: bool) -> None:
    """Write the week's report: patterns, gaps, trends and what to do.

    Running it again updates the report, and keeps your decisions and notes. It never asks anything.

    JSON: {week, path, sessions, thin, patterns, receding, gaps, remarks, recommendations, skipped}
    """
    from memtend.synthesis.synthesis import synthesize

    synthesis = synthesize(store, week, rules=rules)
    if as_json:
        print_json(_synthesis_json(synthesis))
        return
    say(render_body(synthesis))
    note(f"\nSaved as {synthesis.path}")


@commands.group("recommendations", cls=Group, invoke_without_command=True)
@click.option("--all", "everything", is_flag=True, help="Also those done or dismissed.")
@store_options
@json_option
@click.pass_context
def queue(context: click.Context, everything: bool, as_json: bool) -> None:
    """List what the syntheses recommend, the readiest first.

    JSON: [{id, kind, text, state, readiness, impact, risk, evidence, follow_up, procedure,
    by_model}]
    """
    if context.invoked_subcommand:
        return
    with open_store(context) as store:
        listed = [
            r for r in recommendations(store) if everything or r.state in ("open", "accepted")
        ]
    if as_json:
        print_json(list(map(_recommendation_json, listed)))
    elif listed:
        print_table(
            [Cell(str(each.id), "yellow"), Cell(each.state, "dim"), Cell(each.text)]
            for each in listed
        )
        note("`memtend recommendations show ID` gives the evidence.")
    else:
        note("Nothing is waiting. `memtend synthesize` looks over the week.")


@queue.command()
@click.argument("id", type=NUMBER)
@with_store
@json_option
def show(store: Store, id: int, as_json: bool) -> None:
    """Show a recommendation, with all its evidence.

    JSON: {id, kind, text, state, readiness, impact, risk, evidence, follow_up, procedure,
    by_model}
    """
    advice = recommendation(store, id)
    if as_json:
        print_json(_recommendation_json(advice))
        return
    say(advice.text + " (a model's claim)" * advice.by_model)
    rating = f"readiness {advice.readiness}, impact {advice.impact}, risk {advice.risk}"
    for fact in filter(None, (f"{advice.state}; {rating}", advice.procedure, advice.follow_up)):
        say(f"  {fact}")
    for each in advice.evidence:
        say(f"\n  “{each.quote}”")
        say(f"  {opener(each)}", "dim")


def _add_decision(verb: str, state: State, help: str) -> None:
    @queue.command(verb, help=help)
    @click.argument("ids", metavar="ID...", type=NUMBER, nargs=-1, required=True)
    @with_store
    def decide(store: Store, ids: tuple[int, ...]) -> None:
        if state != "done":  # Whoever did the work can say that it is done.
            require_person(f"{verb} a recommendation")
        with store.history.database.transaction():
            for id in ids:
                set_state(store, id, state)
        say(f"Now {state}: {', '.join(map(str, dict.fromkeys(ids)))}.")


for _verb, _decision in _DECISIONS.items():
    _add_decision(_verb, *_decision)


@queue.command()
@click.argument("id", type=NUMBER)
@with_store
@json_option
def procedure(store: Store, id: int, as_json: bool) -> None:
    """Make a pattern a standard procedure, under sops/. `undo` takes it back.

    JSON: {changed, action, summary, paths}
    """
    from memtend.synthesis.procedures import make_procedure

    report_operation(make_procedure(store, id), as_json)


@queue.command()
@click.argument("entry", type=ENTRY)
@click.option(
    "--to",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder of skills. Default: the project's .claude/skills.",
)
@with_store
@json_option
def skill(store: Store, entry: str, to: Path | None, as_json: bool) -> None:
    """Export a procedure as an agent skill. Nothing is overwritten.

    ENTRY may also be the ID of the recommendation that the procedure was made of.

    JSON: {path}
    """
    from memtend.synthesis.procedures import export_skill

    if entry.isdecimal() and not (entry := recommendation(store, int(entry)).procedure):
        raise MemtendError("Make it a procedure first: `memtend recommendations procedure ID`.")
    file = export_skill(store, entry, to and to.expanduser().absolute())
    if as_json:
        print_json({"path": str(file)})
    else:
        say(f"Wrote {file}")


def _synthesis_json(synthesis: Synthesis) -> dict[str, object]:
    return {
        "week": synthesis.week.label,
        "path": str(synthesis.path),
        "sessions": synthesis.tally.sessions,
        "thin": synthesis.is_thin,
        "patterns": list(map(_pattern_json, synthesis.patterns)),
        "receding": list(map(_pattern_json, synthesis.receding)),
        "gaps": [vars(each) | _evidence_json(each.evidence) for each in synthesis.gaps],
        "remarks": [vars(each) | _evidence_json(each.evidence) for each in synthesis.remarks],
        "recommendations": list(map(_recommendation_json, synthesis.recommendations)),
        "skipped": synthesis.tally.skipped.splitlines(),
    }


def _pattern_json(pattern: TrackedPattern) -> dict[str, object]:
    return vars(pattern) | _evidence_json(pattern.evidence)


def _recommendation_json(advice: Recommendation) -> dict[str, object]:
    keys = "id kind text state readiness impact risk follow_up procedure by_model"
    return {key: getattr(advice, key) for key in keys.split()} | _evidence_json(advice.evidence)


def _evidence_json(evidence: Iterable[Evidence]) -> dict[str, object]:
    return {"evidence": [vars(each) | {"time": iso(each.time)} for each in evidence]}
