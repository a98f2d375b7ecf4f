"""Stand-ins for a model command, and the config that names them."""

import json
import sys

from memtend.base.settings import config_path
from tests.platforms import write_program

_STUB = """
import json, os, pathlib, sys, time
folder = pathlib.Path(__file__).parent
given = sys.stdin.buffer.read().decode()
call = {"arguments": sys.argv[1:], "input": given, "cwd": os.getcwd()}
with open(folder / "calls", "a") as calls:
    print(json.dumps(call | {"guard": os.environ.get("MEMTEND_MODEL_CALL")}), file=calls)
script = json.loads((folder / "script").read_text())
time.sleep(script["delay"])
print(script["output"])
sys.exit(script["status"])
"""


def configure(table, **keys):
    lines = [f"[{table}]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items())]
    config_path().parent.mkdir(parents=True, exist_ok=True)
    config_path().write_text("\n".join(lines) + "\n", encoding="utf-8")


def finding(uuid, text, **keys):
    return {"kind": "decision", "text": text, "confidence": 0.8, "quote": "?", "uuid": uuid} | keys


class StubModel:
    def __init__(self, folder, name="model", **settings):
        folder.mkdir()
        self.folder = folder
        program = folder / name
        write_program(program, _STUB)
        configure("model", **{"command": [sys.executable, str(program)]} | settings)
        self.finds()

    def prints(self, output, status=0, delay=0):
        script = {"output": output, "status": status, "delay": delay}
        (self.folder / "script").write_text(json.dumps(script))

    def finds(self, *candidates, title="A title"):
        self.prints(json.dumps({"title": title, "candidates": candidates}))

    @property
    def calls(self):
        file = self.folder / "calls"
        return list(map(json.loads, file.read_text().splitlines())) if file.exists() else []
