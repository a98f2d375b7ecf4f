import pytest

from memtend.base.git import git
from memtend.folder.discovery import codex_home, locate
from memtend.text.tokens import estimate_tokens
from tests.support import write_files, write_sample


@pytest.fixture
def cli(cli_without_store):
    return cli_without_store


@pytest.fixture
def shop(tmp_path, monkeypatch):
    files = {
        "CLAUDE.md": "Use tabs. @docs/style.md @gone.md\n",
        "AGENTS.md": "For Codex.\n",
        "docs/style.md": "Be brief. " * 400,
        ".claude/rules/api.md": "---\npaths: src/api/**\n---\nValidate input.\n",
        "web/CLAUDE.md": "Use pnpm.\n",
    }
    git(project := write_files(tmp_path / "shop", files), "init", "-q")
    monkeypatch.chdir(project)
    return project


def rows(loads, shop):
    return [(it["file"].removeprefix(f"{shop}/"), it["kind"], it["loaded"]) for it in loads]


def test_it_lists_the_start_in_order_and_then_the_rest(cli, shop):
    memory = write_sample(locate(shop).default)
    cli("setup", "claude", "--yes")
    assert rows(cli.json("context"), shop) == [
        ("CLAUDE.md", "instructions", "always"),
        ("docs/style.md", "instructions", "always"),
        (str(memory / "MEMORY.md"), "index", "always"),
        (str(memory), "brief", "always"),
        (".claude/rules/api.md", "instructions", "conditional"),
        ("web/CLAUDE.md", "instructions", "conditional"),
    ]
    always = sum(it["tokens"] for it in cli.json("context") if it["loaded"] == "always")
    tokens = cli.json("status")["tokens"]
    assert tokens["total"] == always == tokens["instructions"] + tokens["index"] + tokens["brief"]
    assert "tokens: instructions 1.1k, index" in cli("status").stdout


def test_the_index_counts_as_cut_and_the_brief_only_once_set_up(cli, shop):
    write_files(locate(shop).default, {"MEMORY.md": "- a line\n" * 500})
    loads = {it["kind"]: it for it in cli.json("context")}
    assert loads["index"]["tokens"] == estimate_tokens("\n".join(["- a line"] * 200))
    assert loads["brief"]["when"] == "after `memtend setup claude`"
    assert cli.json("status")["tokens"]["brief"] == 0


def test_a_project_without_memory_has_a_context_too(cli, shop, monkeypatch):
    assert rows(cli.json("context", "--client", "codex"), shop) == [
        ("AGENTS.md", "instructions", "always")
    ]
    monkeypatch.chdir(shop / "web")
    assert ("web/CLAUDE.md", "instructions", "always") in rows(cli.json("context"), shop)


def test_history_starts_when_the_memory_folder_is_made(cli, shop):
    cli("init")
    (shop / "docs/style.md").write_text("Anything goes.\n")
    assert [it["action"] for it in cli.json("log", "docs/style.md")] == ["edit", "found"]


def test_the_text_gives_conditions_problems_and_other_clients_in_use(cli, shop):
    result = cli("context")
    for words in ("an estimated 1.1k tokens", "imported by CLAUDE.md", "for src/api/**", "in web/"):
        assert words in result.stdout
    assert "CLAUDE.md: It imports gone.md, which is not there." in result.stderr
    assert "Codex" not in result.stdout
    codex_home().mkdir()
    assert "`memtend context --client codex`" in cli("context").stdout
