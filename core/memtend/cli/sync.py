"""The commands `sync`, `adopt`, `export` and `import`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memtend.base.characters import counted, one_line, printable
from memtend.base.errors import NoStoreError
from memtend.base.git import without_login
from memtend.base.paths import abbreviate
from memtend.cli.options import json_option, with_store, yes_option
from memtend.cli.output import Cell, confirm, note, print_json, say, someone_is_there, table_lines
from memtend.cli.store_choice import choose_projects_own, open_store, store_options
from memtend.folder.discovery import claude_config_dir
from memtend.history.records import Operation
from memtend.store.registry import Registry, resolved
from memtend.store.store import Store
from memtend.sync.changes import MassDeletionError
from memtend.sync.sync import SyncReport, stop_syncing
from memtend.sync.sync import sync as sync_store

if TYPE_CHECKING:
    from memtend.sync.transfer.merge import Preview

commands = click.Group()


_COLOURS = {"add": "green", "rename": "yellow", "merge": "blue", "copy": "green"}
_PATH = click.Path(readable=False, path_type=Path)
_dry_run_option = click.option("--dry-run", is_flag=True, help="Only show what would happen.")


@commands.command()
@click.argument("remote", required=False)
@store_options
@click.option("--name", metavar="N", help="The store's name on the remote. Default: the project's.")
@click.option("--yes", "-y", is_flag=True, help="Send a mass deletion without asking.")
@click.option("--stop", is_flag=True, help="Forget the remote. Both sides keep their files.")
@json_option
def sync(remote: str | None, name: str | None, yes: bool, stop: bool, as_json: bool) -> None:
    """Keep this store the same on several machines, through a git remote.

    REMOTE is a URL or the path of a bare repository, and is remembered. A new, empty
    store receives what is there. A file that holds a secret is held back.

    JSON: {remote, name, received, sent, held: [{path, reason}], conflicts: [{path, copy}]}
    """
    if stop:
        if remote or name or as_json:
            raise click.UsageError("--stop goes without REMOTE, --name and --json.")
        _stop()
        return
    with _opened(create=remote is not None) as store:
        run = partial(sync_store, store, remote, name=name, may_prompt=someone_is_there())
        try:
            report = run(allow_deletions=yes)
        except MassDeletionError as error:
            note(str(error))
            confirm("Delete them on every machine?")
            report = run(allow_deletions=True)
    if as_json:
        if report.remark:
            note(report.remark)
        print_json(_as_json(report))
        return
    say("\n".join(filter(None, (report.remark, report.summary))))
    for path, reason in report.held.items():
        say(one_line(f"Held back {path}: {reason}"), "yellow")
    for path, copy in dict.fromkeys(conflict[:2] for conflict in report.conflicts):
        kept = f"this machine's text is in {copy}" if copy else "it now has both texts"
        say(one_line(f"Conflict in {path}: {kept}. `memtend sweep` settles it."), "yellow")


@commands.command()
@click.argument("old_dir", type=_PATH)
@store_options
@yes_option
@_dry_run_option
@json_option
def adopt(old_dir: Path, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Merge a memory folder that was left behind into this one, with its history.

    Nothing is overwritten, OLD_DIR stays as it is, and `undo` takes the merge back. It shows
    what would happen, and asks. Without a terminal it only shows that, unless given --yes.

    JSON: {changed, dir, files: [{outcome, source, path}], left_out, versions, reports, sessions}
    """
    from memtend.sync.transfer import adoption

    # One project's memory must not end up in a folder that feeds every project.
    if resolved(old_dir).is_relative_to(resolved(claude_config_dir() / "projects")):
        choose_projects_own(click.get_current_context())
    only_shows = not (yes or dry_run or someone_is_there())
    _merge(
        lambda store: adoption.adopt_preview(store, old_dir),
        lambda store: adoption.adopt(store, old_dir),
        yes=yes,
        dry_run=dry_run or only_shows,
        as_json=as_json,
    )
    if only_shows:
        note("That was a preview, and nothing was changed. Add --yes to merge.")


@commands.command()
@click.argument("file", type=_PATH)
@with_store
@click.option("--history", is_flag=True, help="Add old versions, usage, audits and syntheses.")
@click.option("--sessions", is_flag=True, help="Add this project's kept sessions.")
@yes_option
@json_option
def export(
    store: Store, file: Path, history: bool, sessions: bool, yes: bool, as_json: bool
) -> None:
    """Write the store into one tar file.

    A name that ends in .gz, .tgz, .bz2 or .xz compresses it. It asks before replacing a file.
    Without a terminal it replaces an earlier export, and any other file only with --yes.

    JSON: {file, files, versions, reports, sessions, left_out}
    """
    from memtend.sync.transfer import exporter

    target = exporter.export_target(store, file)
    if target.exists() and not yes and (someone_is_there() or not exporter.is_expendable(target)):
        note(f"{abbreviate(target)} exists.")
        confirm("Replace it?")
    done = exporter.export(store, target, history=history, sessions=sessions)
    if as_json:
        print_json(done._asdict() | {"file": str(target)})
    else:
        parts = [counted(done.files, "file"), *_extras(done.versions, done.reports, done.sessions)]
        say(f"Wrote {abbreviate(target)}: {', '.join(parts)}.")
        for line in _left_out(done.left_out):
            say(line, "yellow")
    if done.versions or done.reports or done.sessions:
        note("Old versions and sessions are not masked, and may hold secrets. Keep it private.")


