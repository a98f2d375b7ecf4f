import subprocess
import sys

LATER = {
    "rapidfuzz",
    "rich.traceback",
    "watchfiles",
    "yaml",
    "textual.widgets._text_area",
    "memtend.agent.brief",
    "memtend.sessions.archive",
    "memtend.store.draft",
    "memtend.sweep.runner",
    "memtend_tui.review",
    "memtend_tui.sessions",
    "memtend_tui.screens.store_picker",
}


def test_what_the_first_frame_does_not_need_is_not_loaded():
    script = "import sys, memtend_tui.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not LATER.intersection(loaded)
