import json
import os
import shutil
from pathlib import Path

import pytest

from memtend.base.git import git
from memtend.folder.discovery import (
    claude_config_dir,
    claude_state_file,
    codex_home,
    managed_folder,
)
from memtend.machine import instruction_files as module
from memtend.machine.instruction_files import (
    LARGEST,
    clients_in_use,
    instruction_files,
    load_instructions,
)
from tests.platforms import needs_fifo, relative
from tests.support import write_files


@pytest.fixture
def shop(tmp_path):
    (project := tmp_path / "shop").mkdir()
    if shutil.which("git"):
        git(project, "init", "-q")
    else:
        write_files(project, {".git/HEAD": ""})
    return project


def names(cwd, client="claude", **options):
    files = load_instructions(cwd, client, **options).files
    return [relative(file.path, cwd) + "?" * (not file.always) for file in files]


def faults(cwd, client="claude"):
    return [(it.fault, it.file.name, it.written) for it in load_instructions(cwd, client).problems]


def test_claude_loads_from_the_widest_to_the_nearest(shop):
    write_files(managed_folder(), {"CLAUDE.md": "managed"})
    write_files(claude_config_dir(), {"CLAUDE.md": "user", "rules/a.md": "user rule"})
    write_files(shop.parent, {"CLAUDE.md": "above"})
    own = ["CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/.x/a.md", "CLAUDE.local.md"]
    write_files(shop, {name: name for name in [*own, ".claude/rules/b.txt", "web/CLAUDE.md"]})
    files = load_instructions(shop).files
    assert [file.text for file in files] == ["managed", "user", "user rule", "above", *own]
    assert [file.scope for file in files] == ["managed", "user", "user", *["project"] * 4, "local"]
    assert [file.text for file in files if file.is_read_only] == ["managed"]


def test_nothing_is_read_at_or_above_the_ceiling(shop, monkeypatch):
    write_files(shop.parent, {"CLAUDE.md": "above"})
    monkeypatch.setenv("MEMTEND_CEILING", str(shop.parent))
    assert names(shop) == []


def test_a_claude_md_switches_agents_md_off(shop):
    write_files(claude_config_dir(), {"CLAUDE.md": ""})
    write_files(shop, {"AGENTS.md": "Use tabs.", "CLAUDE.md": ""})
    assert "AGENTS.md" in names(shop)
    write_files(shop, {"CLAUDE.md": "Be brief."})
    assert "AGENTS.md" not in names(shop)
    assert faults(shop) == [("switched-off", "AGENTS.md", "")]
    write_files(shop, {"CLAUDE.md": "@AGENTS.md"})
    assert ("AGENTS.md" in names(shop), faults(shop)) == (True, [])