@commands.command("import")
@click.argument("file", type=_PATH)
@store_options
@yes_option
@_dry_run_option
@json_option
def import_(file: Path, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Merge an export, or any tar of a memory folder, into this store.

    Nothing is overwritten, and `undo` takes the merge back. It shows what would happen, and asks.
    Without a terminal it goes ahead.

    JSON: {changed, dir, files: [{outcome, source, path}], left_out, versions, reports, sessions}
    """
    from memtend.sync.transfer.importer import import_bundle, unpacked
    from memtend.sync.transfer.merge import merge_preview

    with unpacked(file) as cargo:

        def carry_out(store: Store) -> Operation:
            operation, sessions = import_bundle(store, cargo, file)
            if cargo.transcripts:
                note(f"The session archive took in {counted(sessions, 'session')}.")
            return operation

        _merge(
            lambda store: merge_preview(store, cargo),
            carry_out,
            yes=yes or not someone_is_there(),
            dry_run=dry_run,
            as_json=as_json,
        )


def _stop() -> None:
    with _opened(create=False) as store:
        known = stop_syncing(store)
    if known:
        say(f"Stopped syncing {known.name} with {without_login(known.remote)}. No file changed.")
    else:
        say("This store has no remote.")


def _opened(*, create: bool) -> Store:
    context = click.get_current_context()
    try:
        return open_store(context)
    except NoStoreError as error:
        if not create:
            raise
        error.default.mkdir(parents=True, exist_ok=True)
        return open_store(context)


def _as_json(report: SyncReport) -> dict[str, object]:
    return {
        "remote": report.remote,
        "name": report.name,
        "received": report.received,
        "sent": report.sent,
        "held": [{"path": path, "reason": reason} for path, reason in report.held.items()],
        "conflicts": [{"path": each.path, "copy": each.copy or None} for each in report.conflicts],
    }


def _merge(
    look: Callable[[Store], Preview],
    carry_out: Callable[[Store], Operation],
    *,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    context = click.get_current_context()
    with _store_or_stand_in(context) as store:
        root, preview = store.root, look(store)
    asks = not (yes or dry_run or preview.is_empty)
    if asks or not as_json:
        click.echo("\n".join(_lines(root, preview)), err=as_json)
    if asks:
        confirm("Go ahead?")
    changed = False
    if not dry_run:
        root.mkdir(parents=True, exist_ok=True)
        with open_store(context) as store:
            operation = carry_out(store)
        changed = bool(operation.id) or any(each.outcome == "copy" for each in preview.arrivals)
        if not as_json:
            say(f"Done: {operation.summary}" if operation.id else "No entry changed.")
    if as_json:
        rest = preview._asdict()
        files = [each._asdict() for each in rest.pop("arrivals")]
        print_json({"changed": changed, "dir": str(root), "files": files, **rest})


@contextmanager
def _store_or_stand_in(context: click.Context) -> Iterator[Store]:
    """Where there is no folder yet, an empty store that leaves no trace."""
    from tempfile import TemporaryDirectory

    with ExitStack() as stack:
        try:
            store = open_store(context)
        except NoStoreError as error:
            registry = Registry(Path(stack.enter_context(TemporaryDirectory())))
            store = Store(registry, registry.register(resolved(error.default)))
        yield stack.enter_context(store)


def _lines(root: Path, preview: Preview) -> list[str]:
    rows = [
        [Cell(outcome, _COLOURS[outcome]), Cell(path if source == path else f"{source} → {path}")]
        for outcome, source, path in preview.arrivals
        if outcome != "same"
    ]
    remarks = _left_out(preview.left_out)
    if same := len(preview.arrivals) - len(rows):
        remarks.append(f"Already here: {counted(same, 'file')}.")
    if extras := _extras(preview.versions, preview.reports, preview.sessions):
        remarks.append(f"Also, unless already here: {', '.join(extras)}.")
    return [printable(f"Into {abbreviate(root)}:"), *table_lines(rows, "  "), *remarks]


def _left_out(reasons: dict[str, str]) -> list[str]:
    return [printable(f"Left out: {path}. {reason}") for path, reason in reasons.items()]


def _extras(versions: int, reports: int, sessions: int) -> list[str]:
    counts = {"version": versions, "report": reports, "session": sessions}
    return [counted(count, noun) for noun, count in counts.items() if count]
