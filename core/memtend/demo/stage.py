"""Setting up the demo in a throwaway folder, and clearing it away."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from memtend.base.clock import DAY, parse_moment
from memtend.base.errors import MemtendError
from memtend.base.paths import config_home, data_home, make_private
from memtend.base.settings import config_path
from memtend.demo import read_text, read_toml
from memtend.machine.instruction_files import confined_to
from memtend.store.store import Store

Step = dict[str, Any]

_SESSION = "demo"

# The seconds that past sessions wait, so that loading their code does not delay the screen.
_FIRST_FRAME = 0.6
# The seconds that past weeks wait after that, for the agent's first write to show.
_FIRST_WRITE = 0.8


def read_script() -> list[Step]:
    return list(read_toml("script.toml")["step"])


def read_tip() -> tuple[float, str]:
    """The seconds until the agent is done, and what to tell the person then."""
    script = read_toml("script.toml")
    return sum(step["pause"] for step in script["step"]), script["tip"]


def perform(folder: Path, steps: Iterable[Step], stop: threading.Event) -> None:
    """Take each step after its pause, until there are no more or `stop` is set."""
    with Store.open(folder, actor="agent", session=_SESSION) as store:
        for step in steps:
            if stop.wait(step["pause"]):
                return
            # The person is free to prune or rewrite what a step is about.
            with suppress(MemtendError):
                _take(store, step)


def relive(store: Store, sessions: Iterable[Step]) -> None:
    """Record the use that earlier sessions made of the store."""
    for session in sessions:
        ago = session["days_ago"] * DAY
        _recall(store, session["prompt"], ago)
        for path in session["read"]:
            store.history.usage.note_read(_SESSION, path, ago)


def _recall(store: Store, prompt: str, ago: float = 0) -> None:
    reasons = {hit.path: hit.why for hit in store.recall(prompt)}
    store.history.usage.note_recalls(_SESSION, reasons, ago)


def _take(store: Store, step: Step) -> None:
    if "prompt" in step:
        _recall(store, step["prompt"])
        store.history.turns.begin(_SESSION, step["prompt"])
        return
    if "add" in step:
        store.add(**step["add"])
        return
    path = store.entry(step["path"]).path
    text = store.read(path)
    store.save(path, text.replace(step["old"], step["new"]), base=text)


@contextmanager
def demo_store() -> Iterator[Store]:
    """A sample store that an agent is writing to. It and its history vanish afterwards."""
    with tempfile.TemporaryDirectory(prefix="memtend-demo-", ignore_cleanup_errors=True) as name:
        project = Path(name, "shop-api")
        folder = lay_out(project)
        with (
            _borrowed_home(Path(name, "home")),
            confined_to(project),
            Store.open(folder, project=project) as store,
        ):
            store.catch_up()
            relive(store, read_toml("scene.toml")["past"])
            stop = threading.Event()
            agent = threading.Thread(target=perform, args=(folder, read_script(), stop))
            transcripts = Path(name, "transcripts")
            past = threading.Timer(_FIRST_FRAME, _import_past, (store, transcripts, stop))
            agent.start()
            past.start()
            try:
                yield store
            finally:
                stop.set()
                past.cancel()
                agent.join()
                past.join()


def lay_out(project: Path) -> Path:
    """Create the sample project, and return its memory folder."""
    scene = read_toml("scene.toml")
    folder = project / "memory"
    for path in scene["project"]:
        _write(project / path, "")
    for path, age in scene["ages"].items():
        _write(folder / path, read_text(f"sample/{path}"))
        moment = parse_moment(age)
        os.utime(folder / path, (moment, moment))
    return folder


def _import_past(store: Store, folder: Path, stop: threading.Event) -> None:
    from memtend.demo.past import import_past

    import_past(store, folder)
    if not stop.wait(_FIRST_WRITE):
        from memtend.demo.past import relive_weeks

        relive_weeks(store, folder)


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8", newline="\n")


@contextmanager
def _borrowed_home(home: Path) -> Iterator[None]:
    """Keep memtend's data in `home`, beside copies of the user's keys and themes."""
    make_private(home / "themes")
    for file in (config_path(), data_home() / "theme"):
        if file.is_file():
            shutil.copyfile(file, home / file.name)
    for file in (config_home() / "themes").glob("*"):
        if file.is_file():
            shutil.copyfile(file, home / "themes" / file.name)
    usual = os.environ.get("MEMTEND_HOME")
    os.environ["MEMTEND_HOME"] = str(home)
    try:
        yield
    finally:
        if usual is None:
            del os.environ["MEMTEND_HOME"]
        else:
            os.environ["MEMTEND_HOME"] = usual
