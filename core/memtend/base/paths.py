"""Where memtend keeps its own data and settings."""

import os
from pathlib import Path


def data_home() -> Path:
    """The folder for history and caches. It may not exist yet."""
    if chosen := os.environ.get("MEMTEND_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("memtend", appauthor=False)


def config_home() -> Path:
    """The folder for `config.toml` and the user's themes. It may not exist."""
    if os.environ.get("MEMTEND_HOME"):
        return data_home()
    from platformdirs import user_config_path

    return user_config_path("memtend", appauthor=False)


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
