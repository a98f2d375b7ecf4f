"""Running git: with no shell, no prompt and a time limit."""

import os
import subprocess
from collections.abc import Collection
from pathlib import Path

from memtend.base.errors import MemtendError
from memtend.base.text import decode, encode, one_line

TIMEOUT = 30.0

# Each of these settings, in a repository's own config, names or starts a program.
_NO_PROGRAMS = ("core.fsmonitor=", f"core.hooksPath={os.devnull}", "log.showSignature=false")
# Git sets these for its own hooks, such as pre-commit, and they would override the folder given.
_LOCATIONS = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
)
_QUIET = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
# Even a log would otherwise fetch what a partial clone lacks, by whatever means its config names.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}


class GitError(MemtendError):
    """Git is missing, failed or took too long."""


def git(
    folder: Path,
    *arguments: str,
    input: str = "",
    accept: Collection[int] = (0,),
    timeout: float = TIMEOUT,
) -> str:
    """What git prints when run in `folder`. It reaches no remote, and runs no hook.

    `accept` holds the exit statuses that are not failures. A command that compares contents
    also needs `--no-ext-diff` and `--no-textconv` to run no program of the repository's choice.
    """
    settings = [part for setting in _NO_PROGRAMS for part in ("-c", setting)]
    inherited = {name: value for name, value in os.environ.items() if name not in _LOCATIONS}
    try:
        result = subprocess.run(
            ["git", "--no-pager", "-C", str(folder), *settings, *arguments],
            input=encode(input),
            capture_output=True,
            env=inherited | _QUIET | _OFFLINE,
            timeout=timeout,
            check=False,
        )
    except OSError as error:
        raise GitError(f"Cannot run git ({error.strerror}). Install it, on the PATH.") from error
    except subprocess.TimeoutExpired as error:
        raise GitError(f"git {arguments[0]} took over {timeout:g} s in {folder}.") from error
    if result.returncode not in accept:
        cause = one_line(decode(result.stderr)) or f"exit status {result.returncode}"
        raise GitError(f"git {arguments[0]} failed in {folder}: {cause}")
    return decode(result.stdout)
