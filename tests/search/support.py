"""Feeding a catalog without a store."""

import itertools
import json

from memtend.folder.entry import FileState
from memtend.folder.layout import is_memory_file
from tests.support import SHARED, contents

_FEEDS = itertools.count()


def states_of(root):
    files = sorted(contents(root).items())
    return [FileState(path, data) for path, data in files if is_memory_file(path)]


def feed(catalog, files):
    """`files` maps a path to its text or bytes, or to None for a file that is gone."""
    states = (
        FileState(path, data.encode() if isinstance(data, str) else data)
        for path, data in files.items()
    )
    catalog.update(states, f"fed {next(_FEEDS)}")


def labelled_queries(kind):
    lines = (SHARED / "data/queries.jsonl").read_text(encoding="utf-8").splitlines()
    return [query for query in map(json.loads, lines) if query["kind"] == kind]


def paths(found):
    return [each.path for each in found]
