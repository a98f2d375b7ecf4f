"""How well recall and search choose, and what recall costs.

The prompts are model-labelled. The figures with vectors need the model, which is downloaded once.
"""

import json
import math
import random
import shutil
from contextlib import ExitStack
from statistics import mean, median
from typing import NamedTuple

from memtend import Store
from memtend.folder.header_edit import add_to_list
from memtend.search.recall import choose, fits, recall
from memtend.search.semantic.meaning import Meaning, ModelMeaning, read_pending
from memtend.search.semantic.status import model_folder, table_path
from memtend.sessions.locations import find_transcripts
from memtend.text.pastes import request_in
from memtend.text.words import Query, phrase, query_terms
from tests.benchmarks.catching import TRANSCRIPTS, read_all
from tests.benchmarks.harness import Figure, cpu_ms, generate_folder, report, scratch
from tests.search.model import downloaded_model, downloaded_table
from tests.search.support import labelled_queries
from tests.support import REAL_FOLDERS, SHARED, copy_real_folder

# Of the prompts that no entry is labelled for, the shares that each bar must leave alone.
_WITHOUT_POINTER = 0.7
_WITHOUT_PASSAGE = 0.99
_LINES = 3


class Case(NamedTuple):
    """`kind` is `recall`, `quiet`, or `turn` for what was typed in another project's session."""

    folder: str
    kind: str
    text: str
    paths: tuple[str, ...] = ()


class Answer(NamedTuple):
    case: Case
    paths: list[str]
    is_passage: bool = False

    @property
    def is_right(self):
        return any(path in self.case.paths for path in self.paths)


def measure():
    if REAL_FOLDERS:
        model, table = downloaded_model(), downloaded_table()
        with scratch() as root, ExitStack() as stack:
            cases = _cases()
            stores = {
                name: stack.enter_context(Store.open(copy_real_folder(name, root / name)))
                for name in sorted({case.folder for case in cases})
            }
            name, folder = _with_cues(root / "cued")
            cued = {name: stack.enter_context(Store.open(folder))}
            for store in (*stores.values(), *cued.values()):
                store.catch_up()
            yield from _baseline(stores, cases)
            yield from _quality("Keywords", None, stores, cued, cases)
            if table:
                table_path().parent.mkdir(parents=True)
                shutil.copy(table, table_path())
                yield from _quality("Word vectors", Meaning, stores, cued, cases)
            if model:
                shutil.copytree(model, model_folder())
                yield from _quality("The model", ModelMeaning, stores, cued, cases)
    for count in (1_000, 10_000):
        with scratch() as root:
            yield from _speed(root / "memory", count)


def _cases():
    labelled = [
        Case(query["folder"], kind, query["text"], tuple(query["paths"]))
        for kind in ("recall", "quiet")
        for query in labelled_queries(kind)
    ]
    sessions = read_all(find_transcripts([TRANSCRIPTS / "claude"]))
    turns = [turn.text for each in sessions for turn in each.turns if turn.role == "person"]
    folders = sorted({case.folder for case in labelled})
    return labelled + [Case(folder, "turn", text) for folder in folders for text in turns]


def _with_cues(root):
    """The name of the folder that cues were written for, and a copy with them in its headers."""
    lines = [*map(json.loads, (SHARED / "data/cues.jsonl").read_bytes().splitlines())]
    copy_real_folder(lines[0]["folder"], root)
    for line in lines:
        text = (root / line["path"]).read_text(encoding="utf-8")
        for cue in line["when"]:
            text = add_to_list(text, "when", cue)
        (root / line["path"]).write_text(text, encoding="utf-8")
    return lines[0]["folder"], root


