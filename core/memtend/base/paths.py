"""Where memtend keeps its own data and settings."""

import os
from pathlib import Path

from memtend.base.environment import config_folder, data_folder

# Names the role that a whole session works as.
ROLE_VARIABLE = "MEMTEND_ROLE"


def data_home() -> Path:
    """The folder for history and caches. It may not exist yet."""
    return Path(data_folder())


def config_home() -> Path:
    """The folder for `config.toml` and the user's themes. It may not exist."""
    return Path(config_folder())


def session_index_file(home: Path | None = None) -> Path:
    """The search index of sessions. A hook checks for it without importing `memtend.sessions`."""
    return (home or data_home()) / "sessions-index.db"


def make_private(folder: Path) -> Path:
    """Create `folder` if need be, and close it to other users."""
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)
    return folder


def real_path(path: Path | str) -> Path:
    # Before Python 3.13, `Path.resolve` raises on a symlink loop.
    return Path(os.path.realpath(path))


def abbreviate(path: Path) -> str:
    """The path as people write it, with `~` for their home folder."""
    home = Path.home()
    return str("~" / path.relative_to(home)) if path.is_relative_to(home) else str(path)
