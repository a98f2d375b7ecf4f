"""Running a function in a child process that is killed at a chosen write."""

import os
import signal
import sqlite3
import sys
import traceback
import warnings

import pytest

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this platform cannot fork")

_CHANGES = ("os.rename", "os.link", "os.rmdir", "os.truncate", "os.utime", "subprocess.Popen")
_WRITING_SQL = ("INSERT", "REPLACE", "UPDATE", "DELETE", "VACUUM", "PRAGMA wal_checkpoint")


def start(action):
    """Run `action` in a child, and return its id. Close every database first."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # The test runner has idle threads.
        if child := os.fork():
            return child
    try:
        action()
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(1)
    os._exit(0)


def status_of(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def survives(action, steps):
    """Whether `action` ends within this many write steps. If not, SIGKILL stops it there."""

    def doomed():
        _before_each_write(_Fuse(steps))
        action()

    status = status_of(start(doomed))
    assert status in (0, -signal.SIGKILL)
    return status == 0


class _Fuse:
    def __init__(self, steps):
        self.left = steps

    def __call__(self, last_act=lambda: None):
        self.left -= 1
        if self.left == -1:
            try:
                last_act()
            finally:
                os.kill(os.getpid(), signal.SIGKILL)


def _before_each_write(step):
    def audit(event, arguments):
        if event == "open":
            path, _, flags = arguments
            if flags & os.O_CREAT and "__pycache__" not in str(path):
                # The worst moment: the file is made or emptied, and nothing is in it yet.
                step(lambda: os.open(path, flags))
        elif event in _CHANGES or (event == "os.remove" and os.path.lexists(arguments[0])):
            step()

    def connect(path, *arguments, real=sqlite3.connect, **options):
        def trace(sql):
            if sql == "COMMIT" or (sql.startswith(_WRITING_SQL) and not connection.in_transaction):
                step()

        connection = real(path, *arguments, **options)
        if not str(path).endswith(".lock"):
            connection.set_trace_callback(trace)
        return connection

    sqlite3.connect = connect
    sys.addaudithook(audit)
