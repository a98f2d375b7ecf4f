"""Credentials in any file of the folder, the archive included, or in an instruction file."""

import posixpath
from collections.abc import Iterator
from functools import partial

from memtend.base.characters import counted
from memtend.folder.entry import Entry
from memtend.folder.header import read_header
from memtend.folder.header_edit import set_field
from memtend.folder.layout import ARCHIVE_INDEX
from memtend.store.draft import Draft
from memtend.sweep.findings import Finding, Fix, Rule, quote
from memtend.sweep.survey import Survey
from memtend.text.secrets import find_secrets, mask

SECRET = Rule(
    "secret",
    "error",
    "Holds a secret",
    "A key, token or password is in any file of the memory folder, or in an instruction file.",
)
RULES = (SECRET,)
AFTER_WRITE = True

_SHOWN = 5
_LEAD_IN = 60


def check(survey: Survey) -> Iterator[Finding]:
    files = [*survey.entries, *survey.documents, *survey.copies, *_archive(survey)]
    files += survey.instruction_files
    for path, kind in {file.path: file.kind for file in files}.items():
        text = survey.text(path)
        if not (secrets := find_secrets(text)):
            continue
        kinds = ", ".join(dict.fromkeys(secret.kind for secret in secrets))
        count = f"{counted(len(secrets), 'secret')} ({kinds})"
        yield SECRET.finding(
            path,
            _message(survey, path, kind, count),
            evidence=_masked_lines(text),
            fix=Fix("Mask it", partial(_mask, path=path)),
            key=f"{len(secrets)} {kinds}",
            weight=1.0,
        )


def _message(survey: Survey, path: str, kind: str, count: str) -> str:
    if kind == "instructions" and not survey.store.history.heads.get(path).blob:
        return f"{quote(posixpath.basename(path))} is sent to the model, and holds {count}."
    # An index cannot be forgotten.
    remedy = "" if kind == "index" else " until `memtend forget`"
    return f"It holds {count}: revoke and mask, since history keeps the old text{remedy}."


def _archive(survey: Survey) -> list[Entry]:
    files = [
        *survey.store.catalog.entries(archived=True),
        Entry(ARCHIVE_INDEX, "", kind="index"),
    ]
    return [file for file in files if survey.judges(file.path)]


def _masked_lines(text: str) -> tuple[str, ...]:
    found = ((line, line.find("[masked ")) for line in mask(text).split("\n"))
    return tuple(quote(line[max(at - _LEAD_IN, 0) :]) for line, at in found if at >= 0)[:_SHOWN]


def _mask(draft: Draft, path: str) -> None:
    text = draft.text(path)
    header = read_header(text)
    # Written as a field, a mask is quoted: at the start of a value, YAML reads it as a list.
    for key in () if header.problem else (*header.fields, *header.metadata):
        value = header.metadata.get(key, header.fields.get(key))
        if isinstance(value, str) and mask(value) != value:
            text = set_field(text, key, mask(value))
    draft.amend(path, mask(text))
    draft.describe("mask the secrets in", [path])
