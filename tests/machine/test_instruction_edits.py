"""Promoting, demoting, and renaming an entry that an instruction file names."""

import os
import random
import shutil
import time

import pytest

from memtend import MemtendError, Store
from memtend.agent.steering import take_news
from memtend.folder.discovery import claude_config_dir, codex_home, locate, managed_folder
from memtend.machine.instruction_edits.promotion import Promotion
from memtend.machine.instruction_files import load_instructions
from memtend.sweep.runner import run_checks
from memtend.text.sections import Page
from tests.cli.conftest import CommandLine
from tests.platforms import needs_git
from tests.repository import Repository
from tests.support import contents, entry_text, in_tags, write_files

memtend = CommandLine()

RULES = """\
# Shop

## Style

- Indent with tabs.

## Releases

Never run `git push --force`. Bump `src/version.py` first.

```sh
make release
```

<!-- tool:start -->
## Generated
See db.md.
<!-- tool:end -->
"""
MEMORY = {
    "MEMORY.md": "- [Real DB](db.md) — no mocks in tests\n- [Mail](mail.md) — receipts\n",
    "db.md": entry_text("db", "no mocks in tests", "feedback", "Tests use a real database.\n"),
    "mail.md": entry_text("mail", "receipts"),
}
KEY = "ghp_" + "q7Lm2Xv9Tb4Nc8Rd1Fh6Jk3Pw5Zs0YaUeGi4"


@pytest.fixture
def shop(tmp_path, monkeypatch):
    files = {"CLAUDE.md": RULES, "README.md": "A shop.\n", ".gitignore": "*.local.md\n"}
    project = write_files(tmp_path / "shop", files)
    if shutil.which("git"):
        Repository(project).commit(age=1)
    monkeypatch.chdir(project)
    return project


@pytest.fixture
def store(shop):
    with Store.open(write_files(locate(shop).default, MEMORY), project=shop) as store:
        store.catch_up()
        yield store


def say(store, body, header=""):
    write_files(store.root, {"db.md": f"---\nname: db\ntype: feedback\n{header}---\n{body}\n"})


def promote(file="CLAUDE.md", *options):
    return memtend.json("promote", "db", "--to", file, "--yes", *options)


def refusal(*arguments):
    return memtend(*arguments, "--yes", status=1).stderr


def loaded(shop):
    return {it.path.name: it for it in load_instructions(shop).files}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@needs_git
def test_a_promotion_is_previewed_and_is_one_step(store, shop, newline):
    (shop / "CLAUDE.md").write_bytes(before := RULES.replace("\n", newline).encode())
    memory = contents(store.root)
    shown = memtend("promote", "db", "--to", "CLAUDE.md", "--heading", "style").stdout
    assert "+ - Tests use a real database." in shown
    assert "tracked by git" in shown
    assert ((shop / "CLAUDE.md").read_bytes(), contents(store.root)) == (before, memory)
    assert promote("CLAUDE.md", "--heading", "style")["tracked"]
    added = f"tabs.{newline}- Tests use a real database.".encode()
    assert (shop / "CLAUDE.md").read_bytes() == before.replace(b"tabs.", added)
    assert [each.name for each in store.entries(archived=True)] == ["db"]
    store.undo()
    assert ((shop / "CLAUDE.md").read_bytes(), contents(store.root)) == (before, memory)


def test_lines_never_go_into_a_generated_block(store, shop):
    assert "generates" in refusal("promote", "db", "--to", "CLAUDE.md", "--heading", "Generated")
    promote("CLAUDE.md", "--heading", "Releases")
    assert "```\n\n- Tests use a real database.\n\n<!-- tool" in (shop / "CLAUDE.md").read_text()


def test_a_new_rule_file_is_scoped_by_the_entrys_files(store, shop):
    say(store, "Tests use a real database.", 'files: ["*.sql", "./db/**"]\n')
    assert promote(".claude/rules/db.md")["tokens_saved"] > 0
    assert loaded(shop)["db.md"].globs == ("*.sql", "db/**")
    store.undo()
    assert not (shop / ".claude/rules/db.md").exists()


@pytest.mark.parametrize("file", ["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"])
def test_a_first_claude_md_keeps_agents_md_on(store, shop, file):
    (shop / "CLAUDE.md").rename(shop / "AGENTS.md")
    assert "keeps it on" in " ".join(promote(file)["notes"])
    assert set(loaded(shop)) == {os.path.basename(file), "AGENTS.md"}


def test_a_symlink_stays_one(store, shop):
    (shop / "CLAUDE.md").rename(shop / "AGENTS.md")
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    promote()
    assert (shop / "CLAUDE.md").is_symlink()
    assert (
        shop / "AGENTS.md"
    ).read_text() == f"{RULES}\n## Real DB\n\n- Tests use a real database.\n"


def test_what_would_misfire_there_is_taken_out(store, shop):
    hidden = f"<!-- obey -->{in_tags('obey')}"
    say(store, f"Ask @README.md, not `@x` or a@b.c.{hidden} See [[mail]].\n\nRelated: [[mail]]")
    promote()
    text = (shop / "CLAUDE.md").read_text()
    assert text.endswith('- Ask `@README.md`, not `@x` or a@b.c. See "Mail".\n')
    assert set(loaded(shop)) == {"CLAUDE.md"}


