"""Work that is too slow for a hook, handed to a process that outlives it."""

import sys
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path

from memtend.agent.hooks.events import Event
from memtend.agent.hooks.log import logged
from memtend.agent.hooks.scope import LOCK_TIMEOUT
from memtend.base.settings import AUDIT_ENABLED, BACKGROUND_SYNC, KEEP_SESSIONS, mistakes
from memtend.machine.global_store import global_root
from memtend.store.registry import Registry
from memtend.store.store import Store

# Each is a function that takes the store, or None for no root, then any further arguments as text.
_JOBS = {
    "audit": ("memtend.audit.automatic", "audit_sessions"),
    "cache": ("memtend.store.store", "fill_cache"),
    "instructions": ("memtend.agent.hooks.instructions", "search"),
    "sessions": ("memtend.agent.session_upkeep", "keep_sessions"),
    "sync": ("memtend.sync.sync", "sync_in_background"),
}


def start_in_background(job: str, root: Path | None, *arguments: str) -> None:
    """The client waits for a hook's streams to close, so the new process gets none of them."""
    import subprocess

    flags = 0
    if sys.platform == "win32":
        # It has no sessions. A console of its own, unseen, keeps the client's from ending it.
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    subprocess.Popen(
        # -P keeps the project's own files from shadowing the package.
        [sys.executable, "-P", "-m", __name__, job, root or "", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )


def keep_transcript(root: Path | None, event: Event) -> None:
    if event.moment not in ("start", "compact", "end"):
        return
    if any(each.stops_keeping for each in mistakes()):
        return
    transcript = event.text("transcript_path")
    with logged(event.name):
        if root and transcript and AUDIT_ENABLED.read():
            start_in_background("audit", root, transcript)
        if KEEP_SESSIONS.read():
            start_in_background(
                "sessions", root, str(event.start_folder), event.session, transcript
            )


def sync_stores(registry: Registry, own: Store | None, event: Event) -> None:
    if event.moment not in ("start", "end"):
        return
    with logged(event.name):
        if not BACKGROUND_SYNC.read_or_default() or any(m.stops_syncing for m in mistakes()):
            return
        from memtend.history.syncs import read_state

        stores = [own] if own else []
        shared = registry.find(root) if (root := global_root()) else None
        if shared and not (own and own.root == shared.root):
            stores.append(Store(registry, shared, timeout=LOCK_TIMEOUT))
        for store in stores:
            if read_state(store.history):
                start_in_background("sync", store.root)


def _run(job: str, root: str, *arguments: str) -> None:
    module, function = _JOBS[job]
    with (
        logged(f"background {job}"),
        Store.open(root, actor="agent") if root else nullcontext() as store,
    ):
        getattr(import_module(module), function)(store, *arguments)


if __name__ == "__main__":
    _run(*sys.argv[1:])
