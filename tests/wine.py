"""A plugin for `.ci/wine`. It skips what Windows has and that set-up lacks: git and links."""

import _winapi
import os
import sys

import pytest

_programs = []


def pytest_configure():
    del _winapi.CopyFile2  # Wine 8 crashes in it, and `shutil` does without.
    os.symlink = _no_link
    sys.addaudithook(_note_program)


def pytest_runtest_logstart():
    _programs.clear()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Much of memtend tries git and does without, so only a test that then fails is skipped."""
    report = yield
    if report.failed and "git" in _programs:
        report.outcome = "skipped"
        report.longrepr = (__file__, 0, "Skipped: Wine: there is no git")
    return report


def _no_link(target, link, *arguments, **options):
    if not str(link).endswith("current"):  # pytest's own, to the newest temporary folder
        pytest.skip("Wine: it reports a symbolic link as made, and makes none")


def _note_program(event, arguments):
    if event == "subprocess.Popen":
        _programs.append(arguments[1].partition(" ")[0])
