import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend import Store
from memtend.agent.instructions import instructions_path
from memtend.agent.journal import observe
from memtend.agent.tiers import set_tier
from memtend.base.characters import printable, utf16_length
from memtend.base.clock import DAY, HOUR, MINUTE, WEEK
from memtend.folder.discovery import claude_config_dir, locate
from memtend.machine.clients import CLIENTS
from tests.agent.support import add_session, age, brief_of, hand_off, set_budget
from tests.support import (
    REAL_FOLDERS,
    contents,
    copy_real_folder,
    entry_text,
    needs_real_data,
    write_files,
    write_sample,
)


def with_keys(text, keys):
    return text.replace("metadata:\n", f"metadata:\n  {keys}\n")


def section(brief, title):
    return next((each.text for each in brief.sections if each.title.startswith(title)), "")


@pytest.fixture
def own_store():
    """The folder that Claude Code itself would load here."""
    with Store.open(write_sample(locate(Path.cwd()).default), project=Path.cwd()) as store:
        yield store


def test_each_tier_is_given_its_own_way_with_path_and_age(store, folder):
    age(folder / "user_role.md", 3 * DAY)
    before = contents(folder)
    brief = brief_of(store)
    assert (
        "user_role.md (3 days ago): Backend engineer, new to React\nExplain frontend" in brief.text
    )
    assert "- project_checkout.md (just now): The new payment flow" in brief.text
    assert "Checkout v2 is behind a flag" not in brief.text
    assert brief.text.count(str(store.root)) == 1
    assert (brief.paths, brief.omitted) == (["user_role.md"], [])
    assert brief.text == "\n\n".join(each.text for each in brief.sections)
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("keys", "days", "is_active"),
    [
        ("status: open", 13, True),
        ("status: open", 15, False),
        ("status: HIGH PRIORITY", 300, True),
        ("status: COMPLETE", 0, False),
        ("status: ON HOLD", 0, False),
        ("tier: 2", 0, False),
        ("tier: 1\n  status: COMPLETE", 300, True),
    ],
)
def test_which_projects_are_active(store, folder, keys, days, is_active):
    write_files(folder, {"p.md": with_keys(entry_text("p", "About p"), keys)})
    age(folder / "p.md", days * DAY)
    assert ("About p" in brief_of(store).text) == is_active


def test_use_keeps_an_old_project_active(store, folder):
    age(folder / "project_checkout.md", 90 * DAY)
    assert not section(brief_of(store), "Active")
    store.history.usage.note_read("s", "project_checkout.md")
    assert "project_checkout.md (3 months ago)" in section(brief_of(store), "Active")


def test_a_tier_wins_over_the_type_and_keeps_the_age(store, folder):
    age(folder / "feedback_real_db.md", 40 * DAY)
    before, modified = contents(folder), (folder / "feedback_real_db.md").stat().st_mtime_ns
    set_tier(store, "real-db", 0)
    set_tier(store, ["role"], 2)
    assert brief_of(store).paths == ["feedback_real_db.md"]
    assert (folder / "feedback_real_db.md").stat().st_mtime_ns == modified
    set_tier(store, ["real-db", "role"], None)
    assert contents(folder) == before


def test_archived_and_superseded_entries_never_appear(store, folder):
    set_tier(store, ["real-db", "no-force-push"], 0)
    store.archive("real-db")
    file = folder / "feedback_no_force_push.md"
    file.write_text(with_keys(file.read_text(), "superseded_by: role"))
    text = brief_of(store).text
    assert "real_db" not in text
    assert "force" not in text
    assert "Latency board" in text


def test_nothing_huge_pushes_the_rest_out(store, folder):
    write_files(folder, {"big.md": entry_text("big", "A long rule", "user", "word " * 9000)})
    hand_off(store, "s", did="much " * 3000, next="ship the importer")
    observe(store, "I forget to run the linter")
    brief = brief_of(store)
    for expected in (
        "big.md (just now): A long rule [read the file",
        "Explain frontend ideas fully.",
        "ship the importer",
        "[the rest is in message.md]",
        "The new payment flow",
        "I forget to run the linter",
        "Latency board",
        "unless the session was trivial.",
    ):
        assert expected in brief.text
    assert brief.omitted == ["big.md", "message.md"]


