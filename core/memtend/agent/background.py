"""Work that is too slow for a hook, handed to a process that outlives it."""

import subprocess
import sys


def start_in_background(*arguments: str) -> None:
    """Run a memtend command. The client waits for open streams, so it gets none of ours."""
    subprocess.Popen(
        # -P keeps the project's own files from shadowing the package.
        [sys.executable, "-P", "-m", "memtend", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
