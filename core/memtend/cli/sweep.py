"""The commands `check`, `sweep`, `merge` and `split`."""

import sys
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from memtend.base.characters import counted, one_line
from memtend.base.paths import abbreviate
from memtend.cli.launch import has_terminal, run_panes
from memtend.cli.options import ENTRY, json_option, with_store, with_store_or_all
from memtend.cli.output import note, note_failure, place_json, print_json, report_operation, say
from memtend.machine.other_projects import catch_up_elsewhere
from memtend.machine.places import Place
from memtend.machine.stores import find_places
from memtend.store.draft import Draft
from memtend.store.store import Store
from memtend.sweep.cards import choose_cards
from memtend.sweep.findings import SEVERITIES, Finding
from memtend.sweep.ledger import act, rehearse, safely_fixable, suggested_fixes
from memtend.sweep.merge import merge
from memtend.sweep.runner import Report, check_everywhere, run_checks, suspects
from memtend.sweep.split import split

commands = click.Group()

_COLOURS = {"error": "red", "warning": "yellow", "hint": "dim"}
_MOST_OF_A_RULE = 5

_repo_option = click.option(
    "--repo",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    metavar="DIR",
    help="The git repository to check file references against, if not the project's.",
)


@commands.command()
@_repo_option
@click.option("--fix", is_flag=True, help="Apply the fixes that lose no text and need no decision.")
@click.option("--dry-run", is_flag=True, help="Say what --fix would do, and change nothing.")
@with_store_or_all
@json_option
def check(store: Store | None, repo: Path | None, fix: bool, dry_run: bool, as_json: bool) -> None:
    """List what is wrong or stale. Exit 1 if there is an error, or a check fails.

    After --fix it lists what is left, and one `undo` takes all the fixes back. Findings that were
    kept or snoozed in a sweep are left out.

    JSON: [{rule, severity, path, message, other, evidence, fix, safe, action}]
    """
    if store is None:
        if repo or fix or dry_run:
            raise click.UsageError("--repo, --fix and --dry-run take one store, not --all.")
        _show_all(as_json, sweeping=False)
        return
    report = run_checks(store, repo=repo, proposals=False)
    if (fix or dry_run) and _fix(store, report, dry_run):
        report = run_checks(store, repo=repo, proposals=False)
    _show(report.findings, report.skipped, as_json)
    if not as_json:
        _say_what_next(report.findings, has_fixed=fix or dry_run)
    _exit_for(report.findings, report.unfinished)


@commands.command()
@with_store_or_all
@json_option
def sweep(store: Store | None, as_json: bool) -> None:
    """Decide on the findings, one card at a time.

    With --json or --all, or without a terminal, list the findings on the cards, and exit as
    `check` does.

    JSON: [{rule, severity, path, message, other, evidence, fix, safe, action}]
    """
    catch_up_elsewhere()
    if store is None:
        _show_all(as_json, sweeping=True)
        return
    if has_terminal() and not as_json and store.actor == "you":
        run_panes(store, first_action="sweep")
        return
    report = run_checks(store)
    shown = _on_cards(report.findings)
    _show(shown, report.skipped, as_json)
    _note_remaining(report.findings, len(shown))
    _exit_for(report.findings, report.unfinished)


@commands.command("merge")
@click.argument("keep", type=ENTRY, metavar="ENTRY")
@click.argument("drop", type=ENTRY, metavar="ENTRY")
@with_store
@json_option
def merge_(store: Store, keep: str, drop: str, as_json: bool) -> None:
    """Make two entries one, in the file of the first.

    It gains what only the second says, and the links to it. The second goes to the archive.

    JSON: {changed, action, summary, paths}
    """
    report_operation(store.perform("merge", partial(merge, keep=keep, drop=drop)), as_json)


@commands.command("split")
@click.argument("entry", type=ENTRY)
@with_store
@click.option(
    "--at",
    type=click.IntRange(min=1),
    multiple=True,
    metavar="LINE",
    help="Start a new entry at this line of the file, rather than at each heading. Repeatable.",
)
@json_option
def split_(store: Store, entry: str, at: tuple[int, ...], as_json: bool) -> None:
    """Make several entries of one, at its headings.

    The first part stays in the file, and links to the others. Each gets an index line, and a link
    to a heading follows it.

    JSON: {changed, action, summary, paths}
    """
    plan = partial(split, reference=entry, at=at)
    report_operation(store.perform("split", plan), as_json)