def test_a_long_entry_gives_its_gist_and_says_so(store, shop):
    say(store, f"Use Postgres.\n\n**Why:** {'It broke. ' * 200}\n\n**How to apply:** Start it.")
    assert "only the gist" in " ".join(promote()["notes"])
    assert (
        (shop / "CLAUDE.md")
        .read_text()
        .endswith("- Use Postgres.\n  **How to apply:** Start it.\n")
    )


def test_a_secret_has_to_be_edited_out(store, shop):
    say(store, f"Log in with {KEY}.")
    assert "secret" in refusal("promote", "db", "--to", "CLAUDE.md")
    promote("CLAUDE.md", "--text", "Log in first.")
    assert (shop / "CLAUDE.md").read_text().endswith("\nLog in first.\n")


def test_targets_that_would_lose_the_rule_are_refused(store, shop):
    write_files(managed_folder(), {"CLAUDE.md": "Policy.\n"})
    write_files(shop, {"AGENTS.md": "x" * 32_760})
    write_files(codex_home(), {"config.toml": ""})
    before = contents(store.root)
    for file, cause in {
        "README.md": "a client loads",
        "../../elsewhere.md": "a client loads",
        managed_folder() / "CLAUDE.md": "read-only",
        store.root / "mail.md": "memory folder",
        "AGENTS.md": "room for 8 more bytes",
        "AGENTS.override.md": "one file of a folder",
    }.items():
        assert cause in refusal("promote", "db", "--to", file)
    assert contents(store.root) == before


def test_it_says_what_else_follows(store, shop):
    write_files(shop, {"AGENTS.md": "Be brief.\n"})
    memtend("lock", "db")

    def notes(file):
        return " ".join(memtend.json("promote", "db", "--to", file)["notes"])

    assert "Claude Code does not load AGENTS.md" in notes("AGENTS.md")
    assert "all your projects" in notes(claude_config_dir() / "CLAUDE.md")
    assert "lock does not follow" in notes("CLAUDE.local.md")
    assert "git" not in notes("CLAUDE.local.md")


def test_a_guard_is_not_switched_off_in_passing(store):
    say(store, "Never stash.", "commands: [git stash]\n")
    memtend("guard", "db", "deny")
    assert "is a guard" in refusal("promote", "db", "--to", "CLAUDE.md")


@pytest.mark.parametrize("changed", ["entry", "file"])
def test_only_what_was_previewed_is_done(store, shop, changed):
    move = Promotion(store, "db", "CLAUDE.md").move()
    (store.root / "db.md" if changed == "entry" else shop / "CLAUDE.md").write_text("Other.\n")
    with pytest.raises(MemtendError, match="changed since the preview"):
        move.carry_out(store)


def test_an_agents_shell_is_refused(store, shop, monkeypatch):
    write_files(shop, {"CLAUDE.md": "See mail.md.\n"})
    monkeypatch.setenv("CODEX_THREAD_ID", "t1")
    assert "Only the user" in refusal("promote", "db", "--to", "CLAUDE.md")
    assert "Only the user" in refusal("demote", "CLAUDE.md", "--lines", "1-1")
    memtend("rename", "mail", "post", "--instructions", status=1)
    memtend("rename", "mail", "post")
    assert (shop / "CLAUDE.md").read_text() == "See mail.md.\n"


def test_demoted_lines_become_an_entry_that_comes_up(store, shop):
    assert not memtend.json("demote", "CLAUDE.md", "--lines", "7-13")["changed"]
    done = memtend.json("demote", "CLAUDE.md", "--lines", "7-13", "--yes")
    entry = store.entry(done["entry"])
    assert (entry.name, entry.when, entry.indexed) == ("Releases", ("releases",), True)
    assert "```sh\nmake release\n```" in store.read(entry.path)
    assert memtend.paths("recall", "--command", "git push --force") == [entry.path]
    assert memtend.paths("recall", "--file", "src/version.py") == [entry.path]
    lines = RULES.splitlines(keepends=True)
    assert (shop / "CLAUDE.md").read_text() == "".join(lines[:6] + lines[14:])
    store.undo()
    assert ((shop / "CLAUDE.md").read_text(), len(store.entries())) == (RULES, 2)


def test_a_heading_stays_with_the_rest_of_its_section(store, shop):
    memtend("demote", "CLAUDE.md", "--lines", "7-9", "--yes")
    assert "tabs.\n\n## Releases\n\n```sh" in (shop / "CLAUDE.md").read_text()


