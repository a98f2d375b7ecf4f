"""Projects that share one memory folder, because their paths have the same slug."""

import os
from pathlib import Path
from typing import NamedTuple

from memtend.base.paths import abbreviate
from memtend.folder.discovery import claude_config_dir, locate, project_root, slug
from memtend.store.opening import resolved
from memtend.stores.origins import known_origins, names_in


class SharedSlug(NamedTuple):
    """Projects whose paths Claude Code turns into the same folder name."""

    root: Path
    projects: list[Path]

    @property
    def message(self) -> str:
        return (
            f"{' and '.join(map(abbreviate, self.projects))} share one memory, "
            f"{abbreviate(self.root)}, because Claude Code gives their paths the same name."
        )

    @property
    def advice(self) -> str:
        return "Set autoMemoryDirectory in .claude/settings.local.json of each, or rename one."


def shared_slugs(project: Path | None = None) -> list[SharedSlug]:
    """Every shared folder, or only the one that `project` has a part in."""
    origins = known_origins(*[project] if project else [])
    top = claude_config_dir() / "projects"
    shared = []
    for name in [slug(project)] if project else names_in(top):
        root = top / name / "memory"
        paths = set(origins.recorded(top / name)) if os.path.isdir(root) else set()
        users = {resolved(p) for p in paths if os.path.isdir(p) and locate(p).default == root}
        if len(projects := set(map(project_root, users))) > 1:
            shared.append(SharedSlug(resolved(root), sorted(projects)))
    return shared
