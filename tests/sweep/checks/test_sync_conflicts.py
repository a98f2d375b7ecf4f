import pytest

from memtend.agent.mcp import entry_tools
from memtend.sweep.runner import run_checks
from memtend.text.diff import marked_conflicts
from tests.agent.support import brief_of
from tests.support import contents, entry_text

MARKED = (
    "<<<<<<< HEAD\nThe oven runs at 210.\n=======\nThe oven runs at 230.\n>>>>>>> 1f2e (tune)\n"
)
COPY = "oven (conflicted copy 2025-03-04).md"


def add_oven(store, body):
    return store.add(type="user", name="oven", description="Bakery oven heat", body=body).path


def new_findings(store, before):
    known = {(each.rule, each.path) for each in before}
    return [each for each in run_checks(store).findings if (each.rule, each.path) not in known]


@pytest.mark.parametrize(
    "text",
    [
        MARKED,
        "\ufeff" + MARKED.replace("\n", "\r\n"),
        MARKED.replace("=======", "||||||| base\nThe oven runs at 180.\n======="),
        f"```\ncode\n```\nTitle\n=======\n{MARKED.rstrip()}",
    ],
)
def test_both_sides_are_read(text):
    [sides] = marked_conflicts(text)
    assert [side.strip() for side in sides] == ["The oven runs at 210.", "The oven runs at 230."]


@pytest.mark.parametrize(
    "text",
    [f"```\n{MARKED}```\n", "Title\n=======\n", "<<<<<<< a\nb\n", "Mind <<<<<<< and ======="],
)
def test_lookalikes_are_no_conflict(text):
    assert not marked_conflicts(text)


@pytest.mark.parametrize("path", ["user_role.md", "MEMORY.md"])
def test_markers_are_a_finding_with_both_sides(store, folder, path):
    before = run_checks(store).findings
    (folder / path).write_text((folder / path).read_text() + MARKED)
    [finding] = new_findings(store, before)
    assert (finding.rule, finding.path, finding.fix) == ("sync-conflict", path, None)
    assert finding.evidence == (
        "one side: The oven runs at 210.",
        "the other: The oven runs at 230.",
    )
    for client in ("claude", "codex"):
        brief = brief_of(store, client=client).text
        assert "in conflict" in brief
        assert "<<<" not in brief


def test_the_agent_is_told_of_a_conflict_and_gets_no_markers(store):
    path = add_oven(store, MARKED)
    [hit] = store.recall("what heat does the bakery oven run at")
    recalled = f"{hit.standing} {hit.snippet}"
    for text in (recalled, entry_tools.search(store, "oven"), entry_tools.read(store, path)):
        assert "in conflict" in text
        assert not any(sign * 3 in text for sign in "<=>")
    assert MARKED in store.read(path)


@pytest.mark.parametrize("original", ["user_role", "MEMORY"])
@pytest.mark.parametrize(
    "mark",
    [
        " (conflicted copy 2025-03-04 091500)",
        " (laptop's conflicted copy 2025-03-04 (1))",
        ".sync-conflict-20250304-091500-K7QW2ZD",
        "_conflict-20250304-091500",
        " (SFConflict me@example.com 2025-03-04-09-15-00)",
    ],
)
def test_a_drives_copy_is_one_finding_and_merges_under_the_name(store, folder, original, mark):
    before = run_checks(store).findings
    file, copy = folder / f"{original}.md", folder / f"{original}{mark}.md"
    text = file.read_text()
    file.write_text(text + "Likes rye.\n")
    copy.write_text(text + "Works nights.\n")
    split = contents(folder)
    [finding] = new_findings(store, before)
    assert (finding.rule, finding.paths) == ("sync-conflict", (file.name, copy.name))
    store.perform("fix", finding.fix.plan)
    assert file.read_text() == text + "Likes rye.\nWorks nights.\n"
    assert not copy.exists()
    assert not new_findings(store, before)
    store.undo()
    assert contents(folder) == split


def fix_the_conflict(store):
    [finding] = [each for each in run_checks(store).findings if each.rule == "sync-conflict"]
    store.perform("fix", finding.fix.plan)


def test_headers_that_differ_merge_into_a_sound_one(store, folder):
    (folder / "oven.md").write_text(entry_text("oven", "Oven heat"))
    theirs = entry_text("oven", "Steam comes first").replace("\n---", "\ntier: 1\n---")
    (folder / COPY).write_bytes(theirs.replace("\n", "\r\n").encode())
    fix_the_conflict(store)
    entry = store.entry("oven")
    assert (entry.description, entry.tier, entry.problem) == ("Oven heat", 1, "")
    assert store.read("oven").endswith("Some text.\n\nSteam comes first\n")


def test_a_copy_whose_original_is_gone_gets_its_name(store, folder):
    (folder / COPY).write_text(text := entry_text("oven", "Oven heat"))
    fix_the_conflict(store)
    assert (folder / "oven.md").read_text() == text


@pytest.mark.parametrize("name", ["user_role (1).md", "user_role 2.md", "merge-conflict.md"])
def test_an_ambiguous_name_is_an_ordinary_entry(store, folder, name):
    (folder / name).write_text((folder / "user_role.md").read_text())
    assert "sync-conflict" not in {each.rule for each in run_checks(store).findings}
