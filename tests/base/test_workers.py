import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import count

import psutil
import pytest

from memtend.base import workers
from memtend.base.workers import BATCH_BYTES, FEWEST_BATCHES, spread
from tests.support import wait_until

_MANY = range(FEWEST_BATCHES * 5 + 1)
# It has no guard for `__main__`.
_SCRIPT = """
import itertools, sys
from memtend.base import workers
workers.cores = lambda: 2
print("started", flush=True)
for number in workers.spread(abs, itertools.count(), lambda _: workers.BATCH_BYTES):
    if number == 20:
        print("halfway", flush=True)
        sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 3)


def half_a_batch(_):
    return BATCH_BYTES // 2


def with_process(item):
    return item, os.getpid()


def die_in_a_worker(parent, item):
    if item == 13 and os.getpid() != parent:
        os._exit(1)
    return item


def test_results_come_in_order_from_every_worker_also_on_threads():
    before = psutil.Process().children()
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda _: list(spread(with_process, _MANY, half_a_batch)), "ab"))
    for results in runs:
        items, processes = zip(*results, strict=True)
        assert items == tuple(_MANY)
        assert len(set(processes) - {os.getpid()}) == 3
    assert psutil.Process().children() == before


def test_little_work_or_one_core_starts_no_process(monkeypatch):
    few = spread(with_process, range(FEWEST_BATCHES), half_a_batch)
    assert {process for _, process in few} == {os.getpid()}
    monkeypatch.setattr(workers, "cores", lambda: 1)
    assert {process for _, process in spread(with_process, _MANY, half_a_batch)} == {os.getpid()}


def test_the_work_of_a_worker_that_dies_or_cannot_start_is_done_anyway(monkeypatch, tmp_path):
    assert list(spread(partial(die_in_a_worker, os.getpid()), _MANY, half_a_batch)) == list(_MANY)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "uninstalled"))
    assert list(spread(abs, _MANY, half_a_batch)) == list(_MANY)


def test_an_error_is_raised_as_without_workers():
    with pytest.raises(ValueError, match="'x'"):
        list(spread(int, [*_MANY, "x"], half_a_batch))


def test_stopping_early_ends_the_workers():
    before = psutil.Process().children()
    with closing(spread(abs, count(), half_a_batch)) as results:
        assert next(results) == 0
        assert len(psutil.Process().children()) == len(before) + 3
    assert psutil.Process().children() == before


def test_a_script_runs_once_and_leaves_no_worker_when_it_is_killed(tmp_path):
    def is_running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    (script := tmp_path / "script.py").write_text(_SCRIPT)
    (tmp_path / "project").mkdir()
    (tmp_path / "project/pickle.py").write_text("raise SystemExit")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, script], cwd=tmp_path / "project", **pipes) as parent:
        assert [parent.stdout.readline() for _ in range(2)] == ["started\n", "halfway\n"]
        children = psutil.Process(parent.pid).children(recursive=True)
        assert sum(map(is_running, children)) >= 2
        parent.kill()
    wait_until(lambda: not any(map(is_running, children)))