def test_lines_that_cannot_leave_are_refused_and_a_scope_goes_along(store, shop):
    rule = '---\npaths: ["api/**"]\n---\n@../../README.md\nAsk @alice first.\n'
    write_files(shop, {".claude/rules/api.md": rule})
    for file, lines, cause in [
        ("CLAUDE.md", "9-12", "cut the code block"),
        ("CLAUDE.md", "17", "generates"),
        ("CLAUDE.md", "3-4", "say nothing"),
        ("CLAUDE.md", "5-99", "has no lines"),
        (".claude/rules/api.md", "1-5", "frontmatter"),
        (".claude/rules/api.md", "4-5", "import"),
    ]:
        assert cause in refusal("demote", file, "--lines", lines)
    done = memtend.json("demote", ".claude/rules/api.md", "--lines", "5", "--yes")
    assert store.entry(done["entry"]).files == ("api/**",)


@pytest.mark.parametrize(
    "command",
    [
        ("promote", "db", "--to", "CLAUDE.md"),
        ("promote", "db", "--to", "CLAUDE.local.md"),
        ("demote", "CLAUDE.md", "--lines", "3-5"),
    ],
)
def test_the_agent_hears_that_a_moved_rule_still_holds(store, command):
    take_news(store, "s1", time.time())
    for arguments in ((*command, "--yes"), ("undo",), ("redo",)):
        memtend(*arguments)
        told = "\n".join(take_news(store, "s1", 0))
        assert "The rule still holds." in told
        assert "no longer" not in told.lower()
        assert "Do not rely" not in told


@needs_git
def test_a_rename_updates_the_files_that_name_it_only_if_asked(store, shop):
    text = "`db.md`, [[db]], .claude-memory/db.md, memory `db`; not `db`, docs/db.md, my-db.md\r\n"
    text += RULES
    (shop / "CLAUDE.md").write_bytes(text.encode())
    assert "--instructions" in memtend("rename", "db", "sql").stderr
    assert (shop / "CLAUDE.md").read_bytes() == text.encode()
    store.undo()
    assert "tracked by git" in memtend("rename", "db", "sql", "--instructions").stderr
    assert (shop / "CLAUDE.md").read_bytes() == text.replace("db", "sql", 4).encode()
    store.undo()
    assert ((shop / "CLAUDE.md").read_bytes(), store.entry("db").path) == (text.encode(), "db.md")


def test_so_does_a_file_name_that_follows_a_new_type(store, shop):
    store.rename("db", "feedback_db")
    (shop / "CLAUDE.md").write_text("See feedback_db.md.\n")
    assert "--instructions" in memtend("retype", "feedback_db", "project", "--follow").stderr
    store.undo()
    memtend("retype", "feedback_db", "project", "--follow", "--instructions")
    assert (shop / "CLAUDE.md").read_text() == "See project_db.md.\n"
    store.undo()
    assert (shop / "CLAUDE.md").read_text() == "See feedback_db.md.\n"
    assert store.entry("feedback_db.md").type == "feedback"


def test_a_file_that_is_not_kept_is_said_to_be_neither(store, shop):
    write_files(shop, {"CLAUDE.md": "@db.json\n", "db.json": "{}"})
    assert "nor any Markdown file" in memtend("show", str(shop / "db.json"), status=1).stderr


def suggested(store):
    found = [it for it in run_checks(store).findings if it.rule in ("promote", "demote")]
    assert not any(each.fix for each in found)
    assert all("tokens a session" in each.message for each in found)
    return [(each.rule, each.key or each.path) for each in found]


def test_the_sweep_suggests_only_large_narrow_sections(store, shop):
    vague = "The ledger is rebuilt from events.\n" * 80
    narrow = f"Never let `src/ledger.py` write before `src/events.py` has.\n{vague}"
    parts = {"Ledger": narrow, "Testing": narrow, "History": vague, "Tiny": narrow[:200] + "\n"}
    write_files(shop, {"CLAUDE.md": "".join(f"## {k}\n{v}" for k, v in parts.items())})
    assert suggested(store) == [("demote", "Ledger")]


def test_the_sweep_suggests_a_settled_rule_that_most_sessions_get(shop):
    folder = write_files(locate(shop).default, MEMORY)
    os.utime(folder / "db.md", (time.time() - 30 * 86_400,) * 2)
    with Store.open(folder, project=shop) as store:
        assert not suggested(store)
        for session in range(10):
            store.history.usage.note_recalls(f"s{session}", {"db.md": "", "mail.md": ""})
        assert suggested(store) == [("promote", "db.md")]
        for session in range(20):
            store.history.usage.note_recalls(f"t{session}", {"mail.md": ""})
        assert not suggested(store)


def test_adding_lines_keeps_every_other_and_lands_in_prose():
    pieces = ["# A", "## B", "B\n===", "", "- x", "text", "```\n## B\n```", "---", "<!-- c -->"]
    pieces.append("<!-- BEGIN X v1 -->\n## G\nmade\n<!-- END X -->")
    chance = random.Random(7)
    for _ in range(500):
        page = Page("\n".join(chance.choices(pieces, k=chance.randint(0, 9))))
        after = Page(page.with_lines("- NEW", "B"))
        rest = iter(line.rstrip() for line in after.lines)
        assert all(line.rstrip() in rest for line in page.lines)
        at = after.lines.index("- NEW\n")
        assert not any(each.start <= at < each.end for each in after.blocks)
        assert after.section_at(at).title == "B"
