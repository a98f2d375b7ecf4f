import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend import Store
from memtend.folder.index import measure
from memtend.folder.index_outline import Outline
from memtend.folder.links import Resolver
from memtend.sweep.fit import plan_fit
from memtend.sweep.index_parts import Parts
from tests.support import contents, entry_text
from tests.sweep.neglect import age, apply, change, line, listed, read


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "memory").mkdir()
    return tmp_path / "memory"


def fitted(store: Store):
    """Fit the index, which must go as previewed and lose no line."""
    before = contents(store.root)
    plan = plan_fit(store)
    assert contents(store.root) == before
    apply(store, plan.plan)
    assert measure(read(store, "MEMORY.md")) == plan.after
    after = {each for data in contents(store.root).values() for each in data.splitlines()}
    assert {each for data in before.values() for each in data.splitlines()} <= after | {b""}
    return plan


def placement(store, path):
    return store.entry(path).placement


def test_an_index_with_room_is_left_alone(store):
    change(store, listed(159))
    plan = plan_fit(store)
    assert (plan.moves, plan.reached) == ([], True)


def test_a_folder_with_no_index_has_nothing_to_fit(store):
    assert plan_fit(store).moves == []


@pytest.mark.parametrize("type", ["project", "feedback"])
def test_a_correction_past_the_cut_gets_loaded(store, type):
    correction = entry_text("script", "Deploy with the script, not make", type)
    change(store, listed(210, type) | {"n208.md": correction})
    assert store.recall("deploy with the script or make")[0].path == "n208.md"
    plan = fitted(store)
    assert plan.reached
    assert plan.after.lines == 159
    assert placement(store, "n208.md") == "loaded"
    assert [entry.indexed for entry in store.entries()] == [True] * 210
    assert placement(store, "MEMORY-more.md") == "loaded"


def test_the_least_useful_go_first_and_age_moves_no_rule(store):
    pinned = entry_text("pinned", "Old").replace("  type", "  tier: 0\n  type")
    rule, user = entry_text("rule", "Old", "feedback"), entry_text("user", "Old", "user")
    change(store, listed(205) | {"n1.md": rule, "n2.md": user, "n204.md": pinned})
    for number in (1, 2, 3, 150, 204):
        age(store, f"n{number}.md", 400)
    store.history.usage.note_read("session", "n3.md")
    assert fitted(store).moves[0].path == "n150.md"
    assert {placement(store, f"n{number}.md") for number in (1, 2, 3, 204)} == {"loaded"}


def test_what_is_over_is_archived_before_anything_moves(store):
    files = listed(161)
    files["n5.md"] = entry_text("five", "Importer rewrite: COMPLETE")
    files["MEMORY.md"] = files["MEMORY.md"].replace(line(6), line(6, "SUPERSEDED by note 7"))
    change(store, files)
    assert [move[:2] for move in fitted(store).moves] == [
        ("archive", "n5.md"),
        ("archive", "n6.md"),
    ]
    assert len(store.entries(archived=True)) == 2


def test_fitting_archives_nothing_that_is_only_old_open_or_about_something_superseded(store):
    files = listed(161)
    files["n5.md"] = entry_text("five", "Importer: COMPLETE", body="- [ ] backfill\n")
    hook = "sign with Ed25519, not ADR-2 (superseded)"
    files["MEMORY.md"] = files["MEMORY.md"].replace(line(6), line(6, hook))
    change(store, files)
    age(store, "n7.md", 2000)
    assert {move.verb for move in fitted(store).moves} == {"move"}


@pytest.mark.parametrize(
    ("heading", "item"),
    [("Work log", "looked at thing {}"), ("Services", "api{0} on port 80{0}"), ("Stack", "lib{}")],
)
def test_logs_and_what_the_code_shows_leave_first(store, heading, item):
    passing = f"## {heading}\n" + "".join(f"- {item.format(n)}\n" for n in range(20))
    lasting = "## Status codes (2025-04-01)\n- Refunds go to the first card\n"
    lasting += "## Conventions\n- Times are UTC\n"
    files = listed(145)
    change(
        store, files | {"MEMORY.md": f"# Notes\n{passing}## Notes\n{files['MEMORY.md']}{lasting}"}
    )
    assert fitted(store).reached
    assert read(store, "MEMORY.md").endswith(files["MEMORY.md"] + lasting)


