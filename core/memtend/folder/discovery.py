"""Where the clients keep their files, and a project's memory as Claude Code finds it.

Hooks use this, so it runs no git.
"""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from memtend.folder.layout import GLOBAL_MARK

_OFF = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
_ENABLED = "autoMemoryEnabled"
_MAX_SLUG = 200
_BASE_36 = "0123456789abcdefghijklmnopqrstuvwxyz"


class Location(NamedTuple):
    """Where a project's memory is.

    `folder` is the first of `looked` that exists. Claude Code would create `default`.
    """

    folder: Path | None
    project: Path
    looked: list[Path]
    default: Path


def locate(cwd: Path) -> Location:
    project = project_root(cwd)
    default = configured_folder(cwd) or _project_folder(project) / "memory"
    shared = Path.home() / ".claude-memory"
    is_only_global = not os.path.isdir(default) and os.path.exists(shared / GLOBAL_MARK)
    looked = [default] if is_only_global else list(dict.fromkeys([default, shared]))
    return Location(next(filter(os.path.isdir, looked), None), project, looked, default)


def is_memory_off(cwd: Path) -> bool:
    """Whether Claude Code's own memory is switched off, by a variable or in its settings."""
    return any(memory_switches(cwd))


def memory_switches(cwd: Path) -> Iterator[tuple[str, Path | None]]:
    """Each setting that turns Claude Code's memory off, with its file (None for a variable)."""
    files = list(claude_settings(cwd))
    blocks = [(file, each["env"]) for file, each in files if isinstance(each.get("env"), dict)]
    variables = ((file, env[_OFF]) for file, env in blocks if _OFF in env)
    source, variable = next(variables, (None, os.environ.get(_OFF)))
    if str(variable).lower() in ("1", "true", "yes", "on"):
        yield f"env.{_OFF}" if source else _OFF, source
    keys = ((file, each[_ENABLED]) for file, each in files if _ENABLED in each)
    source, enabled = next(keys, (None, True))
    if enabled is False:
        yield _ENABLED, source


def claude_settings_files(cwd: Path) -> list[Path]:
    """Claude Code's settings files for `cwd` and its checkout, highest precedence first."""
    folders = dict.fromkeys([_real(cwd), checkout_of(cwd)])
    names = ("settings.local.json", "settings.json")
    files = [folder / ".claude" / name for folder in folders for name in names]
    return [*files, claude_config_dir() / "settings.json"]


def claude_config_dir() -> Path:
    return chosen_folder("CLAUDE_CONFIG_DIR", Path.home() / ".claude")


def claude_state_file() -> Path:
    """Holds the user's MCP servers, and the path of each project that was ever opened."""
    return chosen_folder("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"


def codex_home() -> Path:
    return chosen_folder("CODEX_HOME", Path.home() / ".codex")


def codex_memory() -> Path:
    """Codex generates this folder from a database of its own."""
    return _real(codex_home() / "memories")


def repository_root(path: Path) -> Path | None:
    """The top of the checkout that holds `path`. A worktree or a submodule is its own checkout."""
    path = _real(path)
    return next((top for top in (path, *path.parents) if os.path.exists(top / ".git")), None)


def checkout_of(cwd: Path) -> Path:
    """The top of the checkout, or the folder itself if it is in none."""
    return repository_root(cwd) or _real(cwd)


def project_root(cwd: Path) -> Path:
    """The folder that memory belongs to. All worktrees of a repository share one."""
    checkout = repository_root(cwd)
    if checkout is None:
        return _real(cwd)
    private = _follow(checkout / ".git", "gitdir:")
    # A submodule also has a .git file, but only a worktree's leads on to a common folder.
    common = _follow(private / "commondir") if private else None
    if common is None:
        return checkout
    return common.parent if common.name == ".git" else common


def slug(path: Path | str) -> str:
    """The name of a project's folder under `projects/`, for a path with symlinks resolved."""
    units = memoryview(str(path).encode("utf-16", "surrogatepass")).cast("H")[1:]
    name = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _MAX_SLUG:
        return name
    # The client's hash: a signed 32-bit sum, without its sign, in base 36.
    number = 0
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number = min(number, 2**32 - number)
    digits = ""
    while number or not digits:
        number, digit = divmod(number, 36)
        digits = _BASE_36[digit] + digits
    return f"{name[:_MAX_SLUG]}-{digits}"


def claude_settings(cwd: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    for file in claude_settings_files(cwd):
        try:
            settings = json.loads(file.read_bytes())
        except (OSError, ValueError, RecursionError):
            continue
        if isinstance(settings, dict):
            yield file, settings


def configured_folder(cwd: Path) -> Path | None:
    """The folder that `autoMemoryDirectory` names."""
    for _, settings in claude_settings(cwd):
        if isinstance(value := settings.get("autoMemoryDirectory"), str):
            folder = Path.home() / value[2:] if value.startswith(("~/", "~\\")) else Path(value)
            if folder.is_absolute():
                return folder
    return None


def chosen_folder(variable: str, usual: Path) -> Path:
    return Path(os.environ.get(variable) or usual).expanduser().absolute()


def _project_folder(project: Path) -> Path:
    name = os.environ.get("CLAUDE_CONFIG_DIR") and os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")
    return claude_config_dir() / "projects" / (name or slug(project))


def _follow(pointer: Path, label: str = "") -> Path | None:
    """The folder that one of git's one-line files names, if it is such a file."""
    try:
        line = os.fsdecode(pointer.read_bytes())
        return _real(pointer.parent / line.removeprefix(label).strip())
    except (OSError, ValueError):
        return None


def _real(path: Path) -> Path:
    # Before Python 3.13, `Path.resolve` raises on a symlink loop.
    return Path(os.path.realpath(path))
