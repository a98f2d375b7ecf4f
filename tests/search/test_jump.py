import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.folder.entry import Entry
from memtend.search.jump import JumpIndex, matched_letters
from tests.search.support import paths

ENTRIES = [
    Entry("feedback_no_force_push.md", "no-force-push", "Never rewrite a shared branch"),
    Entry("feedback_real_db.md", "real-db", "Integration tests hit a real database"),
    Entry("project_staging_config.md", "Staging set-up", "Where the useSession flag lives"),
    Entry("project_branch_cleanup.md", "cleanup", "Café menu"),
    Entry("people/zoë.md", "Zoë"),
    Entry("notes.md", "部署的规则", "上线之前运行测试"),
]
INDEX = JumpIndex(ENTRIES)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("force", 0),
        ("push force", 0),
        ("nfp", 0),
        ("nofrcpsh", 0),
        ("rewirte", 0),
        ("REALDB", 1),
        ("feedback_real_db.md", 1),
        ("databsae", 1),
        ("satabase", 1),
        ("intger", 1),
        ("real postgres", 1),
        ("stg cfg", 2),
        ("session", 2),
        ("cafe", 3),
        ("zoe", 4),
        ("people", 4),
        ("规则", 5),
        ("规则部署", 5),
        ("测试 部署", 5),
    ],
)
def test_a_few_letters_lead_to_the_entry(typed, expected):
    assert INDEX.find(typed, limit=1) == [ENTRIES[expected]]


def test_a_file_name_beats_a_description():
    assert paths(INDEX.find("branch")) == ["project_branch_cleanup.md", "feedback_no_force_push.md"]


def test_a_whole_word_beats_the_start_of_another():
    entries = [Entry("tests.md", ""), Entry("the_test.md", ""), Entry("latest.md", "")]
    assert paths(JumpIndex(entries).find("test")) == ["the_test.md", "tests.md", "latest.md"]


def test_nothing_typed_keeps_the_list_and_nonsense_empties_it():
    assert INDEX.find(" ") == ENTRIES
    assert INDEX.find("qqqq") == INDEX.find("[(") == JumpIndex([]).find("anything") == []


@pytest.mark.parametrize(
    ("typed", "text", "lit"),
    [
        ("db real", "unreal real-db", "unreal REAL-DB"),
        ("nfp", "no force push", "No Force Push"),
        ("cfg", "staging config", "staging ConFiG"),
        ("databsae", "a database", "a DATABASE"),
        ("cafe", "ﬁne café", "ﬁne CAFÉ"),
        ("zzz", "nothing", "nothing"),
    ],
)
def test_the_matched_letters_are_lit(typed, text, lit):
    found = matched_letters(typed, text)
    assert "".join(c.upper() if at in found else c for at, c in enumerate(text)) == lit


anything = st.text(st.characters(exclude_categories=[])) | st.text("a -_[]^\\.部")


@given(anything, anything)
def test_any_text_can_be_typed_or_listed(typed, name):
    entry = Entry("entry.md", name, name)
    assert JumpIndex([entry]).find(typed) in ([], [entry])
    assert matched_letters(typed, name) <= set(range(len(name)))
