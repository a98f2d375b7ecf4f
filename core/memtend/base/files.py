"""Writing a file so that neither a kill nor a full disk leaves half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def replace_file(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Writers in one folder must take turns."""
    with staged_file(path.with_name(".memtend.tmp"), data, mode) as staged:
        staged.replace(path)


@contextmanager
def staged_file(staged: Path, data: bytes, mode: int = 0o666) -> Iterator[Path]:
    """A file to rename into place. Give a fixed name, so that what a kill left is cleared."""
    staged.parent.mkdir(parents=True, exist_ok=True)
    staged.unlink(missing_ok=True)
    try:
        with open(staged, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        yield staged
    finally:
        staged.unlink(missing_ok=True)
