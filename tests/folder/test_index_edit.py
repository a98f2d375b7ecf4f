import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.base.characters import decode
from memtend.folder import index_edit
from memtend.folder.index import mentions
from memtend.folder.index_outline import Outline
from memtend.folder.index_style import type_of_section
from memtend.folder.layout import kind_of
from memtend.folder.links import Resolver
from tests.support import REAL_FOLDERS, SHARED, needs_real_data

PATHS = [f"{letter}.md" for letter in "abcdefgh"]
RESOLVER = Resolver((path, "") for path in [*PATHS, "people/n.md", "n (1).md", "n.md"])
INDEX = ("MEMORY.md", RESOLVER)
A, B, C, N = (f"- [{letter.upper()}]({letter}.md) — about {letter}\n" for letter in "abcn")
TABLE = "| File | About |\n|---|---|\n"


def remove(text, *paths):
    return index_edit.remove_entries(text, *INDEX, paths)


def reinstate(text, earlier, *paths):
    return index_edit.reinstate_all(text, earlier, *INDEX, paths)


def add(text, path="n.md", title="N", hook="about n", type="user", **more):
    return index_edit.add_line(text, *INDEX, path=path, title=title, hook=hook, type=type, **more)


REMOVALS = [
    (A + B, B),
    (B + A + C, B + C),
    (f"{B}\n{A}\n{C}", f"{B}\n{C}"),
    (f"## H\n\n{A}{B}", f"## H\n\n{B}"),
    (f"## H\n\n{A}\n## I\n", "## H\n\n## I\n"),
    (f"Intro.\n\n{A}{B}", f"Intro.\n\n{B}"),
    (f"{A}  wrapped\n  - detail\n{B}", B),
    (f"{A}  {B}{C}", f"  {B}{C}"),
    (f"{A}Always use pnpm.\n", "Always use pnpm.\n"),
    (f"- [A](a.md) — {'long ' * 12}and\nwrapped\n{B}", B),
    ("- [A](a.md) — replaces [B](b.md)\n" + B, B),
    ("- Rules: [A](a.md), **[B](b.md)** — both\n", "- Rules: **[B](b.md)** — both\n"),
    ("- [B](b.md), [A](a.md) — both\n", "- [B](b.md) — both\n"),
    ("- [B](b.md) (old) / [A](a.md) (new) / [C](c.md)\n", "- [B](b.md) (old) / [C](c.md)\n"),
    ("- [B](b.md) — bee · [A](a.md) — ay\n", "- [B](b.md) — bee\n"),
    ("- [A](a.md): ay; [B](b.md): bee\n", "- [B](b.md): bee\n"),
    (f"{TABLE}| [A](a.md) | ay\nspills |\n| [B](b.md) | b |\n", f"{TABLE}| [B](b.md) | b |\n"),
    ("| [B](b.md), [A](a.md) | both |\n", "| [B](b.md) | both |\n"),
    ("Use pnpm, as [the rule](a.md) says.\n", "Use pnpm, as the rule says.\n"),
    ("- **Never force push** (see [why](a.md))\n", "- **Never force push** (see why)\n"),
    ("## [Rules](a.md)\n" + B, "## Rules\n" + B),
]


@pytest.mark.parametrize(("before", "after"), REMOVALS)
def test_only_the_entrys_part_is_removed(before, after):
    assert remove(before, "a.md") == after


@pytest.mark.parametrize(("before", "after"), REMOVALS)
def test_the_part_returns_to_its_place_after_another_edit(before, after):
    later = "\n## Later\n" + N
    assert reinstate(after + later, before, "a.md") == before + later


@pytest.mark.parametrize(
    "text",
    [
        "- [B](b.md) — replaces [A](a.md)\n",
        "- a.md must never be edited by hand\n",
        "| [B](b.md) | see [A](a.md) |\n",
        f"<!--\n{A}-->\n```\n{A}```\n",
    ],
)
def test_what_is_not_the_entrys_part_stays(text):
    assert remove(text, "a.md") == text


def test_bom_crlf_and_a_missing_final_newline_are_kept():
    def saved(text):
        return "\ufeff" + text.rstrip().replace("\n", "\r\n")

    assert remove(saved(A + B + C), "a.md", "c.md") == saved(B)
    assert add(saved(A + B)) == saved(A + B + N)
    assert reinstate(saved(N + B), B + A, "a.md") == saved(N + B + A)


