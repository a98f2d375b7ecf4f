"""Input past a limit is refused with its cause, and the manual gives the true figures."""

import io
import json
import re
import subprocess
import sys

import pytest
import zstandard

from memtend import MemtendError, Sessions, Store
from memtend.agent import handoff
from memtend.agent.handoff import leave_handoff
from memtend.agent.hooks import main as hook
from memtend.agent.hooks.log import recent_failures
from memtend.audit.record import MAX_RECORD_BYTES
from memtend.base.settings import BRIEF_BUDGET, config_path
from memtend.folder import atomic, discovery, header, header_edit, header_values, scan
from memtend.sessions.readers import transcript
from memtend.sweep.runner import run_checks
from memtend.sync import repository
from memtend.sync.transfer import bundle, export_format
from memtend.text import words
from tests.safety.scenes import LONG
from tests.sessions.transcripts import claude_transcript, person, read_conversation
from tests.support import REPOSITORY, contents, entry_text, write_files

MB, GB = 2**20, 2**30


def test_the_page_gives_the_limits_in_force():
    page = (REPOSITORY / "docs/reference/limits.md").read_text("utf-8")
    sizes = page.partition("\n## Sizes\n")[2].partition("\n## ")[0]
    assert dict(re.findall(r"(?m)^\| (.+?) \| (\d.*?) \|", sizes)) == {
        "A memory file": f"{scan.MAX_FILE_BYTES / MB:g} MB",
        "Markdown files in a folder": f"{scan.MAX_FILES:,}",
        "A header": f"{header.MAX_HEADER:,} characters",
        "Nesting in a header": f"{header_values.MAX_DEPTH} levels",
        "Headers on top of each other": f"{header_edit.MAX_STACKED}",
        "A file name": f"{atomic.MAX_NAME_BYTES} bytes",
        "The body that `add` reads from stdin": f"{scan.MAX_FILE_BYTES / MB:g} MB",
        "A hook's input": f"{hook.MAX_INPUT_BYTES / MB:g} MB",
        "A message to `memtend mcp`": f"{hook.MAX_INPUT_BYTES / MB:g} MB",
        "A hook's time": f"{hook.DEADLINE:g} seconds",
        "A query or prompt": f"{words.MAX_QUERY_CHARACTERS:,} characters",
        "A handoff or journal note": f"{handoff.MAX_LENGTH:,} characters",
        "A line of a transcript": f"{transcript.LONGEST_LINE / MB:g} MB",
        "A compressed transcript, unpacked": f"{transcript.MAX_UNPACKED_BYTES / GB:g} GB",
        "An audit record": f"{MAX_RECORD_BYTES / MB:g} MB",
        "A store on a sync remote": f"{repository.MAX_STORE_BYTES / GB:g} GB",
        "Files in a folder to adopt or export": f"{bundle.MAX_FILES:,}",
        "Members of a file to import": f"{export_format.MAX_MEMBERS:,}",
        "One member, unpacked": f"{export_format.MAX_MEMBER_BYTES / GB:g} GB",
        "All members, unpacked": f"{export_format.MAX_TOTAL_BYTES / GB:g} GB",
        "Growth on unpacking": f"{export_format.MAX_RATIO} times",
    }
    assert f"also over {export_format.HARMLESS_BYTES // MB} MB" in page


def with_field(value):
    return f"---\nname: bad\nextra: {value}\n---\nAn aardvark.\n"


def nested(levels):
    """The header itself is the first level."""
    return with_field("[" * (levels - 1) + "]" * (levels - 1))


def of_length(length):
    return with_field("x" * (length - with_field("").index("An")))


LAUGHS = "".join(f"\n  k{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]" for n in range(30))
PAST_A_LIMIT = {
    "size": (lambda: "x" * (scan.MAX_FILE_BYTES + 1), "larger than the 10 MB"),
    "header": (lambda: of_length(header.MAX_HEADER + 1), "longer than 65,536"),
    "nesting": (lambda: nested(header_values.MAX_DEPTH + 1), "over 20 deep"),
    "deep nesting": (lambda: nested(30_000), "over 20 deep"),
    "aliases": (lambda: with_field("\n  k0: &a0 [x]" + LAUGHS), "aliases"),
}


