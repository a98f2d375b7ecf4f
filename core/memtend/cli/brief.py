"""What the agent is told at the start of a session, and what it leaves for the next."""

import click

from memtend.agent.auto_notes import pending_notes
from memtend.agent.brief import current_brief, global_brief
from memtend.agent.handoff import leave_handoff, read_handoff
from memtend.agent.instructions import file_prompt, is_plain_layout
from memtend.agent.journal import latest_observations, observe
from memtend.agent.tiers import TIERS, set_tier
from memtend.base.characters import counted, utf16_length
from memtend.base.clock import iso, local_time, long_age
from memtend.cli.options import ENTRY, json_option, limit_option, with_store, with_store_or_global
from memtend.cli.output import note, print_json, report_operation, say
from memtend.machine.clients import CLIENTS
from memtend.store.store import Store

commands = click.Group()


@commands.command()
@with_store_or_global
@click.option("--quick", is_flag=True, help="The short brief that a subagent gets.")
@click.option(
    "--client",
    type=click.Choice(list(CLIENTS)),
    default="claude",
    help="Whose brief. The default is claude.",
)
@json_option
def brief(store: Store, alone: bool, quick: bool, client: str, as_json: bool) -> None:
    """Show exactly what the agent gets when a session starts.

    The cost of each tier goes to stderr.

    JSON: {text, units, budget, sections: [{tier, title, units}], omitted, paths, notes}
    """
    store.catch_up()
    result = (global_brief if alone else current_brief)(store, quick=quick, client=client)
    units = utf16_length(result.text)
    costs = [(each.tier, each.title, utf16_length(each.text)) for each in result.sections]
    if as_json:
        sections = [{"tier": tier, "title": title, "units": cost} for tier, title, cost in costs]
        print_json(result._asdict() | {"units": units, "sections": sections})
    elif result.text:
        say(result.text)
        by_tier = ", ".join(
            f"tier {tier}: {sum(cost for its, _, cost in costs if its == tier):,}"
            for tier in sorted({tier for tier, _, _ in costs})
        )
        cut = f" {len(result.omitted):,} did not fit whole." if result.omitted else ""
        note(f"\n{units:,} of {counted(result.budget, 'character')} ({by_tier}).{cut}")
    elif result.budget:
        note("Nothing is pinned, so a subagent gets no brief. `memtend tier ENTRY 0` pins one.")
    else:
        note(f"This brief is switched off by budget.{'quick' if quick else 'brief'} in the config.")


@commands.command()
@with_store
@click.option("--did", metavar="TEXT", help="What was done.")
@click.option("--changed", metavar="TEXT", help="What is different now.")
@click.option("--next", metavar="TEXT", help="What the next session should do.")
@json_option
def handoff(store: Store, as_json: bool, **fields: str | None) -> None:
    """Leave a note for the next session or, with no option, show the notes.

    JSON: {changed, action, summary, paths}, or when showing {text, automatic: [{time, session,
    text}]}
    """
    if given := {field: text for field, text in fields.items() if text is not None}:
        report_operation(leave_handoff(store, **given), as_json)
        return
    store.catch_up()
    text = store.catalog.body(read_handoff(store).path).strip()
    automatic = pending_notes(store)
    if as_json:
        notes = [each._asdict() | {"time": iso(each.time)} for each in automatic]
        print_json({"text": text, "automatic": notes})
        return
    blocks = [f"## Automatic note, {long_age(each.time)}\n{each.text}" for each in automatic]
    if shown := "\n\n".join(filter(None, (text, *blocks))):
        say(shown)
    else:
        note("There is no handoff yet. Leave one with --did, --changed or --next.")


@commands.command()
@click.argument("text", required=False)
@with_store
@limit_option(20)
@json_option
def journal(store: Store, text: str | None, limit: int, as_json: bool) -> None:
    """Add to the agent's notes on its own habits or, with no TEXT, show the latest.

    JSON: {changed, action, summary, paths}, or when showing [{time, text}]
    """
    if text is not None:
        report_operation(observe(store, text), as_json)
        return
    store.catch_up()
    latest = latest_observations(store, limit)
    if as_json:
        print_json([{"time": iso(each.time), "text": each.text} for each in latest])
    elif latest:
        say("\n".join(f"{local_time(each.time)}  {each.text}" for each in latest))
    else:
        note("The journal is empty.")


@commands.command()
@click.argument("entry", type=ENTRY)
@click.argument("tier", type=click.Choice([*map(str, TIERS), "auto"]))
@with_store
@json_option
def tier(store: Store, entry: str, tier: str, as_json: bool) -> None:
    """Choose when the agent gets an entry. Tier 0 pins it.

    0 is in every brief in full, 1 is there by its description, 2 comes when a prompt is about it,
    and 3 only on demand. With auto, its type, status and use decide again.

    JSON: {changed, action, summary, paths}
    """
    report_operation(set_tier(store, entry, None if tier == "auto" else int(tier)), as_json)


@commands.command()
@with_store
def prompt(store: Store) -> None:
    """Print instructions for any assistant that can read and write files."""
    plain = is_plain_layout(store.status().index.path)
    say(file_prompt(store.root, plain=plain, tool=store.catalog.owner.name))
