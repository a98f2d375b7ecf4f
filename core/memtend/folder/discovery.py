"""Where the clients keep their files, and a project's memory as Claude Code finds it.

Hooks use this, so it runs no git.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memtend.base.paths import real_path
from memtend.folder.claude_settings import Settings, in_force, named_folder, off_switches
from memtend.folder.layout import GLOBAL_MARK

LOCAL_SETTINGS = ".claude/settings.local.json"
SHARED_SETTINGS = ".claude/settings.json"
_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}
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
    default = configured_folder(cwd) or usual_folder(project)
    shared = Path.home() / ".claude-memory"
    is_only_global = not os.path.isdir(default) and os.path.exists(shared / GLOBAL_MARK)
    looked = [default] if is_only_global else list(dict.fromkeys([default, shared]))
    return Location(next(filter(os.path.isdir, looked), None), project, looked, default)


def deciding_paths(cwd: Path) -> list[Path]:
    """While none of these comes, goes or, as a file, changes, `locate` gives the same answer."""
    start, checkout = real_path(cwd), repository_root(cwd)
    tops = (top for top in (start, *start.parents) if not checkout or top.is_relative_to(checkout))
    shared = Path.home() / ".claude-memory"
    folders = (cwd, locate(cwd).default, shared, shared / GLOBAL_MARK)
    return [*(top / ".git" for top in tops), *claude_settings_files(cwd), *folders]


def is_memory_off(cwd: Path) -> bool:
    """Whether Claude Code's own memory is switched off, by a variable or in its settings."""
    return any(memory_switches(cwd))


def memory_switches(cwd: Path) -> Iterator[tuple[str, Path | None]]:
    """Each setting that turns Claude Code's memory off, with its file (None for a variable)."""
    return off_switches(claude_settings_files(cwd))


def claude_settings_files(cwd: Path) -> list[Path]:
    """The settings files of a session that starts in `cwd`, the deciding one first."""
    start, project = real_path(cwd), project_root(cwd)
    top = [project / LOCAL_SETTINGS] if project != start and _lends_settings(project) else []
    own = [start / LOCAL_SETTINGS, start / SHARED_SETTINGS]
    return [*top, *own, claude_config_dir() / "settings.json"]


def claude_config_dir() -> Path:
    return chosen_folder("CLAUDE_CONFIG_DIR", Path.home() / ".claude")


def managed_folder() -> Path:
    """Where an organisation puts the instructions for everyone on this computer."""
    return chosen_folder(
        "MEMTEND_MANAGED_DIR", Path(_MANAGED.get(sys.platform, "/etc/claude-code"))
    )


def claude_state_file() -> Path:
    """Holds the user's MCP servers, and the path of each project that was ever opened."""
    return chosen_folder("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"


def codex_home() -> Path:
    return chosen_folder("CODEX_HOME", Path.home() / ".codex")


def codex_memory() -> Path:
    """Codex generates this folder from a database of its own."""
    return real_path(codex_home() / "memories")


def repository_root(path: Path) -> Path | None:
    """The top of the checkout that holds `path`. A worktree or a submodule is its own checkout."""
    path = real_path(path)
    return next((top for top in (path, *path.parents) if os.path.exists(top / ".git")), None)


def checkout_of(cwd: Path) -> Path:
    """The top of the checkout, or the folder itself if it is in none."""
    return repository_root(cwd) or real_path(cwd)


def project_root(cwd: Path) -> Path:
    """The folder that memory belongs to. All worktrees of a repository share one."""
    checkout = repository_root(cwd)
    if checkout is None:
        return real_path(cwd)
    private = _follow(checkout / ".git", "gitdir:")
    # A worktree's repository points back at it, unless it was moved without git.
    is_linked = private and _follow(private / "gitdir") == checkout / ".git"
    return (is_linked and main_checkout(checkout)) or checkout


def main_checkout(checkout: Path) -> Path | None:
    """What a worktree says it was made from: a checkout, or a bare repository."""
    private = _follow(checkout / ".git", "gitdir:")
    # A submodule also has a .git file, but only a worktree's leads on to a common folder.
    common = _follow(private / "commondir") if private else None
    return common.parent if common and common.name == ".git" else common


def usual_folder(project: Path) -> Path:
    """The project's memory when no setting names another folder."""
    name = os.environ.get("CLAUDE_CONFIG_DIR") and os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")
    names = [name] if name and re.fullmatch("[A-Za-z0-9_-]{1,64}", name) else slugs(project)
    folders = [claude_config_dir() / "projects" / each / "memory" for each in names]
    return next(filter(os.path.isdir, folders), folders[0])


def slugs(path: Path | str) -> list[str]:
    """The likelier first. On macOS, the client composes accents that the disk keeps apart."""
    if sys.platform != "darwin" or str(path).isascii():
        return [slug(path)]
    from unicodedata import normalize

    return list(dict.fromkeys([slug(normalize("NFC", str(path))), slug(path)]))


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


def claude_settings(cwd: Path) -> Iterator[tuple[Path, Settings]]:
    return in_force(claude_settings_files(cwd))


def configured_folder(cwd: Path) -> Path | None:
    """The folder that `autoMemoryDirectory` names."""
    return named_folder(claude_settings_files(cwd))


def chosen_folder(variable: str, usual: Path) -> Path:
    return Path(os.environ.get(variable) or usual).expanduser().absolute()


def _lends_settings(project: Path) -> bool:
    """Whether the local settings at a project's top also hold in its subfolders and worktrees."""
    if sys.platform == "win32" or project == real_path(Path.home()):
        return False
    return os.path.isdir(project) and project.stat().st_uid == os.geteuid()


def _follow(pointer: Path, label: str = "") -> Path | None:
    """The folder that one of git's one-line files names, if it is such a file."""
    try:
        line = os.fsdecode(pointer.read_bytes())
        return real_path(pointer.parent / line.removeprefix(label).strip())
    except (OSError, ValueError):
        return None
