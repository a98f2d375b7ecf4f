import pytest

from memtend import Store
from memtend.sweep.checks import broken_links, index_size, repeated_lines, unlisted
from memtend.sweep.runner import run_checks
from tests.support import SAMPLE_INDEX, entry_text, write_files
from tests.sweep.neglect import apply, change, findings, line, listed, read, verdicts

LATENCY = "- [Latency board](reference_latency.md) — where to look when the API is slow\n"
WHOLE_INDEX = SAMPLE_INDEX + "- [Role](user_role.md) — backend engineer\n"


@pytest.fixture
def folder(folder):
    return write_files(folder, {"MEMORY.md": WHOLE_INDEX})


def in_index(store):
    [finding] = [f for f in findings(broken_links, store) if f.path == "MEMORY.md"]
    return finding


@pytest.mark.parametrize("check", [broken_links, index_size, repeated_lines, unlisted])
def test_a_tidy_folder_has_no_findings(store, check):
    assert findings(check, store) == []


@pytest.mark.parametrize(
    ("count", "rules"),
    [(159, []), (160, ["index-nearly-full"]), (200, ["index-nearly-full"]), (201, ["index-cut"])],
)
def test_the_warning_comes_before_the_cut(store, count, rules):
    change(store, listed(count))
    assert [finding.rule for finding in findings(index_size, store)] == rules


def test_the_entries_past_the_cut_are_named(store):
    change(store, listed(210))
    [finding] = findings(index_size, store)
    assert finding.evidence == tuple(f"n{number}.md" for number in range(201, 211))
    assert "n201.md" in finding.message
    apply(store, finding.fix.plan)
    assert findings(index_size, store) == []


def test_a_roles_index_has_the_same_limits_and_a_second_level_has_none(store):
    prose = "".join(f"- fact {number} {'word ' * 60}\n" for number in range(100))
    change(store, {"role/MEMORY.md": prose, "MEMORY-archive.md": prose})
    [finding] = findings(index_size, store)
    assert finding.path == "role/MEMORY.md"
    assert "characters" in finding.message
    apply(store, finding.fix.plan)
    assert "fact 99" in read(store, "role/MEMORY-more.md")


def test_a_file_that_someone_else_deleted_is_restored(store):
    text = read(store, "feedback_real_db.md")
    change(store, {"feedback_real_db.md": None})
    found = findings(broken_links, store)
    assert sorted((f.path, f.severity) for f in found) == [
        ("MEMORY.md", "warning"),
        ("project_checkout.md", "warning"),
    ]
    apply(store, lambda draft: [finding.fix.plan(draft) for finding in found])
    assert (read(store, "feedback_real_db.md"), read(store, "MEMORY.md")) == (text, WHOLE_INDEX)


@pytest.mark.parametrize(
    ("verb", "fate"), [("prune", "was deleted."), ("archive", "was archived.")]
)
def test_a_line_for_what_you_removed_is_dropped(store, verb, fate):
    getattr(store, verb)("reference_latency.md")
    assert verdicts(broken_links, store) == [("broken-link", "hint", "project_checkout.md")]
    change(store, {"MEMORY.md": WHOLE_INDEX})
    assert in_index(store).message.endswith(fate)
    apply(store, in_index(store).fix.plan)
    assert read(store, "MEMORY.md") == WHOLE_INDEX.replace(LATENCY, "")


@pytest.mark.parametrize("addition", ["", "More.\n"])
def test_links_follow_a_file_that_was_renamed_twice(store, addition):
    text = read(store, "reference_latency.md")
    change(store, {"reference_latency.md": None, "interim.md": text})
    change(store, {"interim.md": None, "board.md": text + addition})
    for finding in findings(broken_links, store):
        apply(store, finding.fix.plan)
    assert read(store, "MEMORY.md") == WHOLE_INDEX.replace("reference_latency", "board")
    assert "(board.md)" in read(store, "project_checkout.md")


@pytest.mark.parametrize("text", [line(7), "- `feedback_tabs.md`: use tabs\n"])
def test_a_line_for_a_file_never_written_is_dropped(store, text):
    change(store, {"MEMORY.md": WHOLE_INDEX + text})
    assert "not in the folder or its history" in in_index(store).message
    apply(store, in_index(store).fix.plan)
    assert read(store, "MEMORY.md") == WHOLE_INDEX


@pytest.mark.parametrize(
    "text",
    [
        "See [[not-yet-written]].",
        "- [Docs](../docs/design.md) — leaves the folder",
        "<!-- - [Title](example.md) — hook -->",
        "```\n- [Title](example.md)\n```",
        "- [Title](file.md) — the form of a line",
        "Read CLAUDE.md, `docs/plan.md` and [the readme](README.md).",
        "- `plan.md` — kept in the project",
        "- [Guide](guide/start.md) — in the project",
        "- [Index](MEMORY.md) — itself",
        "Name them `feedback_<topic>.md`.",
        "- [Site](https://example.com/a.md)",
    ],
)
def test_look_alikes_are_no_broken_links(store, text):
    write_files(store.project, {"guide/start.md": ""})
    change(store, {"MEMORY.md": f"{WHOLE_INDEX}\n{text}\n", "note.md": text})
    assert findings(broken_links, store) == []


def test_lines_for_many_missing_files_are_one_finding(store):
    logs = "".join(f"- [Day {n}](2025-01-{n}.md) — {'busy ' * 20}\n" for n in range(10, 30))
    change(store, {"MEMORY.md": WHOLE_INDEX + logs})
    assert "20 files" in in_index(store).message
    apply(store, in_index(store).fix.plan)
    assert read(store, "MEMORY.md") == WHOLE_INDEX


