import json
from pathlib import Path

import pytest

from memtend.agent.tiers import set_tier
from memtend.base.errors import MemtendError
from memtend.folder.discovery import usual_folder
from memtend.folder.owners import CLAUDE, owner_of
from memtend.machine.roles import unindexed_paths
from memtend.store.store import Store
from memtend.sweep.fit import plan_fit
from memtend.sweep.merge import supersede
from memtend.sweep.runner import run_checks
from tests.support import contents, copy_real_folder, entry_text, write_files

FACTS = "".join(f"- Shelf {number} holds the {number * 7} series.\n" for number in range(300))
NOTE = "# Parsing\n\nThe walrus parser reads the ledger.\n"
RULE = "---\ndescription:\nglobs: *.tsx,src/**\nalwaysApply: false\n---\nThe walrus is typed.\n"
PERMALINKED = (
    "\ufeff--- \r\ntitle: Tea\r\ntype: note\r\npermalink: tea\r\n---\r\nA walrus. [[Cups]]\r\n"
)
# Each tool's folder: where it is, the file to work on, and the rest.
FOLDERS = {
    "Serena": (".serena/memories", {"api/parsing.md": NOTE}),
    "Cursor": ("rules", {"react.mdc": RULE}),
    "Cline": ("bank", {"progress.md": NOTE, "projectbrief.md": "A\n", "activeContext.md": "B\n"}),
    "OpenClaw": ("claw", {"memory/2026-01-02.md": NOTE, "SOUL.md": "Calm.\n", "MEMORY.md": FACTS}),
    "Codex": (
        "copy",
        {"rollout_summaries/a.md": NOTE, "memory_summary.md": "A\n", "MEMORY.md": FACTS},
    ),
    "Gemini": (".gemini/tmp/shop/memory", {"a.md": NOTE, "MEMORY.md": FACTS + "- [A](a.md)\n"}),
    "basic-memory": ("kb", {"drinks/Tea.md": PERMALINKED}),
}


@pytest.fixture
def opened(tmp_path):
    stores = []

    def open_folder(place, files):
        write_files(tmp_path / place, files)
        stores.append(Store.open(tmp_path / place))
        return stores[-1]

    yield open_folder
    for store in stores:
        store.close()


def found(store):
    return [(each.rule, each.path, each.severity) for each in run_checks(store).findings]


@pytest.mark.parametrize("tool", FOLDERS)
def test_another_tools_folder_is_searched_and_restored_but_not_judged_as_claudes(tool, opened):
    store, path = opened(*FOLDERS[tool]), next(iter(FOLDERS[tool][1]))
    before = contents(store.root)
    assert [hit.path for hit in store.search("walrus")] == [path]
    assert store.catalog.owner.name == tool
    assert found(store) == unindexed_paths(store) == []
    assert store.status().index.fraction == store.catalog.count_cut() == 0
    store.archive(path)
    store.restore(path)
    assert contents(store.root) == before
    (store.root / path).unlink()
    store.restore(path)
    assert contents(store.root) == before


@pytest.mark.parametrize("tool", FOLDERS)
def test_a_new_entry_is_written_as_its_tool_would(tool, opened):
    store = opened(*FOLDERS[tool])
    Store.create(store.root).close()
    entry = store.add(type="project", name="Ports", description="Which to use", body="Take 80.")
    text = store.read(entry.path)
    assert entry.path == ("ports.mdc" if tool == "Cursor" else "ports.md")
    assert (entry.name, entry.description) == ("Ports", "Which to use")
    assert text.startswith("---") == (tool in ("Cursor", "basic-memory"))
    assert "project" not in text
    assert entry.indexed == (tool == "Gemini")
    assert (store.root / "MEMORY.md").exists() == ("MEMORY.md" in FOLDERS[tool][1])


def test_nothing_gives_serena_a_header_or_an_index(opened):
    store = opened(".serena/memories", {"a.md": NOTE, "b.md": "Older.\n"})
    for refused in (
        lambda: store.retype("a", "user"),
        lambda: store.describe("a", "Parsing"),
        lambda: set_tier(store, "a", 0),
        lambda: store.add_to_index("a"),
    ):
        with pytest.raises(MemtendError, match="Serena's"):
            refused()
    store.perform("merge", lambda draft: supersede(draft, "a.md", "b.md"))
    assert store.read("a") == NOTE
    assert store.read(".archive/b.markdown") == "Older.\n"


