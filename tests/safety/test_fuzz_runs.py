"""Long runs of one piece of syntax, within the limits, hang no reader.

Nothing is timed. The runs are so long that a reader which scans them again from each piece would
take minutes, and is stopped.
"""

import io
import signal
from contextlib import contextmanager

import pytest

from memtend.folder.entry import FileState
from memtend.folder.index import mentions
from memtend.folder.links import Resolver
from memtend.folder.parser import parse_entry
from memtend.inbox.rules import catch_by_rules
from memtend.sweep.runner import run_checks
from memtend.text.secrets import find_secrets
from tests.safety.scenes import LONG
from tests.sessions.transcripts import claude_transcript, person, read_conversation
from tests.support import SAMPLE_INDEX, entry_text, write_files

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a CPU timer")

LENGTH = 2_000_000 if LONG else 200_000
CPU_SECONDS = LENGTH / 20_000


@contextmanager
def stopped_if_it_hangs(piece):
    usual = signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail(f"It hangs on {piece!r}."))
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        yield piece * (LENGTH // len(piece))
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, usual)


@pytest.mark.parametrize(
    "piece", [*"[(`*< \n|", "[[", "[a](", "[\\]", "[a](\\)", "[a]: ", "<!--", "` ", "a.", "[[a]] "]
)
def test_an_index(piece):
    with stopped_if_it_hangs(piece) as run:
        text = f"- [A](a.md) x{run}y\n\n- [B](b.md) — last\n"
        assert mentions(text, "MEMORY.md", Resolver([("b.md", "")]))[-1].hook == "last"


@pytest.mark.parametrize("piece", [*"[{\"' #\n", "---\n", "a: *b\n", "a:", "superseded "])
def test_a_header(piece):
    with stopped_if_it_hangs(piece) as run:
        text = f"---\ntype: user\nname: {run[:60_000]}\n---\n{run}"
        assert parse_entry(FileState("a.md", text.encode())).entry.type == "user"


@pytest.mark.parametrize(
    "piece", ["eyJ", "sk-", "token=", "bearer ", "://", "aB1", "-----BEGIN PRIVATE KEY-----"]
)
def test_secrets(piece):
    with stopped_if_it_hangs(piece) as run:
        text = f"password={run}\n\npassword: Xk4fj3Lq9zzP"
        assert find_secrets(text)[-1].end == len(text)


@pytest.mark.parametrize("piece", [*"` \n", "<system-reminder>", "<a ", "never ", "no, ", "a."])
def test_the_catcher(piece):
    with stopped_if_it_hangs(piece) as run:
        data = claude_transcript("s", "/", [person(run), person("From now on, always use pnpm.")])
        assert "pnpm" in catch_by_rules(read_conversation(io.BytesIO(data), "s.jsonl"))[-1].text


@pytest.mark.parametrize("piece", [*"[` ", "a/", "[\\]", "never "])
def test_the_checks(store, folder, piece):
    with stopped_if_it_hangs(piece) as run:
        body = f"Use x{run}y\n\nSee [this](gone.md).\n"
        write_files(folder, {"a.md": entry_text("a", f"x{run[:20_000]}y", "feedback", body)})
        report = run_checks(store)
        assert ("broken-link", "a.md") in [(each.rule, each.path) for each in report.findings]
        assert not report.unfinished


def test_a_long_heading_is_not_stored_again_for_each_line_below_it(store, folder):
    with stopped_if_it_hangs("word ") as run:
        lines = "".join(f"- [{number}](user_role.md)\n" for number in range(5000))
        write_files(folder, {"MEMORY.md": f"{SAMPLE_INDEX}## {run}\n{lines}"})
        assert store.entry("role").indexed
    assert sum(file.stat().st_size for file in store.home.glob("cache.db*")) < 20 * LENGTH
