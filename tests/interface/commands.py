"""The commands with their arguments and flags, and the JSON that they really print."""

import json
import os
import shlex

import click
from click.testing import CliRunner

from memtend.cli.root import memtend
from tests.cli.reference import contexts
from tests.formats.story import WEEK, live_a_week
from tests.machine.support import fill
from tests.sessions.transcripts import person, tool, write_transcript
from tests.support import write_files

# In this order, each has something to report, so that the keys inside its lists show.
_RUNS = f"""
doctor
list
show role
find real
find real --all
search database
search database --all
recall "Do integration tests mock the database?"
status
log --diff
check
check --all
sweep
context
brief
handoff
handoff --next Refunds
journal
journal "I skip the linter"
sessions list
sessions search pnpm
sessions show monday
sessions source feedback_never_log_card_number.md
sessions status
sessions import transcripts
catch --again
inbox
inbox show 1
inbox accept 1
verify --answer verdicts.json
entities
entities list
entities show Acme
entities unknown
entities create Dana
entities link Danni Dana
audit list
audit add --activity refunds --decision Cents --option Floats --why Rounding --note Done
audit show main-prices.md
audit validate
synthesize --week {WEEK}
recommendations --all
recommendations show 1
recommendations procedure 1
recommendations skill 1
sessions forget tuesday --yes
add --type project --name queue --description "The job queue"
edit queue --description "The queue of jobs"
rename queue jobs
retype jobs reference
lock real-db
unlock real-db
tier jobs 0
index stray
guard no-stash --replay
guard no-stash deny
archive jobs
restore jobs
prune jobs
undo
redo
revert 7
forget stray --yes
promote role --to CLAUDE.local.md --yes
demote CLAUDE.local.md --lines 1-3 --yes
undo
undo
split billing
merge billing dunning.md
init --dir fresh
copy role --to fresh
move deploys --to fresh
adopt other --yes
export again.tar
import export.tar
stores --check
sync remote.git --dir twin
edit role --description "Said here" --dir twin
sync --dir twin
edit role --description "Said there"
sync
""".strip().splitlines()
_JSON_TYPES = {str: "text", bool: "boolean", int: "number", float: "number"}
# Their keys are data.
_MAPPINGS = ("left_out",)


def command_surface():
    for context in (click.Context(memtend, info_name="memtend"), *contexts()):
        name, parameters = f"command {context.command_path}", context.command.params
        arguments = [each for each in parameters if isinstance(each, click.Argument)]
        options = [each for each in parameters if each not in arguments and not each.hidden]
        needed = [each.opts[-1] for each in options if each.required]
        yield " ".join([name, *(_argument(each) for each in arguments), *needed])
        for option in options:
            value = "" if option.is_flag else " VALUE" + "..." * option.multiple
            yield from (
                f"{name} takes {flag}{value}" for flag in option.opts + option.secondary_opts
            )
        for each in (*arguments, *options):
            for choice in getattr(each.type, "choices", ()):
                yield f"{name} accepts {choice} for {each.opts[-1] if each in options else 'it'}"


def json_surface(top):
    """On the empty machine at `top`, which is also the working directory."""
    live_a_week(top)
    _leave_loose_ends(top)
    reporting = {
        context.command_path.removeprefix("memtend ")
        for context in contexts()
        if any("--json" in each.opts for each in context.command.params)
        and getattr(context.command, "invoke_without_command", True)
    }
    printed = {}
    for run in _RUNS:
        name = max((each for each in reporting if f"{run} ".startswith(f"{each} ")), key=len)
        result = CliRunner().invoke(memtend, [*shlex.split(run), "--json"], catch_exceptions=False)
        assert result.stdout.strip() not in ("", "[]"), f"`{run}` gave nothing: {result.stderr}"
        printed.setdefault(name, set()).update(_keys(json.loads(result.stdout), ""))
    assert printed.keys() == reporting, f"Add to _RUNS: {reporting - printed.keys()}"
    for name, keys in printed.items():
        typed = {path for path, kind in keys if kind}
        for path, kind in keys:
            if kind or path not in typed:
                yield f"json {name}: {path} {kind}".rstrip()


def _leave_loose_ends(top):
    turns = [person("Tidy up the basket"), tool("Bash", command="git stash")]
    write_transcript(top / "transcripts", "sunday", top / "shop", turns)
    fill(top / "other", search="Reindex at night.\n")
    files = {
        "audit/2026-03-02/main-notes.md": "Loose notes.\n",
        "audit/2026-03-03/main-labels.md": "Correction: never print labels in colour\n",
        "no-stash.md": "---\ncommands: git stash*\n---\nNever stash.\n",
        "labels.md": "Never print labels in colour.\n",
        "billing.md": "Acme pays by invoice.\n\n## Dunning\nAfter a month.\n",
        "token.md": "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz1C5",
    }
    write_files(top / "memory", files)
    os.utime(top / "memory/labels.md", (1, 1))  # Older than the correction, which so makes a gap.


def _argument(argument):
    return ("ARG" if argument.required else "[ARG]") + "..." * (argument.nargs == -1)


def _keys(value, path):
    """The path to each value in it, and its type unless it is null."""
    if isinstance(value, dict) and not path.endswith(_MAPPINGS):
        for key, inner in value.items():
            yield from _keys(inner, f"{path}.{key}")
    elif isinstance(value, list):
        yield from [(path, "list")] if path else []
        for inner in value:
            yield from _keys(inner, f"{path}[]") if isinstance(inner, dict) else ()
    else:
        yield path, "" if value is None else _JSON_TYPES.get(type(value), "object")
