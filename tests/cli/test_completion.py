import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from memtend.cli.root import memtend
from tests.support import entry_text, write_files

TRIALS = {
    "bash": 'eval "$(memtend completion bash)"; COMP_WORDS=(memtend show real); COMP_CWORD=2;'
    '_memtend_completion memtend; echo "${COMPREPLY[@]}"',
    "zsh": 'compdef() { :; }; compadd() { echo $completions; }; eval "$(memtend completion zsh)";'
    "words=(memtend show real); CURRENT=3; _memtend_completion",
    "fish": "memtend completion fish | source; complete -C 'memtend show real'",
}


def offered(*words):
    completer = ShellComplete(memtend, {}, "memtend", "_MEMTEND_COMPLETE")
    return [item.value for item in completer.get_completions(list(words[:-1]), words[-1])]


@pytest.mark.parametrize("shell", TRIALS)
def test_a_real_shell_completes_an_entry(cli, shell, monkeypatch):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    assert subprocess.check_output([shell, "-c", TRIALS[shell]], text=True).split() == ["real-db"]


def test_commands_types_and_removed_entries(cli):
    cli("prune", "real-db")
    cli("archive", "role")
    assert offered("res") == ["restore"]
    assert offered("retype", "role", "f") == ["feedback"]
    assert offered("prune", "feedback_") == ["feedback_no_force_push.md"]
    assert offered("restore", "feedback_r") == ["feedback_real_db.md"]
    assert offered("restore", "user") == ["user_role.md"]


def test_completion_honours_dir_and_offers_nothing_a_shell_would_run(cli, tmp_path):
    other = write_files(tmp_path / "other", {"a.md": entry_text("b$(date)", "x"), "a;b.md": ""})
    assert offered("--dir", str(other), "show", "") == ["a.md"]


def test_no_store_means_no_completions():
    assert offered("show", "") == []
