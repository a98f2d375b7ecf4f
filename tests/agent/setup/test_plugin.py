import json
import subprocess
import sys

import pytest

from tests.agent.setup.plugin_files import MISSING, files
from tests.support import REPOSITORY


@pytest.mark.parametrize("path", files())
def test_the_plugin_is_as_setup_would_have_it(path):
    written = (REPOSITORY / path).read_text(encoding="utf-8")
    assert written == files()[path], "Run `python -m tests.agent.setup.plugin_files`."


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX shell")
def test_without_memtend_it_says_once_what_to_do(tmp_path):
    said = [
        subprocess.check_output(handler["command"], shell=True, env={"PATH": str(tmp_path)})
        for (group,) in json.loads(files()["plugin/hooks/hooks.json"])["hooks"].values()
        for handler in group["hooks"]
        if "command" in handler
    ]
    assert [json.loads(each) for each in said if each] == [{"systemMessage": MISSING}]
