"""Where memtend keeps its own data and settings."""

import os
import sys
from pathlib import Path

# Set while the model command runs. If that is a client, its hooks would call the model again.
MODEL_CALL = "MEMTEND_MODEL_CALL"
# Names the role that a whole session works as.
ROLE_VARIABLE = "MEMTEND_ROLE"


def data_home() -> Path:
    """The folder for history and caches. It may not exist yet."""
    return _home("XDG_DATA_HOME", ".local/share")


def config_home() -> Path:
    """The folder for `config.toml` and the user's themes. It may not exist."""
    return _home("XDG_CONFIG_HOME", ".config")


def session_index_file(home: Path | None = None) -> Path:
    """The search index of sessions. A hook checks for it without importing `memtend.sessions`."""
    return (home or data_home()) / "sessions-index.db"


def make_private(folder: Path) -> Path:
    """Create `folder` if need be, and close it to other users."""
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)
    return folder


def abbreviate(path: Path) -> str:
    """The path as people write it, with `~` for their home folder."""
    home = Path.home()
    return str("~" / path.relative_to(home)) if path.is_relative_to(home) else str(path)


def _home(variable: str, usual: str) -> Path:
    # Not platformdirs: importing it would take a quarter of all the time that a hook may add.
    if chosen := os.environ.get("MEMTEND_HOME"):
        return Path(chosen).expanduser().absolute()
    if os.path.isabs(chosen := os.environ.get(variable, "")):
        return Path(chosen, "memtend")
    native = {"darwin": "Library/Application Support", "win32": "AppData/Local"}
    return Path.home() / native.get(sys.platform, usual) / "memtend"