def _quality(label, kind, stores, cued, cases):
    def ranked(stores):
        meanings = {}
        for name, store in stores.items():
            read_pending(store.catalog)
            meanings[name] = kind and kind(store.catalog, hurried=False)
        return [
            (case, [*fits(stores[case.folder].catalog, prompt, {}, meanings[case.folder], 0.4)])
            for case in cases
            if case.folder in stores and (prompt := Query(request_in(case.text)))
        ]

    plain, with_cues = ranked(stores), ranked(cued)
    bars = {name: _bars([it for it in plain if it[0].folder != name]) for name in stores}
    targets = (75, None) if kind else (None, 55)
    for title, found, target in zip(
        (f"{label} and cues", label), (with_cues, plain), targets, strict=True
    ):
        held_out = [_answer(case, fitting, *bars[case.folder]) for case, fitting in found]
        yield from _outcome(f"{title}, bars set on the other folders", held_out, target)
        yield from _outcome(f"{title}, as shipped", [_answer(*each) for each in found], target)
    for name, bar in zip(("a pointer", "a passage"), _bars(plain), strict=True):
        yield Figure(f"{label}: the bar for {name}, set on all folders", bar)
    wanted = (case for case in cases if case.paths)
    searched = (
        Answer(case, [hit.path for hit in stores[case.folder].search(case.text, _LINES)])
        for case in wanted
    )
    share = _share(each.is_right for each in searched)
    yield Figure(f"{label}: search has a right entry in the top 3", share, "%")


def _answer(case, found, *bars):
    chosen, is_sure = choose(found, *bars)
    return Answer(case, [fit.entry.path for fit in chosen[:_LINES]], is_sure and bool(chosen))


def _bars(ranked):
    """The lowest scores for a pointer and a passage that leave enough prompts alone."""
    unwanted = [choose(found, 0, 0) for case, found in ranked if not case.paths]
    best = [chosen[0].score if chosen else 0 for chosen, _ in unwanted]
    sure = [chosen[0].score if is_sure else 0 for chosen, is_sure in unwanted]
    return _bar(best, _WITHOUT_POINTER), _bar(sure, _WITHOUT_PASSAGE)


def _bar(scores, share):
    return math.nextafter(sorted(scores)[math.ceil(share * len(scores)) - 1], math.inf)


def _outcome(label, answers, target=None):
    wanted = [each for each in answers if each.case.paths]
    right = _share(each.is_right for each in wanted)
    yield Figure(f"{label}: a right entry among the lines", right, "%", target)
    if passages := [each for each in answers if each.is_passage and each.case.kind != "turn"]:
        wrong = _share(not each.is_right for each in passages)
        yield Figure(f"{label}: wrong, of {len(passages)} passages", wrong, "%", 10)
    for kind, name in (("quiet", "quiet prompts"), ("turn", "typed turns")):
        own = [each for each in answers if each.case.kind == kind]
        if passages:
            spared = _share(not each.is_passage for each in own)
            yield Figure(f"{label}: {name} with no passage", spared, "%", 90)
        pointed = _share(bool(each.paths) and not each.is_passage for each in own)
        yield Figure(f"{label}: {name} with pointers", pointed, "%")


def _share(truths):
    return 100 * mean(truths)


def _baseline(stores, cases):
    """Plain BM25, with its bar set as recall's bar for a pointer is."""
    ranked = [(case, _plain_bm25(stores[case.folder], case.text)) for case in cases]
    answers = []
    for name in stores:
        others = (found for case, found in ranked if case.folder != name and not case.paths)
        bar = _bar([found[0][0] if found else 0 for found in others], _WITHOUT_POINTER)
        answers += [
            Answer(case, [path for score, path in found[:_LINES] if score >= bar])
            for case, found in ranked
            if case.folder == name
        ]
    yield from _outcome("Plain BM25, bar set on the other folders", answers)


def _plain_bm25(store, text):
    query = " OR ".join(map(phrase, query_terms(text)))
    scale = math.log(store.catalog.count() + 1)
    found = store.catalog.matching(query, 0, 20) if query else []
    return [(score / scale, entry.path) for score, entry in found if entry.kind == "entry"]


def _speed(root, count):
    with Store.open(generate_folder(root, count)) as store:
        entries = random.Random(0).sample(store.entries(), 15)
        words = [store.catalog.body(entry.path).split() for entry in entries]
        for name, length in (("a sentence", 15), ("a pasted page", 500)):
            prompts = [" ".join(body[:length]) for body in words]
            costs = [cpu_ms(recall, store.catalog, prompt) for prompt in prompts]
            yield Figure(f"Recall, {name} at {count:,} entries, CPU", median(costs), "ms")


if __name__ == "__main__":
    report(measure())
