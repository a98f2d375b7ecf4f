"""What `memtend context` lists, against what each real client sends to its model.

Every file holds its own name as a marker, so a request shows which files loaded, and in what order.
"""

import json
import re

import pytest

from memtend.agent.session_context import session_context
from memtend.folder.discovery import claude_config_dir, claude_state_file, codex_home, locate
from memtend.machine.clients.gemini import gemini_home
from memtend.machine.instruction_files import load_instructions
from memtend.text.globs import rule_glob
from tests.support import write_files

MARKER = r"MARK=(\S+)=END"


def mark(root, files):
    """Write the files. The marker goes last, or where the text has MARK."""
    for name, text in files.items():
        marker = f"MARK={root.name.replace(' ', '')}/{name}=END"
        write_files(
            root, {name: (text if "MARK" in text else f"{text}\n\nMARK\n").replace("MARK", marker)}
        )


def sent(request):
    return re.findall(MARKER, request["text"])


def listed(cwd, client="claude", *, always=True):
    loads = session_context(None, cwd, client, nested=True)
    return [name for it in loads if it.always == always for name in re.findall(MARKER, it.text)]


def rule(header, text=""):
    return f"---\n{header}\n---\n{text}"


def without_rules(names):
    """The client takes the rules of a folder in the order that the disk gives them."""
    return [name for name in names if "rules/" not in name]


def test_claude_with_every_kind_of_file(claude):
    shop = claude.project
    mark(claude_config_dir(), {"CLAUDE.md": "@mine.md", "mine.md": "", "rules/user.md": ""})
    mark(shop.parent, {"CLAUDE.md": "", "outside.md": ""})
    imports = (
        "See @docs/h1.md, and **@bold.md** or @data.json#part.\n\n| a |\n| - |\n| @cell.md |\n\n"
        "`@code.md` (@bracket.md) @../outside.md @gone.md @picture.png @excluded.md\n\n"
        "    @indented.md\n\n- item\n    - @item.md\n\n@colon.md: @semi.md; [@link.md](x)\n"
        "(see @aside.md) @bang.md! @ask.md?\n"
    )
    plain = ["bold.md", "data.json", "cell.md", "code.md", "bracket.md", "picture.png"]
    plain += ["excluded.md", "indented.md", "item.md", "colon.md", "semi.md", "link.md"]
    plain += ["AGENTS.md", "CLAUDE.local.md", "by-rule.md", "web/CLAUDE.md", "web/AGENTS.md"]
    plain += ["aside.md", "bang.md", "ask.md"]
    plain += ["api/AGENTS.md", "web/.claude/rules/web.md", "lib/CLAUDE.md"]
    mark(
        shop,
        dict.fromkeys(plain, "") | {"CLAUDE.md": imports, ".claude/CLAUDE.md": "<!-- MARK -->"},
    )
    mark(shop, {f"docs/h{n}.md": f"@h{n + 1}.md @../CLAUDE.md" for n in range(1, 7)})
    rules = {
        ".deep/plain.md": "",
        "scoped.md": rule('paths:\n  - "web/*.{ts,tsx}"', "@../../by-rule.md"),
        "commas.md": rule("paths: docs/*.rst, *.ts"),
        "inline.md": rule("paths: **/*.ts"),
        "flow.md": rule("paths: [**/*.ts]"),
        "dotted.md": rule("paths: ./web/**"),
        "rooted.md": rule("paths: /web/**"),
        "cursor.md": rule("globs: web/**"),
        "bare.md": rule("paths:\n  - **/*.ts"),
        "empty.md": rule("paths: []"),
        "all.md": rule('paths: "**"'),
        "windows.md": "\ufeff" + rule("paths: web").replace("\n", "\r\n"),
    }
    mark(shop / ".claude/rules", rules)
    excludes = json.dumps({"claudeMdExcludes": ["**/excluded.md", "CLAUDE.local.md"]})
    write_files(shop, {".claude/settings.json": excludes, "web/a.ts": "", "api/a.py": ""})
    mark(locate(shop).default, {"MEMORY.md": "MARK\n" + "- line\n" * 300 + "MARK"})

    reads = [
        {"tool": "Read", "input": {"file_path": str(shop / name)}}
        for name in ("web/a.ts", "api/a.py")
    ]
    first, *_, last = claude.run("Hello", *reads, "Done.")
    assert sorted(sent(first)) == sorted(listed(shop))
    assert without_rules(sent(first)) == without_rules(listed(shop))
    woken = [
        file.text
        for file in load_instructions(shop, nested=True).files
        if file.under == shop / "web" or any(rule_glob(it).matches("web/a.ts") for it in file.globs)
    ]
    assert set(sent(last)) - set(sent(first)) == set(re.findall(MARKER, " ".join(woken)))


