"""Running a function in a child process that meets a fault at a chosen write."""

import ctypes
import os
import pickle
import signal
import sqlite3
import sys
import traceback
import warnings

import pytest

_CHANGES = {
    *("os.rename", "os.link", "os.rmdir", "os.truncate", "os.utime"),
    *("memtend.exchange", "subprocess.Popen"),
}
_WRITING_SQL = ("INSERT", "REPLACE", "UPDATE", "DELETE", "VACUUM", "PRAGMA wal_checkpoint")
_CAPABILITIES_VERSION = 0x20080522


class Child:
    """Runs `action` in a process of its own. Close every database first."""

    def __init__(self, action):
        self._answer, writer = os.pipe()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # The test runner has idle threads.
            self._id = os.fork()
        if self._id:
            os.close(writer)
            return
        try:
            answer = (action(), "")
        except BaseException:
            answer = (None, traceback.format_exc())
        try:
            with open(writer, "wb") as pipe:
                pickle.dump(answer, pipe)
        finally:
            os._exit(0)

    def result(self):
        """What `action` returned, or None if SIGKILL stopped it."""
        with open(self._answer, "rb") as pipe:
            answer = pipe.read()
        if os.waitstatus_to_exitcode(os.waitpid(self._id, 0)[1]) == -signal.SIGKILL:
            return None
        value, failure = pickle.loads(answer)
        assert not failure, failure
        return value


def survives(action, steps):
    """Whether `action` ends within this many write steps. If not, SIGKILL stops it there."""

    def kill(last_act):
        try:
            last_act()
        finally:
            os.kill(os.getpid(), signal.SIGKILL)

    def doomed():
        _before_each_write(_Fuse(steps, kill))
        action()
        return True

    return bool(Child(doomed).result())


def on_filling_disk(action, steps):
    """After this many write steps, the kernel refuses every byte written to any file.

    Returns what `action` returned, and whether it got that far.
    """
    import resource

    def starved():
        fuse = _Fuse(steps, lambda _: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
        _before_each_write(fuse)
        return action(), fuse.left < 0

    return Child(starved).result()


def bound_by_permissions(action):
    """What `action` returns when permissions count, as they otherwise do not for root."""
    if os.geteuid() == 0 and sys.platform != "linux":
        pytest.skip("root can write anywhere")

    def bound():
        if os.geteuid() == 0:
            header, none = (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION), (ctypes.c_uint32 * 6)()
            assert ctypes.CDLL(None).capset(header, none) == 0
        return action()

    return Child(bound).result()


class _Fuse:
    def __init__(self, steps, fault):
        self.left = steps
        self._fault = fault

    def __call__(self, last_act=lambda: None):
        self.left -= 1
        if self.left == -1:
            self._fault(last_act)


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