@pytest.mark.parametrize(
    ("earlier", "now", "expected"),
    [
        (B + A + C, N + C, N + A + C),
        (B + A, "- [B](b.md) — new words\n" + N, "- [B](b.md) — new words\n" + A + N),
        (f"## H\n{A}\n## I\n{B}", f"## H\n{N}\n## I\n{B}", f"## H\n{N}{A}\n## I\n{B}"),
        (f"# T\n\n## H\n{A}\n## I\n{B}", f"# T\n\n## I\n{B}", f"# T\n\n## H\n{A}\n## I\n{B}"),
        (f"## H\n{A}\n## I\n{B}", f"## I\n{B}", f"## H\n{A}\n## I\n{B}"),
        (f"## Old\n{A}{B}", f"## New\n{B}", f"## New\n{A}{B}"),
        (f"## H\n### S\n{A}", "## H\n\n## I\n### S\n", f"## H\n\n### S\n{A}\n## I\n### S\n"),
        ("- [A](a.md), [B](b.md)\n", B, B + "- [A](a.md)\n"),
        (A + B, B + "- [Again](a.md)\n", B + "- [Again](a.md)\n"),
    ],
)
def test_a_line_finds_its_way_back(earlier, now, expected):
    assert reinstate(now, earlier, "a.md") == expected


@pytest.mark.parametrize(
    "text", ["- [A](a.md), [B](b.md), [C](c.md)\n", "Read [A](a.md) before [B](b.md), always.\n"]
)
def test_links_of_one_line_return_in_any_order(text):
    without_a = remove(text, "a.md")
    assert reinstate(remove(without_a, "b.md"), text, "a.md") == remove(text, "b.md")


def test_lines_travel_to_the_archive_and_back_under_their_heading():
    row = "| [C](c.md) | see |\n"
    index = f"# T\n\n## H\n{B}{A}\n## I\n{TABLE}{row}"
    archive = reinstate(reinstate("", index, "c.md"), index, "a.md")
    assert archive == f"## H\n{A}\n## I\n{TABLE}{row}"
    assert reinstate(remove(index, "a.md", "c.md"), archive, "a.md", "c.md") == index


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", N),
        ("# Memory\n", f"# Memory\n\n{N}"),
        ("Some prose.\n", f"Some prose.\n\n{N}"),
        (f"{A}  - detail\n\nThe end.\n", f"{A}  - detail\n{N}\nThe end.\n"),
        (f"{A}\n{B}", f"{A}\n{B}\n{N}"),
        (N, N),
        (f"## Notes\n{A}", f"## Notes\n{A}{N}"),
        (f"## About the user\n{A}\n## I\n{B}", f"## About the user\n{A}{N}\n## I\n{B}"),
        (f"## User\n\n## Projects\n{B}", f"## User\n{N}\n## Projects\n{B}"),
        (f"### Projects\n\n{B}", f"### Projects\n\n{B}\n### User\n\n{N}"),
        (f"## Misc\n{A}## Blog\n{B}", f"## Misc\n{A}{N}## Blog\n{B}"),
    ],
)
def test_a_new_line_goes_where_it_fits(before, after):
    assert add(before) == after


@pytest.mark.parametrize(
    ("index", "line"),
    [
        ("* **[A](./a.md)**: ay\n", "* **[N](./n.md)**: about n\n"),
        ("9. [A](a.md) - ay\n", "10. [N](n.md) - about n\n"),
        ("- `a.md` → ay\n", "- `n.md` → about n\n"),
        ("- [[a]] -- ay\n", "- [[n]] -- about n\n"),
        ("| 1 | [a.md](a.md) | about a | ok |\n", "|  | [n.md](n.md) | about n |  |\n"),
    ],
)
def test_a_new_line_copies_the_style(index, line):
    assert add(index) == index + line


def test_a_subfolder_or_the_caller_can_choose_the_section():
    index = f"## People\n{A}## User\n{B}"
    assert mentions(add(index, "people/n.md"), *INDEX)[1].section == "People"
    assert add(index, section="people") == f"## People\n{A}{N}## User\n{B}"
    assert add(index, section="New\none") == f"{index}\n## New one\n{N}"


awkward_text = st.lists(
    st.sampled_from([*"[]()`\\|\n\r{*# x", "<!--", "](a.md)", "[[b]]", "-->", "; "]), max_size=8
).map("".join)


