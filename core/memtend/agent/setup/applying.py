"""Writing planned edits: every file is made ready before the first is replaced."""

import os
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from memtend.agent.setup.backups import back_up
from memtend.agent.setup.plan import Edit
from memtend.base.characters import decode, encode
from memtend.base.errors import ConflictError, MemtendError
from memtend.base.files import staged_file
from memtend.base.paths import abbreviate
from memtend.store.registry import resolved


def apply_edits(edits: Sequence[Edit]) -> list[Path]:
    """Make the edits, and return the backups. A linked file is changed where it really is."""
    with ExitStack() as cleanup:
        staged = [_stage(edit, cleanup) for edit in edits]
        for edit in edits:
            _check_unchanged(edit)
        backups = [
            back_up(edit.path, encode(edit.before))
            for edit in edits
            if edit.before is not None and edit.after is not None
        ]
        for edit, file in zip(edits, staged, strict=True):
            if file:
                file.replace(resolved(edit.path))
            else:
                resolved(edit.path).unlink()
    return backups


def _stage(edit: Edit, cleanup: ExitStack) -> Path | None:
    target = resolved(edit.path)
    if target.exists() and not os.access(target, os.W_OK):
        raise MemtendError(f"Nothing was changed: {abbreviate(target)} is read-only.")
    if edit.after is None:
        return None
    name = target.with_name(f".{target.name}.memtend.tmp")
    staged = cleanup.enter_context(staged_file(name, encode(edit.after), 0o600))
    if target.exists():
        shutil.copymode(target, staged)
    return staged


def _check_unchanged(edit: Edit) -> None:
    if (decode(edit.path.read_bytes()) if edit.path.exists() else None) != edit.before:
        raise ConflictError(
            f"Nothing was changed: another program, such as a running client, has just written "
            f"{abbreviate(edit.path)}. Try again."
        )
