import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.folder.header import read_header
from memtend.folder.layout import is_memory_file, kind_of
from memtend.folder.new_entry import Style, body_template, file_name, new_entry, style_of
from tests.support import entry_text


def composed(samples, type="project", name="New API", **metadata):
    style = style_of(samples)
    return new_entry(
        type=type, name=name, description="Why", body="Text", metadata=metadata, style=style
    )


def test_an_empty_folder_gets_the_clients_shape():
    assert composed({}) == ("project_new_api.md", entry_text("New API", "Why", body="Text\n"))


def test_a_new_entry_follows_most_of_its_folder():
    flat = "---\r\ntype: user\r\n---\r\n"
    samples = {"a-b.md": flat, "c-d.md": flat, "project_e_f.md": entry_text("e", "f")}
    path, text = composed(samples, confidence=0.5)
    assert path == "new-api.md"
    assert text.split("\r\n") == [
        *("---", "name: New API", "description: Why", "type: project"),
        *("metadata:", "  confidence: 0.5", "---", "", "Text", ""),
    ]


def test_the_type_is_not_said_twice():
    assert composed({}, "feedback", "feedback-real-db")[0] == "feedback_real_db.md"


@pytest.mark.parametrize(
    ("samples", "type", "path"),
    [
        ({"index.md": ""}, "project", "projects/new-api.md"),
        ({"index.md": "", "People/a_b.md": "# A"}, "user", "People/new_api.md"),
        ({"index.md": "", "people/a.md": "# A"}, "reference", "new-api.md"),
        ({"projects/a.md": "", "b.md": entry_text("b", "c")}, "project", "new_api.md"),
    ],
)
def test_subfolders(samples, type, path):
    assert composed(samples, type)[0] == path


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("../../etc/passwd", "etc-passwd"),
        ("C:\\temp\\x", "c-temp-x"),
        (".hidden", "hidden"),
        ("real_db-v2.md", "real_db-v2"),
        ("NUL", "nul-note"),
        ("MEMORY.md", "memory-note"),
        ("message", "message-note"),
        ("部署 规则", "部署-规则"),
        ("हिन्दी", "हिन्दी"),
        ("?!", "entry"),
    ],
)
def test_file_names(name, stem):
    assert file_name(name) == stem


@given(st.text(), st.text() | st.just("长" * 300), st.text(), st.sampled_from([Style(), Style("")]))
def test_any_words_make_an_ordinary_entry_that_reads_back(type, name, description, style):
    path, text = new_entry(
        type=type, name=name, description=description, body="", metadata={}, style=style
    )
    assert is_memory_file(path)
    assert kind_of(path) == "entry"
    assert not set(path) & set('/\\:*?"<>|\0')
    assert len(path.encode()) < 220
    header = read_header(text)
    assert [header.get(key) for key in ("type", "name", "description")] == [type, name, description]


def test_rules_start_with_their_reason():
    assert "**Why:**" in body_template("feedback")
    assert body_template("reference") == ""
