"""A plugin for `.ci/wine`. It skips what Windows has and that set-up lacks: git and links."""

import _winapi
import os

import pytest


def pytest_configure():
    del _winapi.CopyFile2  # Wine 8 crashes in it, and `shutil` does without.
    os.symlink = _no_link


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    report = yield
    if report.failed and _lacks_git(call.excinfo):
        report.outcome = "skipped"
        report.longrepr = (__file__, 0, "Skipped: Wine: there is no git")
    return report


def _lacks_git(failure):
    """Much of memtend tries git and does without, so the failure itself must show it."""
    if failure.errisinstance(FileNotFoundError):
        return str(failure.traceback[-1].locals.get("args")).startswith("git ")
    return "Cannot run git" in str(failure.value)


def _no_link(target, link, *arguments, **options):
    if not str(link).endswith("current"):  # pytest's own, to the newest temporary folder
        pytest.skip("Wine: it reports a symbolic link as made, and makes none")