def test_what_has_no_room_is_named_and_then_counted(store, folder):
    write_files(folder, {f"p{n}.md": entry_text(f"p{n}", "x" * 90) for n in range(400)})
    brief = brief_of(store)
    named = [path for path in brief.omitted if f" {path}" in brief.sections[-1].text]
    assert len(named) > 20
    assert brief.text.endswith(f" and {len(brief.omitted) - len(named)} more")
    assert len(brief.omitted) + section(brief, "Active").count("\n- ") == 401


texts = st.builds(
    lambda piece, times: piece * times,
    st.sampled_from(["word ", "😀", "記憶\r\n", "\x1b[2J", "## a\n", "- [a](e0.md)\n"]),
    st.sampled_from([0, 1, 20, 200, 3000]),
)


@given(
    entries=st.lists(st.tuples(st.sampled_from([0, 1]), texts), max_size=25),
    documents=st.dictionaries(
        st.sampled_from(["MEMORY.md", "message.md", "self_observation.md"]), texts
    ),
    budgets=st.lists(st.integers(-1, 1500) | st.integers(1500, 30_000), min_size=4, max_size=4),
    client=st.sampled_from(list(CLIENTS)),
    quick=st.booleans(),
)
def test_the_budget_and_the_cap_always_hold(entries, documents, budgets, client, quick):
    files = {
        f"e{n}😀.md": with_keys(entry_text(f"e{n}", "About 😀", "project", body), f"tier: {tier}")
        for n, (tier, body) in enumerate(entries)
    }
    with (
        tempfile.TemporaryDirectory() as scratch,
        Store.open(write_files(Path(scratch), files | documents)) as store,
    ):
        for budget in budgets:
            set_budget("quick" if quick else "brief", budget)
            brief = brief_of(store, client=client, quick=quick)
            assert utf16_length(brief.text) <= max(0, min(budget, CLIENTS[client].cap))
            assert brief.text == printable(brief.text)
            due = [entry.path for entry in store.entries() if entry.tier == 0 or not quick]
            unnamed = {path for path in due if path not in brief.text}
            if budget >= 400 and unnamed:
                assert unnamed <= set(brief.omitted)
                assert " more" in brief.sections[-1].text


def test_the_quick_brief_holds_only_what_is_pinned(store):
    hand_off(store, "s", next="ship it")
    assert "Always keep in mind" not in brief_of(store, quick=True).text
    set_tier(store, "real-db", 0)
    brief = brief_of(store, quick=True)
    assert brief.paths == ["feedback_real_db.md"]
    assert [each.title for each in brief.sections[1:]] == ["Always keep in mind", "Audit trail"]


def test_a_budget_of_0_switches_only_that_brief_off(store):
    set_tier(store, "real-db", 0)
    set_budget("brief", 0)
    assert brief_of(store).text == ""
    assert brief_of(store, quick=True).text


def test_claude_code_is_not_told_what_it_loads_and_teaches(own_store):
    text = brief_of(own_store).text
    assert "Latency board" not in text
    assert "**Why:**" not in text
    assert "`handoff`" in text
    for client in ("codex", "gemini"):
        assert "Latency board" in brief_of(own_store, client=client).text
        assert "**Why:**" in brief_of(own_store, client=client).text


def test_claude_code_gets_just_the_lines_that_it_cuts(own_store):
    lines = "".join(f"- note {n}\n" for n in range(1, 204))
    write_files(own_store.root, {"MEMORY.md": f"<!-- free -->\n{lines}<!-- unseen -->\n"})
    cut = section(brief_of(own_store), "Index")
    assert cut.splitlines()[1:] == ["- note 201", "- note 202", "- note 203"]