def test_claude_with_agents_md_from_a_subfolder(claude):
    shop, web = claude.project, claude.project / "web"
    names = ["notes.md", ".claude/AGENTS.md", "web/AGENTS.md", "web/a/AGENTS.md"]
    names += ["web/b/AGENTS.md", "web/b/CLAUDE.md"]
    mark(shop, dict.fromkeys(names, "") | {"AGENTS.md": "@notes.md"})
    mark(claude_config_dir(), {"CLAUDE.md": ""})
    write_files(shop, {"CLAUDE.md": "", "web/a/x": "", "web/b/x": ""})
    reads = [{"tool": "Read", "input": {"file_path": str(web / it / "x")}} for it in "ab"]
    first, *_, last = claude.run("Hello", *reads, "Done.", cwd=web)
    assert sent(first) == listed(web)
    assert sent(last) == listed(web) + listed(web, always=False)

    both = {"agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}}
    write_files(claude_config_dir(), {"settings.json": json.dumps({"pluginConfigs": both})})
    projects = {str(shop): {"hasClaudeMdExternalIncludesApproved": True}}
    claude_state_file().write_text(json.dumps({"projects": projects}))
    mark(shop, {"CLAUDE.md": "", "CLAUDE.local.md": ""})
    (web / "CLAUDE.md").symlink_to("AGENTS.md")
    assert sent(claude.run("Hello", cwd=web)[0]) == listed(web)
    assert "myshop/notes.md" in listed(web)


@pytest.mark.parametrize("client", ["codex"])
def test_codex(run, tmp_path):
    shop, cwd = tmp_path / "shop", tmp_path / "shop/a/b"
    mark(codex_home(), {"AGENTS.md": ""})
    mark(tmp_path, {"AGENTS.md": ""})
    names = ["AGENTS.md", "x.md", "a/TEAM.md", "a/CLAUDE.md", "a/b/AGENTS.md", "a/b/c/AGENTS.md"]
    mark(shop, dict.fromkeys(names, "") | {"AGENTS.override.md": "@x.md\n<!-- MARK -->"})
    write_files(codex_home(), {"config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]\n'})
    assert sent(run(cwd)[0]) == listed(cwd, "codex")
    assert len(listed(cwd, "codex")) == 4

    mark(shop, {"a/TEAM.md": "MARK\n" + "".join(f"line {n}\n" for n in range(5_000)) + "MARK"})
    request = run(cwd)[0]
    assert sent(request) == listed(cwd, "codex")
    ending = load_instructions(cwd, "codex").files[-1].text[-30:]
    assert re.search(rf"{re.escape(ending.rstrip())}\s*</", request["text"])


@pytest.mark.parametrize("client", ["gemini"])
def test_gemini(run, tmp_path):
    shop, web = tmp_path / "shop", tmp_path / "shop/web"
    mark(
        gemini_home(),
        {"GEMINI.md": "MARK @mine.md", "mine.md": "", "tmp/shop/memory/MEMORY.md": ""},
    )
    write_files(gemini_home(), {"projects.json": json.dumps({"projects": {str(web): "shop"}})})
    write_files(gemini_home(), {"tmp/shop/.project_root": str(web)})
    mark(tmp_path, {"GEMINI.md": "", "outside.md": ""})
    names = ["AGENTS.md", "CLAUDE.md", "code.md", "stop.md", "web/GEMINI.md", "web/a/GEMINI.md"]
    text = "MARK @./h1.md `@code.md` @../outside.md @stop.md."
    mark(shop, dict.fromkeys(names, "") | {"GEMINI.md": text})
    mark(shop, {f"h{n}.md": f"MARK @h{n + 1}.md" for n in range(1, 8)})
    write_files(web, {"a/x.txt": "x"})
    first, last = run(web, {"tool": "read_file", "input": {"file_path": "a/x.txt"}}, "Done.")
    assert sent(first) == listed(web, "gemini")
    assert sent(last)[-1:] == listed(web, "gemini", always=False)

    settings = gemini_home() / "settings.json"
    chosen = {"context": {"fileName": ["AGENTS.md"]}}
    settings.write_text(json.dumps(json.loads(settings.read_text()) | chosen))
    assert sent(run(web)[0]) == listed(web, "gemini")
