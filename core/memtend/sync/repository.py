"""The bare repository through which a store reaches its remote.

Each store on a remote is a branch `memtend/NAME`, which holds the manifest and, under `memory/`,
the folder. Only plumbing is used, so the user's settings for filters, line endings, ignored files,
signing and identity have no say.
"""

import json
import os
import re
import time
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from memtend.base.characters import BOM, decode, encode
from memtend.base.errors import MemtendError, NewerFormatError
from memtend.base.files import remove_folder
from memtend.base.git import REMOTE_TIMEOUT, GitError, git, git_online, without_login
from memtend.folder.layout import is_memory_file
from memtend.folder.scan import MAX_FILE_BYTES, MAX_FILES
from memtend.sync.snapshots import File, Files

MANIFEST = "memtend.json"
FORMAT = 1

_LATEST_NS = 2**63 - 1
_LATEST_SECOND = _LATEST_NS // 10**9


MAX_STORE_BYTES = 1024**3

_BRANCHES = "refs/heads/memtend/"
_FOLDER = "memory/"
_FETCHED = "refs/sync/fetched"
_OFFERED = "refs/sync/offered"
_ORDINARY_MODES = ("100644", "100755")
_SETTINGS = (
    # Tidying up must end with the sync, whose lock protects it.
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    # Or fast-import would file Notes/b.md under an earlier notes/.
    "core.ignoreCase=false",
    # A remote that takes no options refuses a push that has any.
    "push.pushOption=",
)
# How git says, on a push or a fetch, that the two sides name their objects differently.
_OTHER_HASH = "mismatched algorithms|support this repository's (hash algorithm|object format)"
_ENVIRONMENT = {
    "GIT_DIR": ".",
    "GIT_CONFIG_PARAMETERS": " ".join(f"'{setting}'" for setting in _SETTINGS),
}


def write_manifest(files: Files) -> str:
    ages = {
        path: {"modified_ns": file.modified_ns, "created": file.created}
        for path, file in sorted(files.items())
    }
    return json.dumps({"format": FORMAT, "ages": ages}, indent=1) + "\n"