@pytest.mark.parametrize(
    ("variable", "settings", "is_off"),
    [
        ("1", {}, True),
        ("", {"autoMemoryEnabled": False}, True),
        ("", {"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}}, True),
        ("0", {"autoMemoryEnabled": True, "env": []}, False),
    ],
)
def test_with_its_memory_off_claude_code_gets_the_index(
    own_store, monkeypatch, variable, settings, is_off
):
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", variable)
    write_files(claude_config_dir(), {"settings.json": json.dumps(settings)})
    assert ("Latency board" in brief_of(own_store).text) == is_off


def test_the_plain_layout_gets_its_index_projects_and_advice(own_store):
    (own_store.root / "MEMORY.md").rename(own_store.root / "index.md")
    write_files(own_store.root, {"projects/site.md": "# Site\n\nThe new site is half done.\n"})
    text = brief_of(own_store).text
    assert "Latency board" in text
    assert "projects/site.md (just now): The new site is half done." in text
    assert "overview of priorities in index.md" in text


def test_a_long_index_says_where_it_goes_on(store, folder):
    write_files(folder, {"MEMORY.md": "".join(f"- note {n} {'x' * 80}\n" for n in range(1, 151))})
    *shown, last = section(brief_of(store), "Index").splitlines()[1:]
    assert last == f"… [{150 - len(shown)} more lines in MEMORY.md, from line {len(shown) + 1}]"


def test_without_an_index_the_entries_are_listed(store, folder):
    (folder / "MEMORY.md").unlink()
    assert "reference_latency.md (just now): Dashboard" in brief_of(store).text


def test_the_user_replaces_or_removes_the_instructions(store):
    instructions_path().write_bytes("\ufeffSave nothing.\r\n".encode())
    assert brief_of(store).text.endswith("## Keeping this memory\nSave nothing.")
    instructions_path().write_text("")
    assert "Keeping" not in brief_of(store).text


@pytest.mark.parametrize(
    ("gap", "expected"),
    [
        (5 * MINUTE, "5 minutes ago. Carry on."),
        (5 * HOUR, "5 hours ago. Pick up"),
        (3 * DAY, "3 days ago. Open with a short recap"),
        (3 * WEEK, "21 days ago. Much may have moved: check"),
    ],
)
def test_the_advice_follows_the_gap(store, folder, gap, expected):
    for file in folder.iterdir():
        age(file, gap)
    assert f"Memory last changed {expected}" in brief_of(store).text
    add_session(store, "earlier", ago=gap)
    add_session(store, "current")
    assert f"The last session was {expected}" in brief_of(store, session="current").text


def test_a_session_that_goes_on_is_told_of_its_own_gap(store):
    add_session(store, "earlier", ago=5 * WEEK)
    add_session(store, "current", ago=2 * MINUTE)
    assert "2 minutes ago. Carry on." in brief_of(store, session="current", source="resume").text
    assert "compacted. Carry on." in brief_of(store, session="current", source="compact").text


@needs_real_data
@pytest.mark.parametrize("name", REAL_FOLDERS)
def test_real_folders_fit_and_keep_the_instructions(name, tmp_path):
    with Store.open(copy_real_folder(name, tmp_path / name)) as store:
        brief = brief_of(store)
    assert utf16_length(brief.text) <= 6000
    assert "unless the session was trivial." in brief.text


def test_rules_that_came_together_keep_their_order_and_give_their_age_once(own_store):
    paths = [f"rule_{letter}.md" for letter in "abcd"]
    for place, path in enumerate(paths):
        write_files(own_store.root, {path: entry_text(path, f"Mind {place}", "feedback")})
        age(own_store.root / path, 2 * DAY + HOUR - place / 100)
    title, *lines = section(brief_of(own_store), "Rules that the index lacks").splitlines()
    assert title.endswith("(all from 2 days ago)")
    assert lines == [f"- {path}: Mind {place}" for place, path in enumerate(paths)]
