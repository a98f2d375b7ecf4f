"""Another negation, name or number is never a repeat, whichever part of memtend is asked."""

import pytest

from memtend import Store
from memtend.base.clock import DAY, HOUR
from memtend.folder.discovery import claude_config_dir
from memtend.inbox.inbox import Inbox
from memtend.sweep.runner import run_checks
from memtend.synthesis.synthesis import synthesize
from tests.cli.conftest import CommandLine
from tests.sessions.transcripts import person, write_transcript
from tests.support import contents, entry_text, write_files
from tests.synthesis.weeks import LAST, add_session

memtend = CommandLine()

DECISION = "We decided to use {} for the product image store because it is cheaper to run."
CHANGES = [
    (DECISION.format("minio"), DECISION.format("ceph")),
    tuple(f"From now on, always keep the nightly export files for {n} days." for n in (14, 60)),
    tuple(
        f"From now on, {it} rebuild the search index during the day." for it in ("always", "never")
    ),
]


@pytest.fixture
def store(tmp_path, monkeypatch):
    project = tmp_path / "shop"
    (project / ".git").mkdir(parents=True)
    root = write_files(tmp_path / "memory", {"MEMORY.md": ""})
    monkeypatch.chdir(project)
    monkeypatch.setenv("MEMTEND_DIR", str(root))
    with Store.open(root, project=project) as store:
        yield store


def keep(store, name, body, description="", type="feedback"):
    write_files(store.root, {f"{name}.md": entry_text(name, description or body, type, body)})


def comparisons(store):
    rules = ("conflict", "duplicate", "related", "already-instructed")
    return [it for it in run_checks(store).findings if it.rule in rules]


@pytest.mark.parametrize(
    ("file", "instruction", "rule"),
    [
        ("AGENTS.md", "Never restart the workers by hand", "Always restart the workers by hand"),
        ("CLAUDE.md", "The idle timeout is 20 seconds", "The idle timeout is 45 seconds"),
        (".claude/rules/js.md", "Use yarn to install packages", "Use bun to install packages"),
        ("", "Never rebase onto main", "Always rebase onto main"),
    ],
)
def test_a_rule_against_an_instruction_file_is_a_conflict(store, file, instruction, rule):
    text = f"\ufeff# Rules\r\n- Be brief.\r\n- {instruction}.\r\n"
    write_files(store.project if file else claude_config_dir(), {file or "CLAUDE.md": text})
    keep(store, "rule", f"{rule}.")
    [found] = comparisons(store)
    assert (found.rule, found.fix) == ("conflict", None)
    assert found.evidence[0] == f"rule.md: {rule}"
    assert found.evidence[1].endswith(f"{file or 'CLAUDE.md'}: {instruction}")
    before = contents(store.root)["rule.md"]
    assert instruction in memtend("check", "--json").stdout
    memtend("check", "--fix")
    assert contents(store.root)["rule.md"] == before


@pytest.mark.parametrize(
    "text",
    [
        "```\nNever sign the tags.\n```\n",
        "<!-- Never sign the tags. -->\n",
        "# Never sign the tags\n",
    ],
)
def test_what_is_no_instruction_conflicts_with_nothing(store, text):
    write_files(store.project, {"CLAUDE.md": text})
    keep(store, "rule", "Always sign the tags.")
    assert comparisons(store) == []


@pytest.mark.parametrize(("first", "second"), CHANGES)
def test_going_back_and_forth_keeps_both_and_is_no_pattern(store, first, second):
    def say(day, text):
        add_session(store, f"s{day}", LAST.start + day * DAY + HOUR, person(text))

    for day, text in enumerate((first, second, first)):
        say(day, text)
    assert len(memtend.json("catch")) == 2
    assert sorted(it.count for it in Inbox(store).open()) == [1, 2]
    assert not synthesize(store, LAST).patterns
    say(3, first)
    [pattern] = synthesize(store, LAST).patterns
    assert len(pattern.evidence) == 3


@pytest.mark.parametrize(("held", "other"), CHANGES)
def test_an_entry_hides_its_repeat_and_nothing_else(store, tmp_path, held, other):
    keep(store, "choice", held)
    for session, (text, count) in enumerate(((held, 0), (other, 1))):
        path = write_transcript(tmp_path / "said", f"s{session}", store.project, [person(text)])
        assert len(memtend.json("catch", path)) == count


@pytest.mark.parametrize("type", ["feedback", "project"])
@pytest.mark.parametrize("body", ["Use {} for the image store.", "Use {}."])
def test_entries_with_different_values_are_shown_as_differing(store, type, body):
    keep(store, "a", body.format("minio"), "Which image store to use", type)
    keep(store, "b", body.format("ceph"), "Which image store to use", type)
    [found] = comparisons(store)
    assert (found.rule != "duplicate", "differ" in found.message, found.fix) == (True, True, None)
    assert ("minio" in found.evidence[0], "ceph" in found.evidence[1]) == (True, True)
