"""Word vectors against the whole model: how well they rank, and what they add to a prompt.

The prompts and the cues are model-labelled. The model is downloaded once.
"""

import itertools
import json
import shutil
from heapq import nlargest
from statistics import mean

from memtend import Store
from memtend.folder.cues import with_cues
from memtend.search.semantic.meaning import Meaning, ModelMeaning, read_pending
from memtend.search.semantic.status import model_folder, table_path
from tests.benchmarks.harness import Figure, cpu_ms, report, scratch
from tests.benchmarks.processes import BARE_PYTHON, cost, in_turns
from tests.benchmarks.workplace import HOOK, Workplace, index
from tests.search.model import downloaded_model, downloaded_table
from tests.search.support import labelled_queries
from tests.support import REAL_FOLDERS, SHARED, copy_real_folder, write_files

ROUNDS = 21
ENTRIES = 10_000
# The generated entries are mostly of invented words, and a prompt of those is not looked up.
PROMPT = "The release failed again: should we roll back the database migration before the backup?"


def measure():
    if not (table := downloaded_table()):
        return
    if REAL_FOLDERS and (model := downloaded_model()):
        with scratch() as root:
            shutil.copytree(model, model_folder())
            shutil.copy(table, table_path())
            yield from _ranking(root)
    with scratch():
        yield from _cost(table)


def _ranking(root):
    queries = labelled_queries("recall")
    folders = {name: copy_real_folder(name, root / name) for name in {q["folder"] for q in queries}}
    yield from _top_three("all folders", folders, queries)
    cues = [json.loads(line) for line in (SHARED / "data/cues.jsonl").read_bytes().splitlines()]
    cued = {cue["folder"]: folders[cue["folder"]] for cue in cues}
    yield from _top_three("one folder without its cues", cued, queries)
    for cue in cues:
        text = (cued[cue["folder"]] / cue["path"]).read_text(encoding="utf-8")
        text = with_cues(text, {"when": tuple(cue["when"])})
        write_files(cued[cue["folder"]], {cue["path"]: text})
    yield from _top_three("that folder with them", cued, queries)


def _top_three(label, folders, queries):
    for name, kind in (("Word vectors", Meaning), ("The model", ModelMeaning)):
        right = []
        for folder, root in folders.items():
            with Store.open(root) as store:
                store.catch_up()
                read_pending(store.catalog)
                for query in (each for each in queries if each["folder"] == folder):
                    close = kind(store.catalog, hurried=False).closeness(query["text"])
                    best = map(store.catalog.entry_by_id, nlargest(3, close, key=close.get))
                    right.append(any(entry.path in query["paths"] for entry in best))
        yield Figure(f"{name} alone, a right entry in the top 3, {label}", 100 * mean(right), "%")


def _cost(table):
    place, sessions = Workplace(ENTRIES), itertools.count()
    index()
    table_path().parent.mkdir(parents=True)
    shutil.copy(table, table_path())
    with Store.open() as store:
        reading = cpu_ms(read_pending, store.catalog)
        assert Meaning(store.catalog, hurried=True).closeness(PROMPT)

    def hook():
        event = {"hook_event_name": "UserPromptSubmit", "session_id": f"s{next(sessions)}"}
        payload = event | {"cwd": str(place.project), "prompt": PROMPT}
        return cost(HOOK, json.dumps(payload).encode()).cpu_seconds

    def hook_without():
        aside = table_path().rename(table_path().with_name("aside"))
        seconds = hook()
        aside.rename(table_path())
        return seconds

    bare, by_meaning, by_words = in_turns(
        ROUNDS, lambda: cost(BARE_PYTHON).cpu_seconds, hook, hook_without
    )
    yield Figure(f"Word vectors for {ENTRIES:,} entries, CPU", reading / 1000, "s")
    yield Figure("Bare start-up, CPU", bare * 1000, "ms")
    added = (by_meaning - by_words) / bare
    yield Figure(f"What they add to a prompt, in start-ups, {ENTRIES:,} entries", added, "×", 1)


if __name__ == "__main__":
    report(measure())
