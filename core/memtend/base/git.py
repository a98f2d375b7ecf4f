"""Running git: with no shell, no prompt and a time limit."""

import os
import re
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path

from memtend.base.characters import decode, encode, one_line
from memtend.base.errors import MemtendError

TIMEOUT = 30.0
REMOTE_TIMEOUT = 300.0

_CONTROLS = "[\x00-\x1f\x7f-\x9f\ud800-\udfff]"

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
# Any other protocol is a program's name, or with `ext::` a whole command.
_ONLINE = {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh"}
_NO_DIALOGS = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}


class GitError(MemtendError):
    """Git is missing, failed or took too long. `cause` is in git's own words, if it had any."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause or message


def git(
    folder: Path,
    *arguments: str,
    input: str = "",
    accept: Collection[int] = (0,),
    timeout: float = TIMEOUT,
    environment: Mapping[str, str] | None = None,
    detached: bool = False,
) -> str:
    """What git prints when run in `folder`. It reaches no remote, and runs no hook.

    `accept` holds the exit statuses that are not failures. A command that compares contents
    also needs `--no-ext-diff` and `--no-textconv` to run no program of the repository's choice.
    When `detached`, neither git nor what it starts can open the terminal.
    """
    settings = [part for setting in _NO_PROGRAMS for part in ("-c", setting)]
    inherited = {name: value for name, value in os.environ.items() if name not in _LOCATIONS}
    try:
        result = subprocess.run(
            ["git", "--no-pager", "-C", str(folder), *settings, *arguments],
            input=encode(input),
            capture_output=True,
            env={**inherited, **_QUIET, **_OFFLINE, **(environment or {})},
            timeout=timeout,
            check=False,
            start_new_session=detached,
        )
    except OSError as error:
        raise GitError(f"Cannot run git ({error.strerror}). Install it, on the PATH.") from error
    except subprocess.TimeoutExpired as error:
        raise GitError(f"git {arguments[0]} took over {timeout:g} s in {folder}.") from error
    if result.returncode not in accept:
        cause = one_line(decode(result.stderr)) or f"exit status {result.returncode}"
        raise GitError(f"git {arguments[0]} failed in {folder}: {cause}", cause)
    return decode(result.stdout)


def git_online(
    folder: Path, *arguments: str, environment: Mapping[str, str], may_prompt: bool
) -> str:
    """Like `git`, but it reaches remotes, with the user's ssh and credential helpers."""
    prompts = {"GIT_TERMINAL_PROMPT": "1"} if may_prompt else _NO_DIALOGS
    return git(
        folder,
        *arguments,
        timeout=REMOTE_TIMEOUT,
        environment={**environment, **_ONLINE, **prompts},
        detached=not may_prompt,
    )


def remote_address(remote: str) -> str:
    """A URL as it is, and a path in full, so that it means the same from any folder."""
    is_helper = re.match(r"[\w+.-]*::", remote)
    if not remote or remote.startswith("-") or is_helper or re.search(_CONTROLS, remote):
        raise MemtendError(f"{remote!r} is not a git remote. Give a URL, host:path or a folder.")
    is_url = re.match(r"[^/]+:", remote) and not os.path.splitdrive(remote)[0]
    return remote if is_url else os.path.realpath(os.path.expanduser(remote))


def without_login(text: str) -> str:
    """`text` with the user and token taken out of each web address."""
    return re.sub(r"(?i)(https?://)[^/\s]*@", r"\1", text)