def test_only_the_users_setting_loads_both(shop):
    both = {"agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}}
    settings = {"settings.json": json.dumps({"pluginConfigs": both})}
    write_files(shop, {"AGENTS.md": "a", "CLAUDE.md": "c"})
    write_files(shop / ".claude", settings)
    assert names(shop) == ["CLAUDE.md"]
    write_files(claude_config_dir(), settings)
    assert names(shop) == ["CLAUDE.md", "AGENTS.md"]


def test_the_users_own_file_is_no_switch_for_a_project_in_their_home(scratch_home, monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    write_files(scratch_home, {".claude/CLAUDE.md": "mine", "shop/AGENTS.md": "ours"})
    assert names(scratch_home / "shop") == ["../.claude/CLAUDE.md", "AGENTS.md"]


@pytest.mark.parametrize(
    ("header", "globs", "is_lost"),
    [
        ('paths:\n  - "src/**"\n  - "*.rs"', ("src/**", "*.rs"), False),
        ("paths: src/*.{ts,tsx}, pkg", ("src/*.{ts,tsx}", "pkg"), False),
        ("description: Style", (), False),
        ('paths: "**"', (), True),
        ("globs: src/**", (), True),
        ("path: src/**", (), True),
        ("paths: []", (), True),
        ("paths:\n  - src/**\n  - **/*.ts", (), True),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_scope_of_a_rule(shop, header, globs, is_lost, newline):
    text = f"---\n{header}\n---\nUse tabs.\n".replace("\n", newline)
    found = load_instructions(write_files(shop, {".claude/rules/a.md": text}))
    assert [(it.text, it.globs, it.always) for it in found.files] == [
        ("Use tabs.", globs, not globs)
    ]
    assert len(found.problems) == is_lost


def test_a_scoped_rules_imports_load_at_the_start(shop):
    write_files(shop, {".claude/rules/a.md": "---\npaths: src\n---\n@../../b.md", "b.md": "b"})
    assert names(shop) == [".claude/rules/a.md?", "b.md"]


@pytest.mark.parametrize(
    "text",
    [
        "@a.md",
        "See @a.md.",
        "- x\n\n    @./a.md, y",
        "| @a.md |",
        "**@a.md**",
        "\ufeff@a.md#part\r\n",
    ],
)
def test_what_is_an_import(shop, text):
    assert names(write_files(shop, {"CLAUDE.md": text, "a.md": "a"})) == ["CLAUDE.md", "a.md"]


@pytest.mark.parametrize(
    "text",
    [
        *("`x @a.md`", "```\n@a.md\n```", "x\n\n    @a.md", "<!-- @a.md -->", "x <!-- @a.md -->"),
        *("(@a.md)", "b@a.md", '"@a.md"', '@"a.md"', "@docs", "@a.png", "@alice @types/node"),
    ],
)
def test_what_is_no_import(shop, text):
    write_files(shop, {"CLAUDE.md": text, "a.md": "a", "a.png": "a", "docs/b.md": "b"})
    assert (names(shop), faults(shop)) == (["CLAUDE.md"], [])


@pytest.mark.parametrize(
    ("client", "first", "hops"), [("claude", "CLAUDE", 4), ("gemini", "GEMINI", 5)]
)
def test_imports_stop_after_so_many_hops(shop, client, first, hops):
    write_files(
        shop, {f"{first}.md": "@h1.md"} | {f"h{n}.md": f"@h{n + 1}.md" for n in range(1, 8)}
    )
    assert names(shop, client)[1:] == [f"h{n + 1}.md" for n in range(hops)]
    assert faults(shop, client) == [("not-loaded", f"h{hops}.md", f"h{hops + 1}.md")]


@needs_fifo
def test_a_bad_import_hides_nothing_else(shop):
    text = r"@gone.md @big.md @loop.md @pipe.md @a.md @my\ notes.json @" + "x" * 5000
    files = {"a.md": "@CLAUDE.md", "big.md": "x" * (LARGEST + 1), "my notes.json": b"\xff"}
    write_files(shop, {"CLAUDE.md": text, **files})
    (shop / "loop.md").symlink_to("loop.md")
    os.mkfifo(shop / "pipe.md")
    assert names(shop) == ["CLAUDE.md", "a.md", "my notes.json"]
    assert faults(shop) == [
        ("missing-import", "CLAUDE.md", "gone.md"),
        ("huge", "big.md", ""),
        ("unreadable", "loop.md", ""),
        ("import-cycle", "a.md", "CLAUDE.md"),
    ]
    assert shop / "gone.md" in load_instructions(shop).looked


def test_only_the_project_needs_approval_to_import_from_outside(shop, scratch_home):
    write_files(scratch_home, {"mine.md": "mine", "ours.md": "ours", "rule.md": "rule"})
    write_files(claude_config_dir(), {"CLAUDE.md": "@~/mine.md"})
    write_files(shop, {"CLAUDE.md": "@~/ours.md", ".claude/rules/a.md": "a"})
    (shop / ".claude/rules/b.md").symlink_to(scratch_home / "rule.md")
    assert {"mine", "ours", "rule"} & {it.text for it in load_instructions(shop).files} == {"mine"}
    assert faults(shop) == [("unapproved", "CLAUDE.md", "~/ours.md"), ("unapproved", "b.md", "")]
    projects = {str(shop): {"hasClaudeMdExternalIncludesApproved": True}}
    claude_state_file().write_text(json.dumps({"projects": projects}))
    assert {"mine", "ours", "rule"} <= {it.text for it in load_instructions(shop).files}


def test_excludes_match_whole_paths_and_spare_managed_files(shop):
    excludes = {"claudeMdExcludes": [".claude/rules/a.md", "**/b.md", "**/managed/*", 3]}
    write_files(managed_folder(), {"CLAUDE.md": "managed"})
    write_files(shop, {".claude/rules/a.md": "a @b.md", ".claude/rules/b.md": "b"})
    write_files(shop, {".claude/settings.local.json": json.dumps(excludes)})
    assert [it.text for it in load_instructions(shop).files] == ["managed", "a @b.md"]


def test_a_settings_file_that_the_client_drops_decides_nothing(shop):
    both = {"agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}}
    settings = {"claudeMdExcludes": ["**/CLAUDE.md"], "pluginConfigs": both}
    write_files(shop, {"CLAUDE.md": "claude", "AGENTS.md": "agents"})
    for model, loaded in (("opus", ["agents"]), (5, ["claude"])):
        write_files(claude_config_dir(), {"settings.json": json.dumps(settings | {"model": model})})
        assert [it.text for it in load_instructions(shop).files] == loaded


def test_claude_hides_comments_and_codex_does_not(shop):
    text = "---\na: b\n---\n<!-- hidden -->\nShown <!-- too -->\n"
    write_files(shop, {"AGENTS.md": text})
    assert load_instructions(shop).files[0].text == "Shown <!-- too -->"
    assert load_instructions(shop, "codex").files[0].text == text


def test_two_names_for_a_file_are_one_file(shop):
    write_files(shop, {"docs/all.md": "@more.md", "docs/more.md": "more"})
    for name in ("CLAUDE.md", "AGENTS.md"):
        (shop / name).symlink_to("docs/all.md")
    assert [(it.path.name, it.real.name) for it in instruction_files(shop)] == [
        ("CLAUDE.md", "all.md"),
        ("more.md", "more.md"),
    ]
    assert faults(shop) == []


@pytest.mark.parametrize("has_git", [True, False])
def test_files_in_subfolders_are_found_only_when_asked_for(tmp_path, has_git):
    nested = ["api/CLAUDE.local.md", "web/.claude/CLAUDE.md", "web/.claude/rules/x/a.md"]
    write_files(tmp_path, dict.fromkeys([*nested, "node_modules/a/CLAUDE.md", "web/b.md"], "x"))
    write_files(tmp_path, {".gitignore": "node_modules\nCLAUDE.local.md\n", "web/GEMINI.md": "x"})
    if has_git:
        git(tmp_path, "init", "-q")
        git(tmp_path, "add", "web/.claude/CLAUDE.md")
    assert names(tmp_path) == []
    assert names(tmp_path, nested=True) == [f"{name}?" for name in nested]
    assert names(tmp_path, "gemini", nested=True) == ["web/GEMINI.md?"]


def test_a_walk_without_git_gives_up_on_the_deepest_folders(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "MOST_WALKED", 3)
    write_files(tmp_path, {"a/b/CLAUDE.md": "deep", "z/CLAUDE.md": "near"})
    assert names(tmp_path, nested=True) == ["z/CLAUDE.md?"]


def test_codex_takes_one_file_from_each_folder_down_from_the_top(shop):
    config = 'project_doc_fallback_filenames = ["TEAM.md"]'
    write_files(
        codex_home(), {"AGENTS.override.md": "", "AGENTS.md": "user", "config.toml": config}
    )
    write_files(shop.parent, {"AGENTS.md": "above"})
    write_files(shop, {"AGENTS.md": "no", "AGENTS.override.md": "top @x.md", "x.md": "no"})
    write_files(shop, {"a/TEAM.md": "team", "a/CLAUDE.md": "no", "a/b/AGENTS.md": "no"})
    files = load_instructions(shop / "a", "codex", nested=True).files
    assert [it.text for it in files] == ["user", "top @x.md", "team"]
    write_files(shop, {"AGENTS.override.md": ""})
    assert faults(shop, "codex") == [("not-loaded", "AGENTS.md", "")]
    write_files(codex_home(), {"config.toml": f"[projects.'{shop}']\ntrust_level = 'untrusted'"})
    assert [it.text for it in load_instructions(shop / "a", "codex").files] == ["user"]


def test_codex_cuts_the_projects_files_at_one_budget(shop):
    write_files(codex_home(), {"AGENTS.md": "u" * 40_000})
    write_files(shop, {"AGENTS.md": "123456789\n" * 4_000, "a/AGENTS.md": "deep"})
    found = load_instructions(shop / "a", "codex")
    assert [len(it.text) for it in found.files] == [40_000, 32_768]
    assert [it.fault for it in found.problems] == ["cut", "not-loaded"]
    assert found.problems[0].message == "Codex stops at 32,768 bytes, in line 3,277 of 4,000."


def test_gemini_goes_by_its_settings_and_imports_within_the_project(shop):
    settings = '{"context": {"fileName": ["AGENTS.md"]}} // for all our tools'
    text = "@a.md `x @b.md` @b.md, @../out.md @alice"
    write_files(shop.parent, {"out.md": "out"})
    write_files(
        shop, {".gemini/settings.json": settings, "AGENTS.md": text, "a.md": "", "b.md": ""}
    )
    assert names(shop, "gemini") == ["AGENTS.md", "a.md"]
    assert faults(shop, "gemini") == [
        ("missing-import", "AGENTS.md", "b.md,"),
        ("not-loaded", "AGENTS.md", "../out.md"),
    ]


def test_a_client_is_in_use_if_it_has_a_folder():
    assert clients_in_use() == ["claude"]
    Path.home().joinpath(".codex").mkdir()
    assert clients_in_use() == ["codex"]