@given(awkward_text, awkward_text, st.sampled_from([A, "| [A](a.md) | ay |\n"]))
def test_no_title_or_hook_can_break_the_index(title, hook, first):
    index = f"## User\n{first}## Projects\n{B}x -->\n"
    text = add(index, "n (1).md", title, hook)
    assert owners(text) == owners(index) | {"n (1).md"}
    assert remove(text, "n (1).md") == index


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"- [A](a.md): old\r\n  words\r\n  {B}", f"- [A](a.md): new | x\r\n  {B}"),
        ("- [A](a.md)\n- [B](b.md) - b\n", "- [A](a.md) - new | x\n- [B](b.md) - b\n"),
        ("| [A](a.md) | old words | ok |\n", "| [A](a.md) | new \\| x | ok |\n"),
        ("- [A](a.md), [B](b.md) — both\n", "- [B](b.md) — both\n- [A](a.md) — new | x\n"),
        ("Read [A](a.md) first.\n", "Read [A](a.md) first.\n"),
    ],
)
def test_set_hook(before, after):
    assert index_edit.set_hook(before, *INDEX, "a.md", "new\n| x") == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"## Feedback\n{A}{B}\n## User\n{C}", f"## Feedback\n{B}\n## User\n{C}{A}"),
        (f"## Feedback\n{A}{B}", f"## Feedback\n{B}\n## User\n{A}"),
        (f"## Deploys\n{A}## User\n{C}", f"## Deploys\n{A}## User\n{C}"),
    ],
)
def test_a_line_follows_its_type_out_of_another_types_section(before, after):
    assert index_edit.move_to_type_section(before, *INDEX, "a.md", "user") == after


def test_headings_that_name_a_type():
    headings = ["📌 Active Projects", "References (for the user)", "反馈", "User feedback", "Blog"]
    types = ["project", "reference", "feedback", "", ""]
    assert [type_of_section(heading) for heading in headings] == types


LINES = [
    "- [T]({}) — hook",
    "* `{}`: hook\n  wrapped",
    "  - [T]({})",
    "- [T]({}), [U]({}) — both",
    "| [T]({}) | hook |",
    "Prose about [T]({}) and {}.",
    "<!-- [T]({}) -->",
    "## One",
    "### Two",
    "# Three",
    "  - detail",
    "",
]


@st.composite
def indexes(draw):
    paths = st.sampled_from(PATHS)
    lines = draw(st.lists(st.sampled_from(LINES), max_size=14))
    text = "\n".join(line.format(draw(paths), draw(paths)) for line in lines)
    text = draw(st.sampled_from(["", "\ufeff"])) + text + draw(st.sampled_from(["", "\n"]))
    return text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


def owners(text, index=INDEX):
    return {path for block in Outline(text, *index).blocks for path in block.owners}


@given(indexes(), st.sets(st.sampled_from(PATHS)))
def test_reinstating_what_was_removed_restores_every_byte(text, paths):
    removed = remove(text, *paths)
    assert owners(removed) == owners(text) - paths
    assert reinstate(removed, text, *paths) == text


@given(indexes(), indexes(), st.sets(st.sampled_from(PATHS)))
def test_reinstating_into_any_index_loses_no_line_and_happens_once(earlier, now, paths):
    text = reinstate(now, earlier, *paths)
    assert owners(text) == owners(now) | (owners(earlier) & paths)
    assert reinstate(text, earlier, *paths) == text


@needs_real_data
@pytest.mark.parametrize("name", REAL_FOLDERS)
def test_every_entry_of_a_real_index_leaves_and_returns(name):
    root = SHARED / "data/folders" / name
    paths = [path.relative_to(root).as_posix() for path in root.rglob("*.md")]
    resolver = Resolver((path, "") for path in paths)
    for index_path in (path for path in paths if kind_of(path) == "index"):
        text = decode((root / index_path).read_bytes())
        index = (index_path, resolver)
        listed = owners(text, index)
        for path in {mention.path for mention in mentions(text, *index)}:
            removed = index_edit.remove_entries(text, *index, [path])
            assert owners(removed, index) == listed - {path}
            for later in ("", "\n## Later\n"):
                returned = index_edit.reinstate_all(removed + later, text, *index, [path])
                assert returned == text + later