@pytest.mark.parametrize("tool", FOLDERS)
def test_a_folder_that_claude_code_loads_is_its_own_whatever_it_holds(tool, tmp_path):
    place, files = FOLDERS[tool]
    write_files(usual := usual_folder(tmp_path), files)
    assert owner_of(usual) == CLAUDE
    write_files(root := tmp_path / place, files)
    settings = json.dumps({"autoMemoryDirectory": str(root)})
    write_files(tmp_path, {".claude/settings.local.json": settings})
    assert owner_of(root, tmp_path) == CLAUDE
    write_files(tmp_path / "other", files | {"MEMORY.md": "- [A](a.md) — a\n"})
    assert owner_of(tmp_path / "other") == CLAUDE


def test_the_cut_goes_when_a_folder_turns_out_to_be_another_tools(opened):
    store = opened("claw", {"MEMORY.md": FACTS + "See a.md\n", "a.md": NOTE})
    assert store.status().index.cut == ["a.md"]
    write_files(store.root, {"SOUL.md": "Calm.\n", "AGENTS.md": "Read.\n"})
    assert store.entry("a").placement == "loaded"
    assert plan_fit(store).reached


def test_serenas_links_are_followed_checked_and_renamed(opened):
    write_files(Path.home() / ".serena/memories", {"global/style.md": "Tabs.\n"})
    links = "`mem:api/auth`, `mem:core`, `mem:global/style`, `mem:global/lost`, `mem:db/gone`\n"
    files = {"api/map.md": links, "api/auth.md": NOTE, "core.md": "Top.\n", "api/core.md": "No.\n"}
    store = opened(".serena/memories", files)
    messages = sorted(each.message for each in run_checks(store).findings)
    assert [message.split()[2] for message in messages] == ["db/gone.md,", "global/lost.md,"]
    assert store.catalog.backlinks("core.md") == ["api/map.md"]
    store.rename("api/auth.md", "web/login")
    store.rename("api/map.md", "docs/map")
    assert store.read("map") == links.replace("api/auth", "web/login")


def test_a_rule_keeps_its_extension_and_its_links(opened):
    store = opened(".cursor/rules", {"react.mdc": RULE, "all.mdc": "See [React](react.mdc).\n"})
    store.rename("react.mdc", "ui")
    assert store.read("all") == "See [React](ui.mdc).\n"
    store.describe("ui", "Components")
    assert store.read("ui") == RULE.replace("description:", "description: Components")


def test_a_real_serena_folder_has_no_findings(tmp_path):
    copy_real_folder("athenaeum-serena", tmp_path / "copy")
    with Store.open(tmp_path / "copy") as store:
        assert found(store) == []
        store.prune("tech_stack")
        assert found(store) == [("broken-link", "core.md", "warning")]


def test_a_dated_series_is_a_log_but_its_secrets_count(store):
    before = found(store)
    days = {f"daily/2026-03-0{day}.md": f"# Day\n\n- Fed walrus {day}.\n" for day in (1, 2, 3)}
    write_files(store.root, days)
    assert found(store) == before
    assert unindexed_paths(store) == ["user_role.md"]
    assert len(store.search("walrus")) == 3
    write_files(store.root, {"daily/2026-03-04.md": "Token: ghp_" + "aB3dE6gH9" * 4 + "\n"})
    assert [rule for rule, *_ in set(found(store)) - set(before)] == ["secret"]


def test_only_a_typed_entry_is_missing_from_an_index_that_links_to_nothing(opened):
    store = opened("notes", {"MEMORY.md": "# Facts\n\n- Tea at four.\n", "USER.md": NOTE})
    assert found(store) == unindexed_paths(store) == []
    write_files(store.root, {"db.md": entry_text("db", "Which database the tests use")})
    assert unindexed_paths(store) == ["db.md"]
