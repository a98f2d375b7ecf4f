"""Set-ups in which it is not obvious which memory folder Claude Code uses."""

import json
import subprocess
from pathlib import Path
from typing import NamedTuple

from memtend.folder.discovery import claude_config_dir, slug
from tests.support import write_files

LOCAL, SHARED = ".claude/settings.local.json", ".claude/settings.json"


class Setup(NamedTuple):
    """`shop` is a repository, `feature` its worktree, and `moved` one that was moved without git.

    A folder is given as a path from `~`, the name of a checkout, or a name under `projects/`.
    `former` is the folder that memtend 0.1 chose instead.
    """

    start: str
    files: dict[str, dict[str, object]]
    right: str
    former: str = ""
    variables: dict[str, str] = {}

    def folder(self, name, top):
        if name.startswith("~"):
            return Path(name).expanduser()
        name = slug(top.resolve() / name) if (top / name).is_dir() else name
        return claude_config_dir() / "projects" / name / "memory"


def at(folder, **more):
    return {"autoMemoryDirectory": folder, **more}


A, B = at("~/a"), at("~/b")
SETUPS = {
    "subfolder, top shared": Setup("shop/src", {f"shop/{SHARED}": A}, "shop", "~/a"),
    "subfolder, both local": Setup(
        "shop/src", {f"shop/{LOCAL}": A, f"shop/src/{LOCAL}": B}, "~/a", "~/b"
    ),
    "subfolder shared, top local": Setup(
        "shop/src", {f"shop/{LOCAL}": A, f"shop/src/{SHARED}": B}, "~/a", "~/b"
    ),
    "subfolder local and shared": Setup(
        "shop/src", {f"shop/src/{LOCAL}": A, f"shop/src/{SHARED}": B}, "~/a"
    ),
    "worktree, main local": Setup("feature", {f"shop/{LOCAL}": A}, "~/a", "shop"),
    "worktree, both local": Setup(
        "feature", {f"shop/{LOCAL}": A, f"feature/{LOCAL}": B}, "~/a", "~/b"
    ),
    "moved worktree": Setup("moved", {}, "moved", "shop"),
    "relative": Setup("shop", {f"shop/{LOCAL}": at("notes"), "user": A}, "shop", "~/a"),
    "home": Setup("shop", {"user": at("~/")}, "shop", "~"),
    "wrong type": Setup("shop", {"user": at("~/a", cleanupPeriodDays="30")}, "shop", "~/a"),
    "forgiven types": Setup("shop", {"user": at("~/a", hooks=[], cleanupPeriodDays=9.0)}, "~/a"),
    "bad name": Setup(
        "shop", {}, "shop", "my name.v2", {"CLAUDE_CODE_PROJECT_DIR_NAME": "my name.v2"}
    ),
    "forced on": Setup(
        "shop",
        {"user": {"autoMemoryEnabled": False}},
        "shop",
        variables={"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "0"},
    ),
}


def git(cwd, *arguments):
    options = ["user.name=Test", "user.email=test@example.com", "protocol.file.allow=always"]
    command = ["git", *(part for option in options for part in ("-c", option)), *arguments]
    subprocess.run(command, cwd=cwd, check=True, capture_output=True)


def lay_out(setup, top, monkeypatch):
    """Returns where the session starts, and the folder that it should get."""
    top = top.resolve()
    shop = write_files(top / "shop", {"src/app.py": ""})
    git(shop, "init")
    git(shop, "commit", "--allow-empty", "-m", "Start")
    git(shop, "worktree", "add", top / "feature")
    if setup.start == "moved":
        (top / "feature").rename(top / "moved")
    for name, values in ({"user": {}} | setup.files).items():
        file = claude_config_dir() / "settings.json" if name == "user" else top / name
        write_files(file.parent, {file.name: json.dumps(values)})
    for name, value in setup.variables.items():
        monkeypatch.setenv(name, value)
    return top / setup.start, setup.folder(setup.right, top)