@pytest.mark.parametrize(("text", "cause"), PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_a_file_past_a_limit_is_named_left_alone_and_hides_nothing(store, folder, text, cause):
    before = contents(write_files(folder, {"bad.md": text()}))

    problems = {entry.path: entry.problem for entry in store.entries() if entry.problem}
    report = run_checks(store)

    assert problems.keys() == {"bad.md"}
    assert cause in problems["bad.md"]
    assert any(cause in each.message for each in report.findings if each.path == "bad.md")
    assert not report.unfinished
    assert store.search("postgres")
    with pytest.raises(MemtendError, match=cause):
        store.retype("bad.md", "user")
    assert contents(folder) == before


def test_files_just_within_the_limits_are_read(store, folder):
    write_files(folder, {"long.md": of_length(header.MAX_HEADER), "deep.md": nested(20)})
    assert not any(entry.problem for entry in store.entries())
    write_files(folder, {"full.md": "x" * scan.MAX_FILE_BYTES})
    assert len(scan.read_file(folder, "full.md").data) == scan.MAX_FILE_BYTES


def test_nothing_is_written_past_a_limit(store, folder):
    before = contents(folder)
    for write, cause in (
        (lambda: store.save("a.md", "x" * (scan.MAX_FILE_BYTES + 1)), "10 MB"),
        (lambda: store.save("x" * 253 + ".md", "x"), "255 bytes"),
        (lambda: store.describe("role", "x" * header.MAX_HEADER), "65,536"),
        (lambda: leave_handoff(store, did="x" * (handoff.MAX_LENGTH + 1)), "20,000"),
    ):
        with pytest.raises(MemtendError, match=cause):
            write()
    assert contents(folder) == before


def test_a_tower_of_headers_is_not_merged():
    one = "---\nname: a\n---\n"
    assert header_edit.unstacked(one * header_edit.MAX_STACKED) == one
    with pytest.raises(MemtendError, match="over 20"):
        header_edit.unstacked(one * 4000)


def test_too_many_files_are_refused_before_any_is_read(store, folder, monkeypatch):
    monkeypatch.setattr(scan, "MAX_FILES", len(contents(folder)) - 1)
    with pytest.raises(MemtendError, match="Is it the right folder"):
        store.entries()
    assert store.history.all() == []
    (folder / "user_role.md").unlink()
    assert len(store.entries()) == 4


@pytest.mark.skipif(not LONG, reason="set MEMTEND_LONG_TESTS")
def test_a_hundred_thousand_entries_work(tmp_path):
    names = [f"e{number}" for number in range(100_000)]
    files = {f"{name}.md": entry_text(name, f"About {name}") for name in names}
    index = "".join(f"- [{name}]({name}.md) — about {name}\n" for name in names)
    with Store.open(write_files(tmp_path / "memory", files | {"MEMORY.md": index})) as store:
        assert store.search("e77777")[0].path == "e77777.md"
        store.prune("e77777")
        assert store.status().entries == len(names) - 1
        store.undo()
        assert store.read("MEMORY.md") == index


@pytest.mark.parametrize("excess", [0, 1])
def test_a_hooks_input(store, folder, excess):
    store.catch_up()
    prompt = "Should the integration tests mock the database, or use a real Postgres?"
    payload = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": prompt}).encode()
    command = [sys.executable, "-m", "memtend", "hook", "--dir", folder]

    result = subprocess.run(
        command, input=payload.ljust(hook.MAX_INPUT_BYTES + excess), capture_output=True, check=True
    )

    assert (b"feedback_real_db.md" in result.stdout) == (not excess)
    assert ["larger than 32 MB" in each.message for each in recent_failures()] == [True] * excess


def test_a_huge_query_is_searched_by_its_ends(store):
    assert store.search("aardvark " * 500_000 + "postgres")[0].path == "feedback_real_db.md"


def test_a_huge_line_of_a_transcript_is_passed_over():
    data = b"x" * transcript.LONGEST_LINE + b"\n" + claude_transcript("s", "/", [person("Hi")])
    conversation = read_conversation(io.BytesIO(data), "s.jsonl")
    assert (conversation.turns[0].text, conversation.skipped) == ("Hi", {"line over 32 MB": 1})


def test_a_transcript_that_unpacks_past_the_limit_is_named_and_hides_no_other(tmp_path):
    small, large = (claude_transcript(name, "/", [person("Hi")]) for name in ("small", "large"))
    blank_lines = zstandard.compress(b"\n" * MB) * (transcript.MAX_UNPACKED_BYTES // MB)
    files = {
        "large.jsonl.zst": zstandard.compress(large) + blank_lines,
        "small.jsonl.zst": zstandard.compress(small),
    }
    with Sessions.open() as sessions:
        report = sessions.import_files([write_files(tmp_path / "talks", files)])
    assert report.sessions == ["small"]
    [problem] = report.problems
    assert problem.endswith("large.jsonl.zst: it unpacks to more than 1 GB.")


def test_settings_nested_without_end_are_no_crash(tmp_path):
    write_files(discovery.claude_config_dir(), {"settings.json": "[" * 100_000})
    assert discovery.configured_folder(tmp_path) is None
    write_files(config_path().parent, {"config.toml": "budget = " + "[" * 100_000})
    with pytest.raises(MemtendError, match=r"config\.toml"):
        BRIEF_BUDGET.read()