def with_ages(texts: Mapping[str, str], manifest: str, branch: str) -> Files:
    """The texts, with the ages that the manifest gives. A file added by hand has none."""
    try:
        found = json.loads(manifest.removeprefix(BOM))
        if found["format"] > FORMAT:
            raise NewerFormatError(
                f"The remote's branch {branch} has format {found['format']}, and this memtend "
                f"knows up to {FORMAT}. Upgrade memtend to sync with it. Nothing was changed."
            )
        ages = {
            path: (_within(age["modified_ns"], _LATEST_NS), _within(age["created"], _LATEST_SECOND))
            for path, age in found["ages"].items()
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise MemtendError(
            f"The remote's branch {branch} has no readable {MANIFEST}, so it is not a store. "
            "Repair it, or choose another --name. Nothing was changed."
        ) from error
    return {path: File(text, *ages.get(path, ())) for path, text in texts.items()}


class RemoteError(MemtendError):
    """The remote could not be reached, or refused a push."""


class OtherHashError(RemoteError):
    """One side uses SHA-1 and the other SHA-256. An empty remote shows that only at a push."""


class Tree(NamedTuple):
    """A commit's `files`, the git blob of each, and why the `refused` ones were not read."""

    files: Files
    blobs: dict[str, str]
    refused: dict[str, str]


class Repository:
    """A store's bare repository and its remote. The caller holds the store's sync lock."""

    def __init__(self, folder: Path, remote: str, *, may_prompt: bool) -> None:
        self._folder = folder
        self._remote = remote
        self._may_prompt = may_prompt
        self._is_rebuilt = False
        config = folder / "config"
        self._hash = "sha256" if config.is_file() and b"sha256" in config.read_bytes() else "sha1"

    def prepare(self) -> None:
        self._folder.mkdir(exist_ok=True)
        # What a killed git left behind.
        for lock in (*self._folder.glob("*.lock"), *self._folder.glob("refs/**/*.lock")):
            lock.unlink()
        self._git("init", "--bare", "--quiet", "--template=")

    def is_damaged(self) -> bool:
        """This reads every object, so it is asked only once something has gone wrong."""
        if self._is_rebuilt:
            return False
        try:
            self._git("fsck", "--no-dangling", "--no-progress")
        except GitError as error:
            # With a cause, git could not be run or took too long, and found nothing.
            return error.__cause__ is None
        return False

    def discard(self) -> None:
        """All that it holds is on the remote or in the folder as well."""
        remove_folder(self._folder)
        self._is_rebuilt = True

    def switch_hash(self) -> None:
        """Start again with the other of git's two hashes."""
        self.discard()
        self._hash = "sha256" if self._hash == "sha1" else "sha1"

    def stores(self) -> dict[str, str]:
        """The name of each store on the remote, with its latest commit."""
        if os.path.isabs(self._remote) and not os.path.exists(self._remote):
            raise RemoteError(
                f"Cannot reach {self._remote}: there is no such folder.\nNothing is lost: sync "
                "again once it is there. `git init --bare PATH` makes a new remote."
            )
        listed = self._online("Cannot reach", "ls-remote", "--heads", refs=_BRANCHES + "*")
        pairs = (line.split("\t") for line in listed.splitlines())
        return {
            ref.removeprefix(_BRANCHES): commit
            for commit, ref in pairs
            if ref.startswith(_BRANCHES)
        }

    def fetch(self, name: str, listed: str) -> str:
        """The store's latest commit, which may be later than the one `listed`."""
        if listed in (self._commit_at(_FETCHED), self._commit_at(_OFFERED)):
            return listed
        options = ("--quiet", "--no-tags", "--no-recurse-submodules")
        self._online("Cannot fetch from", "fetch", *options, refs=f"+{_BRANCHES}{name}:{_FETCHED}")
        return self._commit_at(_FETCHED)

    def push(self, name: str, commit: str) -> None:
        options = ("--quiet", "--no-signed", "--no-follow-tags", "--recurse-submodules=no")
        self._online("Cannot push to", "push", *options, refs=f"{commit}:{_BRANCHES}{name}")

    def common_commit(self, tip: str, *known: str) -> str:
        """Where `tip` meets the first of the `known` commits that it has a past in common with."""
        for commit in filter(None, known if tip else ()):
            if common := self._git("merge-base", tip, commit, accept=(0, 1, 128)).strip():
                return common
            # A past that cannot be read must not pass for none: deletions would be taken back.
            if self.is_damaged():
                raise GitError(f"{self._folder} is damaged.")
        return ""

    def read(self, commit: str, name: str, instead: Mapping[str, str] | None = None) -> Tree:
        """The store at a commit. `instead` gives other blobs for some paths, or "" to omit one."""
        if not commit:
            return Tree({}, {}, {})
        blobs, refused, manifest, total = {}, {}, "", 0
        for mode, blob, size, full_path in self._listing(commit):
            path = full_path.removeprefix(_FOLDER)
            if full_path == MANIFEST:
                manifest, total = blob, total + size
            elif path == full_path:
                continue
            elif reason := _reason_to_refuse(path, mode, size):
                refused[path] = reason
            else:
                blobs[path], total = blob, total + size
        if total > MAX_STORE_BYTES or len(blobs) > MAX_FILES:
            raise MemtendError(
                f"The store {name} on the remote is too large to sync: the limit is "
                f"{MAX_FILES:,} files and {MAX_STORE_BYTES >> 30} GB."
            )
        listed = {manifest, *(blob for path, blob in blobs.items() if path not in (instead or {}))}
        blobs.update(instead or {})
        stored = self._texts({manifest, *blobs.values()} - {""})
        # A file that cannot be read must not pass for a deleted one.
        if listed - stored.keys() - {""}:
            raise GitError(f"{self._folder} is damaged.")
        texts = {path: stored[blob] for path, blob in blobs.items() if blob in stored}
        return Tree(with_ages(texts, stored.get(manifest, ""), f"memtend/{name}"), blobs, refused)

    def commit(self, parent: str, name: str, files: Files, changed: Collection[str]) -> str:
        """Commit the `changed` paths as `files` has them. All else in the parent is kept."""
        stream = [
            f"commit {_OFFERED}\ncommitter memtend <> {int(time.time())} +0000\n",
            _data(f"Sync {name}\n"),
            f"from {parent}\n" if parent else "",
            f"M 100644 inline {MANIFEST}\n{_data(write_manifest(files))}",
        ]
        for path in sorted(changed, key=lambda path: path in files):
            quoted = '"' + _FOLDER + path.replace('"', '\\"') + '"'
            if path in files:
                stream.append(f"M 100644 inline {quoted}\n{_data(files[path].text)}")
            else:
                stream.append(f"D {quoted}\n")
        self._git("fast-import", "--quiet", "--force", "--done", input="".join([*stream, "done\n"]))
        return self._commit_at(_OFFERED)

    def _commit_at(self, ref: str) -> str:
        return self._git("rev-parse", "--quiet", "--verify", ref, accept=(0, 1)).strip()

    def _listing(self, commit: str) -> Iterator[tuple[str, str, int, str]]:
        for item in self._git("ls-tree", "-r", "-z", "--long", commit).split("\0")[:-1]:
            details, _, path = item.partition("\t")
            mode, _, blob, size = details.split()
            yield mode, blob, int(size) if size.isdigit() else 0, path

    def _texts(self, blobs: Collection[str]) -> dict[str, str]:
        wanted = "".join(f"{blob}\n" for blob in blobs)
        output = encode(self._git("cat-file", "--batch", input=wanted))
        texts, position = {}, 0
        for blob in blobs:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            position = start
            if size != b"missing":
                texts[blob] = decode(output[start : start + int(size)])
                position += int(size) + 1
        return texts

    @property
    def _environment(self) -> dict[str, str]:
        return _ENVIRONMENT | {"GIT_DEFAULT_HASH": self._hash}

    def _git(self, *arguments: str, **options: Any) -> str:
        return git(
            self._folder,
            *arguments,
            timeout=REMOTE_TIMEOUT,
            environment=self._environment,
            **options,
        )

    def _online(self, failure: str, *command: str, refs: str) -> str:
        try:
            return git_online(
                self._folder,
                *(*command, "--", self._remote, refs),
                environment=self._environment,
                may_prompt=self._may_prompt,
            )
        except GitError as error:
            advice = "Nothing is lost: sync again once that is put right."
            message = f"{failure} {self._remote}: {error.cause}\n{advice}"
            kind = OtherHashError if re.search(_OTHER_HASH, error.cause) else RemoteError
            raise kind(without_login(message)) from error


def _within(time: object, latest: int) -> int:
    return time if type(time) is int and 0 <= time <= latest else 0


def _reason_to_refuse(path: str, mode: str, size: int) -> str:
    if mode not in _ORDINARY_MODES:
        return "On the remote it is a symbolic link or a submodule."
    if size > MAX_FILE_BYTES:
        return f"On the remote it is larger than {MAX_FILE_BYTES >> 20} MB."
    return "" if is_memory_file(path) else "It is on the remote, but is not a memory file."


def _data(text: str) -> str:
    return f"data {len(encode(text))}\n{text}\n"
