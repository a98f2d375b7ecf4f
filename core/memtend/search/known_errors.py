"""The entry that records an error which a command has just printed."""

import re
from collections.abc import Iterator

from memtend.folder.entry import Entry
from memtend.search.catalog import Catalog
from memtend.text.errors import error_gist, errors_differ, telling_line
from memtend.text.gist import Gist
from memtend.text.sentences import split_sentences
from memtend.text.words import phrase, query_terms

_CANDIDATES = 8
_LAST_LINES = 30
_TEXT_READ = 50_000
_FEWEST_TERMS = 3
_MOST_MISSING = 0.25
_QUOTED = r"`([^`\n]+)`|\"([^\"\n]+)\"|“([^”\n]+)”"


def entries_recording(catalog: Catalog, output: str) -> Iterator[tuple[Entry, str]]:
    """Each with the line of the output that it records, best first."""
    # A test run or a build says only at its end what went wrong.
    ending = "\n".join(output.splitlines()[-_LAST_LINES:])
    for line in filter(None, dict.fromkeys(map(telling_line, (output, ending)))):
        error = error_gist(line)
        if not (terms := query_terms(error.text)):
            continue
        for _, entry in catalog.matching(" OR ".join(map(phrase, terms)), 0, _CANDIDATES):
            if entry.kind != "entry" or entry.archived or entry.superseded:
                continue
            text = f"{entry.description}\n\n{catalog.body(entry.path)[:_TEXT_READ]}"
            if _records(text, error):
                yield entry, line


def _records(text: str, error: Gist) -> bool:
    """Whether a sentence has nearly all of the error, or the error has all of a quotation."""
    for sentence in split_sentences(text):
        said = error_gist(sentence)
        shared = error.terms & said.terms
        if not shared & error.telling:
            continue
        quotations = [error_gist("".join(parts)) for parts in re.findall(_QUOTED, sentence)]
        for quoted in quotations:
            is_part = len(quoted.terms) >= _FEWEST_TERMS and quoted.terms <= error.terms
            is_whole = quoted.terms == error.terms
            if (is_part or is_whole) and not errors_differ(error, quoted):
                return True
        is_held = len(error.terms - shared) <= len(error.terms) * _MOST_MISSING
        if is_held and len(shared) >= _FEWEST_TERMS and not errors_differ(error, said):
            return True
    return False