def _say_what_next(findings: list[Finding], has_fixed: bool) -> None:
    doubted = len(suspects(findings))
    safe = len(safely_fixable(findings))
    cards = [each for each in findings if each.route == "card" and not safely_fixable([each])]
    if safe and not has_fixed:
        say(f"`memtend check --fix` puts {safe:,} right.")
    if offered := sum(bool(finding.fix) for finding in cards):
        say(f"`memtend sweep` shows the evidence, and offers a fix for {offered:,}.")
    elif cards:
        say("`memtend sweep` shows the evidence, for you to decide.")
    if doubted:
        say(f"`memtend verify` starts with {counted(doubted, 'entry', 'entries')} named here.")


def _on_cards(findings: list[Finding]) -> list[Finding]:
    cards, _ = choose_cards(findings)
    return [finding for card in cards for finding in card.findings]


def _note_remaining(findings: list[Finding], shown: int) -> None:
    if (count := sum(finding.route == "card" for finding in findings) - shown) > 0:
        note(f"{counted(count, 'more finding')} would be left for the next sweep.")


def _show_all(as_json: bool, sweeping: bool) -> None:
    """A store that cannot be checked counts as an error."""
    failed: list[Place] = []
    found: list[Finding] = []
    objects: list[dict[str, object]] = []

    def pass_over(place: Place, cause: str) -> None:
        failed.append(place)
        note_failure(place, cause)

    checked = 0
    for place, report in check_everywhere(find_places(), pass_over, proposals=sweeping):
        checked += 1
        failed += [place] if report.unfinished else []
        found += report.findings
        shown = _on_cards(report.findings) if sweeping else report.findings
        objects += [_json(finding) | place_json(place) for finding in shown]
        for reason in report.skipped:
            note(one_line(f"{place.label}: {reason}"))
        if shown and not as_json:
            say(one_line(f"{place.label} ({abbreviate(place.root)})"), "cyan")
            _show(shown, [], as_json)
            say()
    if as_json:
        print_json(objects)
    else:
        say(f"{counted(len(objects), 'finding')} in {counted(checked, 'store')}.")
    _note_remaining(found, len(objects))
    _exit_for(found, bool(failed))


def _fix(store: Store, report: Report, dry_run: bool) -> bool:
    """Returns whether the folder changed."""
    work = (safely_fixable(report.findings), report.versions, suggested_fixes)
    result = rehearse(Draft(store), *work) if dry_run else act(store, "fix", *work)
    verb = "Would fix" if dry_run else "Fixed"
    for line in dict.fromkeys(f"{each.path}: {each.fix.label}" for each in result.done if each.fix):
        note(one_line(f"{verb} {line}"))
    for cause in (*result.failed, *(f"{path}: It has just changed." for path in result.skipped)):
        note(one_line(f"Cannot fix {cause}"))
    if result.operation:
        note("`memtend undo` takes that back.")
    elif not result.done:
        note("There is nothing that can be fixed safely.")
    return result.operation is not None


def _show(findings: Sequence[Finding], skipped: Sequence[str], as_json: bool) -> None:
    for reason in skipped:
        note(reason)
    if as_json:
        print_json(list(map(_json, findings)))
        return
    tally = []
    for severity in SEVERITIES:
        if group := [finding for finding in findings if finding.severity == severity]:
            say(f"{severity.capitalize()}s", _COLOURS[severity])
            _list(group, len(group) if severity == "error" else _MOST_OF_A_RULE)
            say()
            tally.append(counted(len(group), severity))
    say(f"{', '.join(tally) or 'No findings'}.")


def _list(findings: Sequence[Finding], most_of_a_rule: int) -> None:
    seen: Counter[str] = Counter()
    for finding in findings:
        seen[finding.rule] += 1
        if seen[finding.rule] <= most_of_a_rule:
            name = abbreviate(Path(finding.path))
            say("  " + one_line(f"{name}: {finding.message} [{finding.rule}]"))
    for rule, count in seen.items():
        if count > most_of_a_rule:
            say(f"  and {count - most_of_a_rule:,} more [{rule}]; --json lists all", "dim")


def _json(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "path": finding.path,
        "message": finding.message,
        "other": finding.other,
        "evidence": finding.evidence,
        "fix": finding.fix.label if finding.fix else "",
        "safe": bool(finding.fix and finding.fix.safe),
        "action": finding.action,
    }


def _exit_for(findings: Sequence[Finding], unfinished: bool) -> None:
    if unfinished or any(finding.severity == "error" for finding in findings):
        sys.exit(1)
