"""A project as it is after months of use, and the commands that are timed in it."""

import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

from memtend import Sessions, Store
from memtend.base.settings import config_path
from memtend.machine.global_store import create_global
from tests.benchmarks.harness import Writer, generate_folder
from tests.benchmarks.processes import cost, seconds
from tests.machine.support import client_folder, project_at
from tests.sessions.transcripts import agent, person, tool, write_transcript
from tests.support import write_files

MEMTEND = [Path(sys.executable).with_name("memtend")]
# As `memtend setup` installs it.
HOOK = [sys.executable, "-E", "-P", "-m", "memtend", "hook", "--client", "claude"]
QUERY = "database migration"
SEARCH = [*MEMTEND, "search", QUERY]

_GLOBAL_ENTRIES = 50
_PEOPLE = 50
_SESSIONS = 200
_PROMPTS = 21


class Workplace:
    """A repository whose memory has `count` entries, not yet indexed. Needs a scratch home.

    It also has people to be named, kept sessions, a global store and a settings file. The
    folder is found from the working directory, as it is under a client.
    """

    def __init__(self, count):
        # As most people run it.
        os.environ.pop("MEMTEND_HOME", None)
        self.project = write_files(project_at("shop"), {"cart.py": ""})
        subprocess.run(["git", "init", "-q", self.project], check=True)
        os.chdir(self.project)
        self._writer = Writer(0)
        self._sessions = itertools.count()
        self.folder = generate_folder(client_folder(self.project) / "memory", count - _PEOPLE)
        self._subjects = _descriptions(sorted(self.folder.glob("project_*.md")))
        self._people = [self._name() for _ in range(_PEOPLE)]
        people = {f"people/{name}.md": f"# {name}\n\nA colleague.\n" for name in self._people}
        write_files(self.folder, people)
        write_files(config_path().parent, {config_path().name: "[sessions]\nkeep = true\n"})
        with Store.open(generate_folder(create_global(), _GLOBAL_ENTRIES, seed=1)) as shared:
            shared.catch_up()
        self._keep_sessions()

    def prompt(self):
        """Each is in a new session and about one entry. Every third also names a person."""
        number = next(self._sessions)
        text = f"Before we go on, can you check this? {self._subjects[number % _PROMPTS]}"
        if number % 3 == 0:
            text += f" Ask {self._people[number % _PEOPLE]}."
        event = {"hook_event_name": "UserPromptSubmit", "session_id": f"timed-{number}"}
        return json.dumps(event | {"cwd": str(self.project), "prompt": text}).encode()

    def hook_seconds(self):
        return seconds(HOOK, self.prompt(), expected=b"- project_")

    def _name(self):
        return " ".join(f"{word}ov" for word in self._writer.words(2, skip_common=True)).title()

    def _keep_sessions(self):
        kept, file = self.project.parent / "transcripts", str(self.project / "cart.py")
        kept.mkdir()
        for number in range(_SESSIONS):
            request, reply = self._writer.sentence(), self._writer.paragraph()
            turns = [person(request), tool("Edit", file=file), agent(reply)]
            write_transcript(kept, f"s{number}", str(self.project), turns)
        with Sessions.open() as sessions:
            sessions.import_files([kept])


def index():
    """What the first command costs, which takes the whole folder into history and the cache."""
    return cost(SEARCH)


def search_seconds():
    return seconds(SEARCH, expected=b".md")


def _descriptions(files):
    spread = files[:: len(files) // _PROMPTS][:_PROMPTS]
    texts = (file.read_text(encoding="utf-8") for file in spread)
    return [text.partition("description: ")[2].partition("\n")[0] for text in texts]