def test_files_to_restore_are_not_grouped_with_lines_to_drop(store):
    change(store, listed(3) | {"MEMORY.md": "".join(map(line, range(1, 6)))})
    change(store, {"n1.md": None, "n2.md": None})
    fixes = {f.fix.label: f.fix for f in findings(broken_links, store)}
    assert set(fixes) == {"Restore them all", "Drop the lines"}
    apply(store, lambda draft: [fix.plan(draft) for fix in fixes.values()])
    assert read(store, "MEMORY.md") == listed(3)["MEMORY.md"]
    assert findings(broken_links, store) == []


def test_a_line_that_is_the_last_trace_of_a_fact_keeps_its_words(store):
    fact = " — the broker drops any message over one megabyte and still reports success\n"
    change(store, {"MEMORY.md": f"{WHOLE_INDEX}- [Size limit](broker.md){fact}"})
    apply(store, in_index(store).fix.plan)
    assert read(store, "MEMORY.md") == f"{WHOLE_INDEX}- Size limit{fact}"
    assert findings(broken_links, store) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("- `backup` how to restore", True),
        ("- backup: how to restore", True),
        ("1. **backup** — how to restore", True),
        ("backup: how to restore", True),
        ("| Note | About |\n| --- | --- |\n| backup | how to restore |", True),
        ("| Note | About |\n| --- | --- |\n| `backup` | how to restore |", True),
        ("- backup runs at night", False),
        ("- backup-old: how it was", False),
        ("- Run `backup` first", False),
        ("```\nbackup: true\n```", False),
    ],
)
def test_a_stem_that_opens_a_line_or_row_lists_its_entry(store, text, counts, newline):
    index = f"{WHOLE_INDEX}\n{text}\n".replace("\n", newline)
    change(store, {"MEMORY.md": index, "backup.md": "Text.\n"})
    assert [f.path for f in findings(unlisted, store)] == ([] if counts else ["backup.md"])
    assert store.entry("backup.md").indexed == counts


def test_a_stem_counts_once_its_file_exists_and_follows_it(store):
    change(store, {"MEMORY.md": f"{WHOLE_INDEX}- backup: how to restore\n"})
    change(store, {"backup.md": "Text.\n"})
    assert store.entry("backup.md").placement == "loaded"
    store.rename("backup.md", "dumps")
    assert read(store, "MEMORY.md") == f"{WHOLE_INDEX}- dumps: how to restore\n"
    store.archive("dumps.md")
    assert read(store, "MEMORY.md") == WHOLE_INDEX


def test_plain_notes_that_never_had_an_index_need_none(tmp_path):
    notes = write_files(tmp_path / "notes", {"style.md": "# Style\nTabs.\n", "run.md": "Make.\n"})
    with Store.open(notes) as store:
        assert run_checks(store).findings == []


def test_side_files_get_lines(store):
    bare = {"a.md": "# Alpha\nText.\n", "b.md": "Just words.\n"}
    change(store, bare | {f"{n}.md": entry_text(n, "long " * 99) for n in "cd"})
    found = findings(unlisted, store)
    assert [(f.rule, f.path) for f in found] == [("not-indexed", f"{n}.md") for n in "abcd"]
    for finding in found:
        apply(store, finding.fix.plan)
    assert findings(unlisted, store) == []
    assert max(map(len, read(store, "MEMORY.md").splitlines())) < 150


def test_a_lost_line_counts_for_more_and_returns_to_its_place(store):
    change(store, {"MEMORY.md": WHOLE_INDEX.replace(LATENCY, ""), "side.md": "Text.\n"})
    change(store, {"MEMORY.md": read(store, "MEMORY.md") + "\nLater.\n"})
    lost, never = findings(unlisted, store)
    assert (lost.rule, never.rule) == ("lost-line", "not-indexed")
    assert lost.weight > never.weight
    apply(store, lost.fix.plan)
    assert read(store, "MEMORY.md") == WHOLE_INDEX + "\nLater.\n"


def test_a_line_that_you_took_out_is_not_missed(store):
    store.save("MEMORY.md", WHOLE_INDEX.replace(LATENCY, ""))
    assert findings(unlisted, store) == []


@pytest.mark.parametrize("index", [None, WHOLE_INDEX])
def test_hundreds_of_unlisted_entries_are_one_hint_whose_fix_keeps_to_the_budget(store, index):
    change(store, listed(200) | {"MEMORY.md": index})
    [finding] = findings(unlisted, store)
    assert finding.severity == "hint"
    apply(store, finding.fix.plan)
    assert findings(unlisted, store) == findings(index_size, store) == []
    assert store.entry("MEMORY-more.md").placement == "loaded"


def test_a_roles_own_index_and_no_break_spaces_count(store):
    change(store, {"role/MEMORY.md": "- `a.md`\xa0—\xa0the hook\n", "role/a.md": "Text.\n"})
    assert findings(unlisted, store) == []
    assert store.catalog.index_line("role/a.md").hook == "the hook"


def test_repeated_lines_are_dropped(store):
    change(store, {"MEMORY.md": WHOLE_INDEX + LATENCY + LATENCY})
    [finding] = findings(repeated_lines, store)
    apply(store, finding.fix.plan)
    assert read(store, "MEMORY.md") == WHOLE_INDEX


def test_two_wordings_are_a_hint_and_like_details_nothing(store):
    detail = "- run the whole suite before you hand the branch over\n"
    more = f"- [Board](reference_latency.md) — again\n## A\n{detail}## B\n{detail}"
    change(store, {"MEMORY.md": WHOLE_INDEX + more})
    assert verdicts(repeated_lines, store) == [("repeated-line", "hint", "MEMORY.md")]
