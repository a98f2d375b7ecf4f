"""`when`, `commands` and `files`, as agents and people really write them."""

import pytest

from memtend.folder.entry import FileState
from memtend.folder.parser import parse_entry
from tests.support import write_files


def parsed(fields):
    text = f"---\nname: Rule\n{fields}\ndescription: Kept\n---\nBody\n"
    return parse_entry(FileState("rule.md", text.encode())).entry


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "fields",
    [
        'metadata:\n  files: ["*.sql", "db/**/*.{py,ts}"]',
        "metadata:\n  files: [*.sql, db/**/*.{py,ts}]",
        "metadata:\n  files: [\n    *.sql,\n    'db/**/*.{py,ts}',\n  ]",
        "metadata:\n  files:\n    - *.sql\n    - db/**/*.{py,ts}\n  type: feedback",
        "metadata:\n  files:\n  - *.sql\n  # and the code\n  - 'db/**/*.{py,ts}'",
        "files:\n- *.sql\n- db/**/*.{py,ts}\n- *.sql",
        "Files: *.sql, db/**/*.{py,ts}",
        "files: `*.sql`, `db/**/*.{py,ts}`",
        'files: "*.sql", "db/**/*.{py,ts}"',
        'files: "*.sql, db/**/*.{py,ts}"',
        "files: |\n  *.sql\n  db/**/*.{py,ts}",
    ],
)
def test_a_list_reads_the_same_however_it_is_written(fields, newline):
    entry = parsed(fields.replace("\n", newline))
    assert (entry.files, entry.problem) == (("*.sql", "db/**/*.{py,ts}"), "")
    assert entry.description == "Kept"


def test_what_yaml_takes_for_syntax_stays_text():
    entry = parsed("commands:\n  - *deploy\n  - make && run\nwhen:\n  - error: 137\n  - a, b")
    assert entry.commands == ("*deploy", "make && run")
    assert (entry.when, entry.problem) == (("error: 137", "a, b"), "")


def test_cues_in_one_text_are_split_at_commas():
    assert parsed("when: it's slow, it's over 1,000").when == ("it's slow", "it's over 1,000")
    assert parsed("when: 发布新版本，回滚").when == ("发布新版本", "回滚")
    assert parsed("when:\ncommands: []")[-3:] == ((), (), ())


def test_the_catalog_keeps_them(store):
    text = "---\nname: Rule\nmetadata:\n  when: [a release, a tag]\n  commands: git tag*\n---\n"
    write_files(store.root, {"rule.md": text})
    store.catch_up()
    entry = store.catalog.entry("rule.md")
    assert (entry.when, entry.commands, entry.files) == (("a release", "a tag"), ("git tag*",), ())
    assert entry in store.catalog.entries()
