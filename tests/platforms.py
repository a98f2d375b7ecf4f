"""What tests need in order to run on Windows too, and marks for those that cannot."""

import os
import shutil
import sys
import time
from inspect import signature
from pathlib import Path

import pytest

WINDOWS = os.name == "nt"

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="there is no git")
needs_fork = pytest.mark.skipif(WINDOWS, reason="Windows cannot fork")
needs_fifo = pytest.mark.skipif(WINDOWS, reason="Windows has no FIFOs")
needs_tzset = pytest.mark.skipif(WINDOWS, reason="Windows has no tzset")
needs_any_name = pytest.mark.skipif(WINDOWS, reason="Windows allows no such file name")


def apply_time_zone():
    """Windows reads TZ only as a process starts, so there tests need a machine set to UTC."""
    if not WINDOWS:
        time.tzset()


def relative(path, start):
    return Path(os.path.relpath(path, start)).as_posix()


def write_program(path, script):
    """A Python script that is found on the PATH. On Windows it gets a batch file, as from npm."""
    path.write_text(f"#!{sys.executable}\n{script}\n")
    path.chmod(0o755)
    if WINDOWS:
        path.with_suffix(".cmd").write_text(f'@"{sys.executable}" "{path}" %*\r\n')


def use_utf8_and_lf_in_tests():
    """Where a test says `read_text` or `write_text`. memtend keeps the platform's defaults."""

    def with_defaults(method, **defaults):
        def call(*arguments, **options):
            if sys._getframe(1).f_globals["__name__"].startswith("tests."):
                options = defaults | options
                # It may also have been given by position.
                if "encoding" in signature(method).bind(*arguments).arguments:
                    del options["encoding"]
            return method(*arguments, **options)

        return call

    Path.read_text = with_defaults(Path.read_text, encoding="utf-8")
    Path.write_text = with_defaults(Path.write_text, encoding="utf-8", newline="\n")
