"""What names and earlier work add to a prompt, imports included."""

import random
import subprocess
import sys
from statistics import median

from memtend import Sessions, Store
from tests.benchmarks.harness import Figure, generate_folder, report, scratch
from tests.sessions.transcripts import agent, person, tool, write_transcript
from tests.support import write_files

ENTITIES = 1_000
SESSIONS = 2_000
RUNS = 9
# In a new process, once what a plain recall needs has been loaded.
ADDED = """import sys, time
from memtend import Store
from memtend.agent.prompt_context import context_for
from memtend.base.text import printable, utf16_length
store = Store.open(sys.argv[1])
def cost(call):
    start = time.process_time()
    return call(), time.process_time() - start
recall = lambda: store.recall(sys.argv[2], catch_up=False)
recall()
utf16_length(printable(''))
context, whole = cost(lambda: context_for(store, sys.argv[2]))
assert sys.argv[3] in context.text, context.text
print((whole - cost(recall)[1]) * 1000)"""


def measure():
    choose = random.Random(0)

    def word():
        return "".join(choose.choice("bdfgklmnprtv") + choose.choice("aiou") for _ in range(3))

    names = [f"{word()} {word()}".title() for _ in range(ENTITIES)]
    with scratch() as root:
        folder = generate_folder(root / "memory", 1_000)
        project = write_files(root / "shop", {"a.py": ""})
        write_files(folder, {f"people/{name}.md": f"# {name}\n\nA colleague.\n" for name in names})
        write_files(folder, {f"talk{n}.md": f"Agreed with {names[0]}.\n" * 9 for n in range(20)})
        vocabulary = [word() for _ in range(500)]
        subjects = [" ".join(choose.sample(vocabulary, 3)) for _ in range(SESSIONS)]
        (root / "kept").mkdir()
        for number, subject in enumerate(subjects):
            reply = agent(" ".join(choose.sample(vocabulary, 50)))
            turns = [person(f"Fix {subject}"), tool("Edit", file=str(project / "a.py")), reply]
            write_transcript(root / "kept", f"s{number}", str(project), turns)
        with Store.open(folder, project=project) as store, Sessions.open() as sessions:
            store.catch_up()
            sessions.import_files([root / "kept"])
        for label, prompt, expected in (
            ("neither", "explain the retry logic of the uploader", ""),
            ("a name", f"ask {names[0]}", "talk"),
            ("earlier work", f"back to {subjects[0]}", "a.py"),
        ):
            command = [sys.executable, "-c", ADDED, folder, prompt, expected]
            costs = [float(subprocess.check_output(command)) for _ in range(RUNS)]
            yield Figure(f"CPU time added to a prompt with {label}", median(costs), "ms", 4)


if __name__ == "__main__":
    report(measure())
