"""Editing by hand: the user's own editor, and text left unsaved."""

import os
import posixpath
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from memtend.base.characters import decode, encode
from memtend.base.errors import MemtendError
from memtend.folder.header import header_damage
from memtend.history.records import Operation
from memtend.store.store import Store
from memtend.store.symlinks import refuse_link

_WINDOWS = os.name == "nt"


def set_aside(store: Store, path: str, text: str) -> str:
    """Keep `text` in history, and return a sentence that says how to get it back."""
    store.keep_draft(path, text)
    draft = next(change for change in store.log(path) if change.action == "draft")
    command = shlex.join(["memtend", "show", path, "--version", str(draft.id)])
    return f"Your text is kept as a draft in history: {command}"


class BrokenHeaderError(MemtendError):
    """The edit from `base` to `text` was held back, for the person to confirm or mend."""

    def __init__(self, path: str, damage: str, base: str, text: str) -> None:
        super().__init__(f"This edit breaks the header of {path}, so it was not saved. {damage}")
        self.base = base
        self.text = text


def edit_outside(store: Store, path: str, *, force: bool = False) -> Operation:
    """Run `$VISUAL` or `$EDITOR` on a private copy of the file, and save what comes back.

    Changes made to the file meanwhile are merged in. If the text cannot be saved, it is kept as
    a draft, and the error says where. An edit that breaks the header needs `force`.
    """
    command = _editor_command()
    base = store.read(path)
    refuse_link(store.history, path)
    store.history.instruction_files.require_writable(path)
    status, text = _run_editor(command, path, base)
    try:
        if status:
            raise MemtendError(f"The editor ended with status {status}, so {path} was not saved.")
        if text == base:
            return Operation(0, "edit", f"edit {path}", (path,))
        if not force and (damage := header_damage(base, text)):
            raise BrokenHeaderError(path, damage, base, text)
        return store.save(path, text, base=base)
    except MemtendError as error:
        if text != base:
            # The same error goes on, so that a conflict still carries both sides.
            error.args = (f"{error} {set_aside(store, path, text)}",)
        raise


def edited(text: str, name: str) -> str:
    """The text as the person leaves it in their editor, which shows it under this file name."""
    status, changed = _run_editor(_editor_command(), name, text)
    return text if status else changed


def _run_editor(command: list[str], path: str, text: str) -> tuple[int, str]:
    with tempfile.TemporaryDirectory(prefix="memtend-") as folder:
        copy = Path(folder, posixpath.basename(path))
        try:
            copy.write_bytes(encode(text))
            status = subprocess.run([*command, copy], check=False).returncode
            return status, decode(copy.read_bytes())
        except OSError as error:
            raise MemtendError(f"Could not edit {path} with {command[0]}: {error}.") from error


def chosen_editor() -> str:
    return os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()


def _editor_command() -> list[str]:
    chosen = chosen_editor() or ("notepad" if _WINDOWS else "vi")
    try:
        # On Windows a backslash separates folders, and escapes nothing.
        program, *arguments = shlex.split(chosen.replace("\\", "\\\\") if _WINDOWS else chosen)
    except ValueError as error:
        raise MemtendError(f"Cannot read the editor command {chosen}: {error}.") from error
    if found := shutil.which(os.path.expanduser(program)):
        return [found, *arguments]
    raise MemtendError(f"The editor '{program}' was not found. Set VISUAL or EDITOR to yours.")
