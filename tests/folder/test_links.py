import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.folder.link_syntax import find_links
from memtend.folder.links import Resolver, rebase, retarget

RESOLVER = Resolver(
    {
        "feedback_real_db.md": "real-db-rule",
        "plain.md": "PR #12 notes",
        "notes.md": "Notes",
        "my notes.md": "Mine",
        "部署流程.md": "deploy",
        "c#-tips.md": "tips",
        "people/ana.md": "Ana",
        "people/todo.md": "People to call",
        "ideas/todo.md": "Ideas to try",
    }.items()
)


def leads_to(text, source="MEMORY.md"):
    return [path for link in find_links(text) if (path := RESOLVER.resolve(link, source))]


@pytest.mark.parametrize(
    "text",
    [
        "[[real-db-rule]]",
        "[[feedback_real_db]]",
        "[[Feedback-Real-DB]]",
        "[[Real DB rule]]",
        "[[real_db]]",
        "[[feedback_real_db.md]]",
        "[[ real-db-rule | the rule ]]",
        "[[real-db-rule#why]]",
        r"| [[real-db-rule\|rule]] |",
        "[x](feedback_real_db.md)",
        "[x](./feedback_real_db.md#why)",
        '[x](feedback_real_db.md "A title (old)")',
        "[x](<feedback_real_db.md> 'A title')",
        "[x](Feedback_Real_DB.MD)",
        "[x](feedback_real_db)",
        r"[`a[0]` \] x](feedback_real_db.md)",
        "[id]: feedback_real_db.md",
        "See feedback_real_db.md.",
        "(`feedback_real_db.md:12`)",
        "a stray ` before [x](feedback_real_db.md)",
        "```\ncode\n```\n[x](feedback_real_db.md)",
        "<!-- never closed\n[x](feedback_real_db.md)",
    ],
)
def test_every_way_to_write_a_link(text):
    assert leads_to(text) == ["feedback_real_db.md"]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("[x](my%20notes.md)", "my notes.md"),
        ("[x](<my notes.md>)", "my notes.md"),
        ("[x](my notes.md)", "my notes.md"),
        ("read my notes.md first", "my notes.md"),
        ("read `my notes.md` first", "my notes.md"),
        ("the dummy notes.md", "notes.md"),
        ("详见部署流程.md里的说明", "部署流程.md"),
        ("详见plain.md。", "plain.md"),
        ("[x](c#-tips.md)", "c#-tips.md"),
        ("[[PR #12 notes]]", "plain.md"),
        ("see ana.md", "people/ana.md"),
        (r"[x](people\ana.md)", "people/ana.md"),
        ("[[ideas/todo]]", "ideas/todo.md"),
    ],
)
def test_awkward_names(text, path):
    assert leads_to(text) == [path]


@pytest.mark.parametrize(
    "text",
    [
        "`[[plain]]` and ``[x](plain.md) ` ``",
        "~~~\n[x](plain.md)\n```\nplain.md\n~~~",
        "````\n```\n[[plain]]\n```\n````",
        "<!--\n\n[x](plain.md)\n-->",
        "text <!-- plain.md -->",
        "[x](https://example.com/plain.md) https://example.com/?f=plain.md",
        "[x](../plain.md) [x](/plain.md) [x](../memory/plain.md) [[../plain]]",
        "docs/plain.md plain.mdx plain.md.bak explain.md PLAIN.md",
        "[x](ana.md) [[docs/ana]] [[]] [x](#plain)",
        "[[todo]] todo.md",
    ],
)
def test_what_leads_nowhere(text):
    assert leads_to(text) == []


def test_links_start_from_the_source_and_prefer_its_folder():
    assert leads_to("[[todo]] todo.md [x](todo.md)", "ideas/a.md") == ["ideas/todo.md"] * 3
    assert leads_to("[x](../plain.md) [x](notes.md)", "people/a.md") == ["plain.md"]
    assert leads_to("[x](ana.md)", ".archive/people/a.markdown") == ["people/ana.md"]


def test_a_name_outranks_a_file_stem():
    resolver = Resolver([("a.md", "b"), ("b.md", "c")])
    assert resolver.resolve(find_links("[[b]]")[0], "x.md") == "a.md"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('[x](./plain.md#a "t") [y](notes.md)', '[x](./new.md#a "t") [y](notes.md)'),
        ("[`plain.md`](<plain.md>)", "[`new.md`](<new.md>)"),
        ("[[plain#a|b]] [[plain.md]]", "[[new#a|b]] [[new.md]]"),
        ("[[PR #12 notes]] `[[plain]]`", "[[PR #12 notes]] `[[plain]]`"),
        ("见plain.md, `plain.md:3`\r\n", "见new.md, `new.md:3`\r\n"),
        ("[a][p] [p][]\n\n[p]: plain.md", "[a][p] [p][]\n\n[p]: new.md"),
        ("---\nsuperseded_by: plain.md\n---\n", "---\nsuperseded_by: new.md\n---\n"),
    ],
)
def test_retarget_changes_only_the_target(before, after):
    assert retarget(before, "a.md", RESOLVER, "plain.md", "new.md") == after


def test_retarget_follows_a_name_that_changes():
    text = "[[real-db-rule|x]]"
    assert retarget(text, "a.md", RESOLVER, "feedback_real_db.md", "b.md", "bee") == "[[bee|x]]"


def test_retarget_replaces_the_whole_of_a_name_with_spaces():
    assert retarget("see my notes.md", "a.md", RESOLVER, "my notes.md", "b.md") == "see b.md"


@given(st.text("ab (%#)<é]", min_size=1, max_size=8), st.sampled_from(["a.md", "people/a.md"]))
def test_a_retargeted_link_leads_to_the_new_path(stem, source):
    new = f"ideas/{stem}.md"
    up = "../" * source.count("/")
    text = retarget(f"[x]({up}plain.md#a) [y]({up}plain.md)", source, RESOLVER, "plain.md", new)
    assert [path for _, path in Resolver([(new, "")]).resolve_all(text, source)] == [new, new]


def test_rebase_keeps_links_leading_where_they_did():
    text = "[a](ana.md) [[todo]] [[Ana]] ![p](p.png) [w](https://example.com) [d](../../d.md)"
    assert rebase(text, "people/x.md", "ideas/x.md", RESOLVER) == (
        "[a](../people/ana.md) [[../people/todo.md]] [[Ana]] ![p](../people/p.png)"
        " [w](https://example.com) [d](../../d.md)"
    )
