"""The machine's cores, and having a second one check something while the first works on."""

import os
import sys
from collections.abc import Callable


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def fork_check(check: Callable[[], bool]) -> Callable[[], bool] | None:
    """Start `check` in a copy of this process, and return what waits for its result.

    None if there is no core or fork to be had. A check that fails in any way is false. It must not
    use a database. A thread would not do: at each call to the system it waits to run Python again.
    """
    if sys.platform == "win32" or cores() == 1:
        return None
    try:
        child = os.fork()
    except OSError:
        return None
    if not child:
        try:
            # A client waits for a hook's streams to close.
            os.closerange(0, 3)
            os._exit(0 if check() else 1)
        finally:
            os._exit(1)

    def result() -> bool:
        try:
            return os.waitpid(child, 0)[1] == 0
        except ChildProcessError:  # Whoever started this process has it ignore its children.
            return False

    return result
