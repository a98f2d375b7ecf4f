"""Which calls a pattern matches, and so also how the shell is read."""

import random

import pytest

from memtend.text.patterns import Call, key_of, needle_of, problem_with


def matches(kind, pattern, script="", files=(), **options):
    call = Call(script, files, cwd="/work/shop", bases=["/work/shop"], **options)
    if found := call.matches(kind, pattern):
        # Or the cache would never offer the pattern.
        words = [*call.paths, *(word for words in call.spellings for word in words)]
        assert key_of(kind, pattern) in call.keys()  # noqa: SIM118
        assert any(needle_of(kind, pattern) in word for word in words)
    return found


@pytest.mark.parametrize(
    "script",
    [
        "git stash",
        "cd x && FOO=1 BAR='a b' git stash pop",
        "ls; git  stash -u | cat",
        "false ||\n  git stash &",
        "git \\\n  stash",
        "git \\\r\n  stash\r\n",
        "'git' \"stash\"",
        "(cd x; git stash)",
        "{ git stash; }",
        "function f { git stash; }",
        "if true; then git stash; fi",
        "for x in a b; do ! git stash; done",
        'echo "saved $(git stash)"',
        "echo `git stash`",
        "X=$(echo $(git stash))",
        "diff <(git stash) b",
        "2>/dev/null git stash 2>&1",
        "sudo -u me env -i A=1 time nice -n 5 timeout 10 /usr/bin/git stash",
        "git -C ../x -c a=b --no-pager stash",
        "bash -lc 'cd x && git stash'",
        "sudo sh -c \"eval 'git stash'\"",
        "ssh -p 22 box 'cd x; git stash'",
        "docker compose exec -u me web git stash",
        "echo x | xargs -n 1 git stash",
        "find . -name x -exec git stash \\;",
        "bash <<'EOF'\ngit stash\nEOF",
        "cat <<EOF\n$(git stash)\nEOF",
        "cat <<-'EOF' > notes\n\tit's text\n\tEOF\ngit stash",
        "echo $((1 << 2))\ngit stash",
        "echo a#b; git stash # why",
        "git.exe stash",
    ],
)
def test_a_command_is_found_however_it_is_run(script):
    assert matches("commands", "git stash*", script)


@pytest.mark.parametrize("pattern", ["git stash*", "*git stash*", "git *stash*", "git stash"])
@pytest.mark.parametrize(
    "script",
    [
        'git commit -m "never git stash; git stash is bad"',
        "git commit -m \"$(cat <<'EOF'\nDon't (ever)\ngit stash\n`git stash`\nEOF\n)\"",
        "echo git stash",
        "echo '$(git stash)' \"\\$(git stash)\"",
        "grep -r 'git stash' .",
        "cat > notes <<EOF\ngit stash\nEOF",
        "ls # && git stash",
        "steps=(git stash)",
        "python -c 'git stash'",
        "echo 'never closed; git stash",
        "",
    ],
)
def test_text_is_not_a_command(pattern, script):
    assert not matches("commands", pattern, script)


@pytest.mark.parametrize(
    ("pattern", "script", "expected"),
    [
        ("pytest*", "uv run --with x python3.12 -m pytest -q", True),
        ("python -m pytest", ".venv/bin/python3 -m pytest -q", True),
        ("prettier *", "npx -y prettier", True),
        ("./deploy.sh*", "bash -x scripts/deploy.sh now", True),
        ("scripts/deploy.sh", "/work/shop/scripts/deploy.sh", True),
        ("deploy.sh", "bash -n deploy.sh", False),
        ("*deploy.sh", "cat deploy.sh; git add deploy.sh", False),
        ("ssh *", "ssh-keygen -t rsa", False),
        ("ssh", "command -v ssh", False),
        ("git push --force*", "git push origin main --force", True),
        ("git push --force*", "git push origin main", False),
        ("psql *DROP TABLE*", "psql -c 'DROP TABLE users'", True),
        ("SKIP=* git commit*", "SKIP=lint git commit", True),
        ("{npm,yarn} install", "yarn install x", True),
        ("git st[a]s?", "git stash", True),
        ("docker compose down", "docker-compose -f x.yml down -v", True),
    ],
)
def test_command_patterns(pattern, script, expected):
    assert matches("commands", pattern, script) == expected


def test_powershell_has_its_own_escapes_and_blocks():
    def runs(pattern, script):
        return matches("commands", pattern, script, powershell=True)

    assert runs("tools/build.ps1", r"if ($ok) { & .\tools\build.ps1 -Fast }")
    assert runs("git stash", "cd C:\\shop\\; git `\n stash")
    assert not runs("git stash", "git commit -m @'\nit's\ngit stash\n'@")


@pytest.mark.parametrize(
    ("glob", "file", "expected"),
    [
        ("*.sql", "db/up/1.sql", True),
        ("db/*.sql", "db/up/1.sql", False),
        ("db/**/*.sql", "db/1.sql", True),
        ("db/**/*.sql", "/work/shop/db/up/1.sql", True),
        ("./db/", "db/up/1.sql", True),
        ("/db", "db/1.sql", True),
        ("db\\up\\*", "db/up/1.sql", True),
        ("db/*", "old/db/1.sql", False),
        ("db/*", ".claude/worktrees/fix/db/1.sql", True),
        ("*.{ts,tsx}", "app/page.tsx", True),
        ("**/*.sql", "../other/1.sql", False),
        ("../**", "/work/other/1.sql", True),
        ("../**", "1.sql", False),
        ("/etc/**", "/etc/my hosts", True),
    ],
)
def test_globs(glob, file, expected):
    assert matches("files", glob, files=[file]) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("echo A=1 >> conf/.env", True),
        ("cd conf && sudo sed -i s/a/b/ .env", True),
        ("cp conf/.env /tmp/x; cat conf/.env", False),
    ],
)
def test_a_file_that_the_shell_plainly_changes_counts(script, expected):
    assert matches("files", "conf/.env", script) == expected


@pytest.mark.parametrize(
    "pattern",
    ["*", "git [a", "^git stash", r"git\s+stash", "Bash(git *)", "a && b", "!ls", "x" * 201],
)
def test_a_bad_pattern_is_named(pattern):
    assert problem_with("commands", pattern)


def test_any_text_can_be_read_and_hides_no_command_before_it():
    pieces = [*"'\"`$()<>|&;#\\{}= \n", "$(", "<<", "EOF", "bash -c ", "eval ", "sudo ", "a"]
    chance = random.Random(0)
    scripts = ["".join(chance.choices(pieces, k=30)) for _ in range(2_000)]
    for script in (*scripts, "$(" * 5_000, "eval " * 500, "sudo " * 500):
        assert matches("commands", "git stash", f"git stash\n{script}")
