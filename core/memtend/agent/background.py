"""Work that is too slow for a hook, handed to a process that outlives it."""

import sys
from importlib import import_module
from pathlib import Path

from memtend.agent.hooks.log import logged
from memtend.store.store import Store

# Each is a function that takes the store, then any further arguments as text.
_JOBS = {"cache": ("memtend.store.upkeep", "fill_cache")}


def start_in_background(job: str, root: Path, *arguments: str) -> None:
    """The client waits for a hook's streams to close, so the new process gets none of them."""
    import subprocess

    subprocess.Popen(
        # -P keeps the project's own files from shadowing the package.
        [sys.executable, "-P", "-m", __name__, job, root, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _run(job: str, root: str, *arguments: str) -> None:
    module, function = _JOBS[job]
    with logged(f"background {job}"), Store.open(root, actor="agent") as store:
        getattr(import_module(module), function)(store, *arguments)


if __name__ == "__main__":
    _run(*sys.argv[1:])
