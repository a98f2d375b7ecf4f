import pytest

from memtend.text.globs import MOST_SPELLINGS, Glob, rule_glob, spellings


@pytest.mark.parametrize(
    ("pattern", "matching", "others"),
    [
        ("*.py", ["a.py", ".a.py"], ["src/a.py", "a.pyc"]),
        ("src/**/*.{ts,tsx}", ["src/a.ts", "src/a/b/c.tsx"], ["lib/src/a.ts", "src/a.js"]),
        ("**/b.md", ["b.md", "/home/.claude/b.md"], ["ab.md"]),
        ("{a,b{c,d}}/?[0-9]", ["a/x1", "bd/y2"], ["b/x1", "a/xy"]),
        (r"app/\[id\]/*", ["app/[id]/page.tsx"], ["app/i/page.tsx"]),
        ("a(b+[", ["a(b+["], ["ab"]),
    ],
)
def test_what_a_glob_matches(pattern, matching, others):
    assert list(filter(Glob(pattern).matches, matching + others)) == matching


def test_a_rules_glob_reads_like_a_line_of_gitignore():
    paths = ["a.rs", "pkg/b/c.rs", "src/pkg/d.py"]
    assert list(filter(rule_glob("*.rs").matches, paths)) == paths[:2]
    assert list(filter(rule_glob("pkg").matches, paths)) == paths[1:]
    assert list(filter(rule_glob("/pkg").matches, paths)) == paths[1:2]
    assert not any(map(rule_glob("./pkg/**").matches, paths))


def test_a_glob_with_countless_readings_still_ends():
    assert len(spellings("{a,b}" * 60)) == MOST_SPELLINGS
    assert not Glob("**/" * 40 + "*a" * 40 + "[b]").matches("a/" * 60 + "a" * 200)
