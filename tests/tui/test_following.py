import threading
from types import SimpleNamespace

from memtend import Store
from memtend_tui.watcher import Progressed, follow
from tests.support import write_sample


def test_stopping_cuts_a_first_reading_short_and_loses_nothing(tmp_path):
    stop = threading.Event()
    app = SimpleNamespace(post_message=lambda sent: isinstance(sent, Progressed) and stop.set())
    with Store.open(write_sample(tmp_path / "memory")) as store:
        follow(store, app, stop)
        assert store.catalog.count() == 0
        assert len(store.entries()) == 5
