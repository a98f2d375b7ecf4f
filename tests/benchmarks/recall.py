"""How well recall and search choose, beside plain rankers, and what recall costs.

The prompts are model-labelled. The figures with the extra need its model, which is downloaded once.
"""

import math
import random
import shutil
from contextlib import ExitStack
from statistics import mean, median
from typing import NamedTuple
from unittest import mock

from memtend import Store
from memtend.search import recall as recalling
from memtend.search.semantic.status import model_folder
from memtend.text.words import phrase, query_terms
from tests.benchmarks.harness import Figure, cpu_ms, generate_folder, report, scratch
from tests.search.model import downloaded_model
from tests.search.support import labelled_queries
from tests.support import REAL_FOLDERS, copy_real_folder

_QUIET_SHARE = 0.85


class Answer(NamedTuple):
    """What a ranker gave for one prompt: (score, whether it is right) for up to three entries."""

    folder: str
    wanted: bool
    hits: list


def measure():
    model = downloaded_model()
    if REAL_FOLDERS:
        with scratch() as root, ExitStack() as stack:
            queries = labelled_queries("recall") + labelled_queries("quiet")
            stores = {
                name: stack.enter_context(Store.open(copy_real_folder(name, root / name)))
                for name in {query["folder"] for query in queries}
            }
            yield from _quality("keywords", stores, queries, _plain_bm25, 52)
            if model:
                shutil.copytree(model, model_folder())
                yield from _quality("the extra", stores, queries, _plain_hybrid(), 68)
    for count in (1_000, 10_000):
        with scratch() as root:
            yield from _speed(root / "memory", count)


def _quality(label, stores, queries, baseline, target):
    def answers(rank):
        return [
            Answer(
                query["folder"],
                bool(query["paths"]),
                [(score, path in query["paths"]) for score, path in ranking[:3]],
            )
            for query in queries
            for ranking in [rank(stores[query["folder"]], query["text"])]
        ]

    def recall(store, text):
        return [(hit.score, hit.path) for hit in store.recall(text)]

    def search(store, text):
        return [(hit.score, hit.path) for hit in store.search(text, 3)]

    yield Figure(f"Search with {label}, a right entry in the top 3", _right(answers(search)), "%")
    yield from _outcome(f"Recall with {label}", answers(recall), target)
    plain = answers(baseline)
    yield from _outcome(f"Baseline for {label}", _above(_bar_for(plain), plain))
    with mock.patch.object(recalling, "_LEAST_SCORE", 0.5):
        unbarred = answers(recall)
    held_out = [
        answer
        for name in stores
        for answer in _above(
            _bar_for([other for other in unbarred if other.folder != name]),
            [own for own in unbarred if own.folder == name],
        )
    ]
    yield from _outcome(f"Recall with {label}, each folder's bar set on the others", held_out)


def _outcome(label, answers, target=None):
    quiet = [not answer.hits for answer in answers if not answer.wanted]
    wrong = [not right for answer in answers for _, right in answer.hits]
    yield Figure(f"{label}: prompts that get a right entry", _right(answers), "%", target)
    yield Figure(f"{label}: quiet prompts left quiet", 100 * mean(quiet), "%", 100 * _QUIET_SHARE)
    yield Figure(f"{label}: injected entries that are wrong", 100 * mean(wrong), "%")


def _right(answers):
    return 100 * mean(any(right for _, right in each.hits) for each in answers if each.wanted)


def _bar_for(answers):
    """The lowest bar that leaves enough of the quiet prompts quiet."""
    tops = sorted(each.hits[0][0] if each.hits else 0 for each in answers if not each.wanted)
    return tops[math.ceil(_QUIET_SHARE * len(tops)) - 1]


def _above(bar, answers):
    return [each._replace(hits=[hit for hit in each.hits if hit[0] > bar]) for each in answers]


def _plain_bm25(store, text):
    query = " OR ".join(map(phrase, query_terms(text)))
    scale = math.log(store.catalog.count() + 1)
    found = store.catalog.matching(query, 0, 200) if query else []
    return [(score / scale, entry.path) for score, entry in found if entry.kind == "entry"]


def _plain_hybrid():
    """BM25 plus the cosine with each entry's start. The weight evens out their ranges."""
    from memtend.search.semantic.model import embed

    starts = {}

    def rank(store, text):
        entries = store.entries()
        if store.id not in starts:
            bodies = dict(store.catalog.bodies())
            starts[store.id] = embed(
                [f"{e.name}. {e.description}\n{bodies[e.path]}" for e in entries]
            )
        by_words = {path: score for score, path in _plain_bm25(store, text)}
        cosines = zip(entries, starts[store.id] @ embed([text])[0], strict=True)
        scores = ((by_words.get(e.path, 0) + 8 * cosine, e.path) for e, cosine in cosines)
        return sorted(scores, reverse=True)

    return rank


def _speed(root, count):
    with Store.open(generate_folder(root, count)) as store:
        entries = random.Random(0).sample(store.entries(), 15)
        words = [store.catalog.body(entry.path).split() for entry in entries]
        for name, length in (("a sentence", 15), ("a pasted page", 500)):
            prompts = [" ".join(body[:length]) for body in words]
            costs = [cpu_ms(recalling.recall, store.catalog, prompt) for prompt in prompts]
            yield Figure(f"Recall, {name} at {count:,} entries, CPU", median(costs), "ms")


if __name__ == "__main__":
    report(measure())
