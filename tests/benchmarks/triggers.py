"""Which tool calls bring up which entries, and what a call that matches nothing costs.

The calls and the written triggers are model-labelled. The rules for implied triggers were worked
out on `code-indexer`, so `the-library` is the fair test of them.
"""

import json
import subprocess
import sys
from functools import partial

from memtend import Store
from memtend.agent import guards
from memtend.agent.call_context import MOST_TRIGGERED, call_in_project, triggered_by
from memtend.sessions.readers.transcript import read_transcript
from memtend.text.patterns import Call
from tests.benchmarks.harness import Figure, Writer, generate_files, report, scratch
from tests.benchmarks.processes import BARE_PYTHON, cost, in_turns
from tests.support import REAL_FOLDERS, SHARED, copy_real_folder, write_files

_SCRIPT = "cd app && FOO=1 git -C . log --oneline -5 | head; uv run pytest -q tests/cart 2>&1"


def measure():
    if REAL_FOLDERS:
        yield from _quality("code-indexer", True, 65, 95)
        yield from _quality("code-indexer", False, 40, 90)
        yield from _quality("the-library", False, 40, 90)
    with scratch() as root:
        yield from _speed(root, 10_000)


def _labelled(name, folder):
    rows = map(json.loads, (SHARED / "data" / name).read_text(encoding="utf-8").splitlines())
    return [row for row in rows if row["folder"] == folder]


def _with_triggers(text, commands, files):
    fields = f"commands: {json.dumps(commands)}\nfiles: {json.dumps(files)}\n"
    return f"---\n{fields}{text[4:]}" if text.startswith("---\n") else f"---\n{fields}---\n{text}"


def _quality(folder, written, right, quiet):
    with scratch() as root:
        memory = copy_real_folder(folder, root / "memory")
        for cue in _labelled("cues.jsonl", folder) if written else ():
            text = (memory / cue["path"]).read_text(encoding="utf-8")
            write_files(memory, {cue["path"]: _with_triggers(text, cue["commands"], cue["files"])})
        with Store.open(memory, project=root) as store:
            store.catch_up()

            def shown(call):
                return {each.path for each in triggered_by([store], call)[:MOST_TRIGGERED]}

            answers = [
                (shown(call_in_project(store, it.get("command", ""), it.get("file_path"))), wanted)
                for action in _labelled("actions.jsonl", folder)
                for it, wanted in [(action["input"], set(action["paths"]))]
            ]
            real = [not shown(call) for call in _real_calls()]
    name = f"{'Written' if written else 'Implied'} triggers of {folder}"
    hits = [bool(got & wanted) for got, wanted in answers if wanted]
    silences = [not got for got, wanted in answers if not wanted]
    wrong = [path not in wanted for got, wanted in answers for path in got]
    yield Figure(f"{name}: calls that get a right entry", _share(hits), "%", right)
    yield Figure(f"{name}: quiet calls that stay quiet", _share(silences), "%", quiet)
    yield Figure(f"{name}: entries shown that are wrong", _share(wrong), "%")
    yield Figure(f"{name}: {len(real)} real calls of other projects, quiet", _share(real), "%")


def _real_calls():
    for path in sorted((SHARED / "data/transcripts/claude").glob("*.jsonl")):
        past = read_transcript(path)
        for turn in past.turns:
            if turn.is_command or turn.files:
                yield Call(turn.text * turn.is_command, turn.files, cwd=past.cwd, bases=[past.cwd])


def _share(outcomes):
    return 100 * sum(outcomes) / max(len(outcomes), 1)


def _speed(root, count):
    """One entry in five has written triggers, many of them for git, and twenty are armed."""
    writer, files = Writer(1), dict(generate_files(count))
    ruled = list(files)[:-1:5]
    for number, path in enumerate(ruled):
        word = f"{writer.words(1, skip_common=True)[0]}{number}"
        commands = [f"git {word}*" if number % 4 else f"{word}* --force"]
        files[path] = _with_triggers(files[path], commands, [f"src/{word}/**/*.py"])
    with Store.open(write_files(root / "memory", files), project=root) as store:
        for path in ruled[:20]:
            guards.arm(store, guards.guard_for(store, path))
    hook = [sys.executable, "-E", "-P", "-m", "memtend", "--dir", str(store.root), "hook"]
    hook += ["--client", "claude"]

    def payload(event, tool, **arguments):
        fields = {"hook_event_name": event, "session_id": "s", "cwd": str(root)}
        return json.dumps(fields | {"tool_name": tool, "tool_input": arguments}).encode()

    def cpu(command, data=b""):
        return cost(command, data).cpu_seconds

    calls = {
        "before a command": payload("PreToolUse", "Bash", command=_SCRIPT),
        "before an edit": payload("PreToolUse", "Edit", file_path=str(root / "src/app/cart.py")),
        "after a command": payload("PostToolUse", "Bash", command=_SCRIPT),
    }
    for data in calls.values():
        assert not subprocess.check_output(hook, input=data)
    stopped = payload("PreToolUse", "Bash", command=f"{store.entry(ruled[1]).commands[0]}")
    assert b'"ask"' in subprocess.check_output(hook, input=stopped)
    store.close()
    timers = (partial(cpu, hook, data) for data in (*calls.values(), stopped))
    bare, *idle, guarded = in_turns(21, partial(cpu, BARE_PYTHON), *timers)
    for name, seconds in zip(calls, idle, strict=True):
        label = f"Hook {name} that matches nothing, {count:,} entries, CPU against bare Python"
        yield Figure(label, seconds / bare, "×", 1.5)
    yield Figure("The same for a call that a guard stops", guarded / bare, "×")


if __name__ == "__main__":
    report(measure())
