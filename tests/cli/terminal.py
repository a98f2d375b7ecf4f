"""Runs memtend on a pseudo-terminal, as a person would."""

import os
import re
import selectors
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support import wait_until

MEMTEND = [sys.executable, "-m", "memtend"]


class Terminal:
    def __init__(self, process, descriptor):
        self.process = process
        self._descriptor = descriptor
        self._received = b""

    @property
    def raw(self):
        # Plain `select` fails on a descriptor above 1023.
        with selectors.DefaultSelector() as selector:
            selector.register(self._descriptor, selectors.EVENT_READ)
            while selector.select(0):
                self._received += os.read(self._descriptor, 65536)
        return self._received.decode(errors="replace").replace("\r\n", "\n")

    @property
    def text(self):
        return re.sub(r"\x1b\[[0-9;]*m", "", self.raw)

    def sees(self, text):
        wait_until(lambda: self.process.poll() is not None or text in self.text)
        assert text in self.text

    def answer(self, question, keys):
        self.sees(question)
        os.write(self._descriptor, keys.encode())

    def finish(self):
        # Reading as we wait keeps the program from blocking on a full terminal.
        wait_until(lambda: self.raw is not None and self.process.poll() is not None)
        return self.process.returncode


@contextmanager
def on_terminal(*arguments, program=MEMTEND, columns=100):
    termios = pytest.importorskip("termios", reason="Windows has no pseudo-terminals of this kind")
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (30, columns))
    process = subprocess.Popen(
        [*program, *map(str, arguments)],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm-256color"},
        start_new_session=True,
    )
    try:
        yield Terminal(process, ours)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
