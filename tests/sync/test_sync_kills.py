"""SIGKILL at a write step of a sync that has something to take in, to send and to keep twice."""

import os
import shutil
from itertools import count

from memtend import Store
from tests.platforms import needs_fork
from tests.safety.faults import survives
from tests.sync.machines import add, machines_in_step

DB = "feedback_real_db.md"
STRIDE = 1 if os.environ.get("MEMTEND_LONG_TESTS") else 11


@needs_fork
def test_the_next_sync_ends_where_an_unbroken_one_would_have(tmp_path):
    (world := tmp_path / "world").mkdir()
    with machines_in_step(world, 2) as (a, b):
        for machine, word in ((a, "alpha"), (b, "beta")):
            add(machine, word)
            machine.replace(DB, "Postgres", word)
        a.store.archive("reference_latency.md")
        a.sync()
    spare = shutil.copytree(world, tmp_path / "spare")

    def sync_afresh():
        with b.active(), Store.open(b.root) as b.store:
            b.sync()
            sent = b.remote.git("ls-tree", "-r", f"{b.remote.tip()}:memory")
            return b.files(), sent, [finding.other for finding in b.conflicts()]

    unbroken = sync_afresh()
    assert unbroken[-1] == ["feedback_real_db-conflict.md"]
    for step in count(0, STRIDE):
        shutil.rmtree(world)
        shutil.copytree(spare, world)
        if survives(sync_afresh, step):
            break
        assert sync_afresh() == unbroken, step
    assert step > 20