@pytest.mark.parametrize(
    "heading", ["## Naming conventions", "## Lessons\n### Schema status (2025-04-01)"]
)
def test_conventions_leave_last_even_at_the_end(store, heading):
    topics = "".join(f"## Topic {n}\n- Always warm cache {n}\n" for n in range(85))
    change(store, {"MEMORY.md": f"# Notes\n{topics}{heading}\n- Tables are plural\n"})
    assert fitted(store).reached
    assert "Tables are plural" in read(store, "MEMORY.md")


def test_rules_that_all_load_stay_and_the_plan_says_so(store):
    change(store, listed(180, "feedback"))
    plan = plan_fit(store)
    assert (plan.moves, plan.reached) == ([], False)
    assert "by hand" in plan.obstacle


def test_overlong_lines_leave_a_short_one_behind(store):
    change(store, listed(40, "feedback", "many words " * 90))
    assert fitted(store).reached
    assert {entry.placement for entry in store.entries()} == {"loaded"}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_prose_moves_by_whole_sections_with_its_code(store, newline):
    section = "## Topic {0}\n\nAbout {0}:\n\n```\n# run {0}\n```\n\n- detail {0}\n\n"
    text = "\ufeff# Notes\n\n" + "".join(map(section.format, range(30)))
    change(store, {"MEMORY.md": text.replace("\n", newline)})
    assert fitted(store).reached
    index, more = read(store, "MEMORY.md"), read(store, "MEMORY-more.md")
    assert section.format(29).replace("\n", newline).strip() in more
    assert "## Topic 29" not in index
    assert newline * 3 not in index + more
    assert "\n" not in (index + more).replace(newline, "")


def test_rows_move_with_the_head_of_their_table(store):
    head = "| Note | About |\n| --- | --- |\n"
    rows = "".join(f"| [N](n{n}.md) | thing {n} |\n" for n in range(1, 171))
    change(store, listed(170) | {"MEMORY.md": f"# Memory\n\n{head}{rows}"})
    assert fitted(store).reached
    assert head + "| [N](n1.md)" in read(store, "MEMORY-more.md")
    assert head + "| [N]" in read(store, "MEMORY.md")


def test_fitting_again_adds_to_the_same_second_index(store):
    change(store, listed(170))
    fitted(store)
    grown = read(store, "MEMORY.md") + "".join(map(line, range(171, 191)))
    change(store, listed(190) | {"MEMORY.md": grown})
    assert fitted(store).reached
    assert read(store, "MEMORY.md").count("(MEMORY-more.md)") == 1
    assert all(entry.indexed for entry in store.entries())


def test_what_was_written_after_the_preview_survives(store):
    done = entry_text("five", "Importer rewrite: COMPLETE")
    change(store, listed(170) | {"n5.md": done})
    plan = plan_fit(store)
    index = read(store, "MEMORY.md") + line(171)
    change(store, {"n5.md": done + "Reopened.\n", "n171.md": "New.\n", "MEMORY.md": index})
    apply(store, plan.plan)
    assert placement(store, "n5.md") == placement(store, "n171.md") == "loaded"


FORMS = ["", "## H{}", "### S{}", "- [T](a.md) — {}", "  - sub {}", "Prose {}.", "```\nc{}\n```"]
FORMS += ["| a{} | b |\n|--|--|", "| [T](a.md) | {} |", "<!-- {} -->", "1. step {}"]


@given(st.lists(st.sampled_from(FORMS), max_size=25), st.randoms())
def test_every_line_ends_up_in_one_text_or_the_other(forms, random):
    text = "\n".join(form.format(number) for number, form in enumerate(forms))
    parts = Parts(Outline(text, "MEMORY.md", Resolver([("a.md", "a")])))
    leaving = {part.key: "" for part in parts.all if random.random() < 0.6}
    both = parts.remainder(leaving) + "\n" + parts.extract(leaving)
    assert set(text.split("\n")) <= set(both.split("\n"))
