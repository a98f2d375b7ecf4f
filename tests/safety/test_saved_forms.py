"""Files as editors really save them read like clean ones, or are refused with the cause."""

import pytest

from memtend import MemtendError, Store
from memtend.agent.doctor.survey import find_installs
from memtend.agent.handoff import leave_handoff, read_handoff
from memtend.agent.setup.items import items_for
from memtend.agent.setup.launcher import this_install
from memtend.agent.setup.plan import plan_install, plan_removal
from memtend.audit.record import record_files
from memtend.audit.trail import load
from memtend.folder.header import read_header
from memtend.sweep.runner import run_checks
from tests.support import SAMPLE_INDEX, contents, entry_text, write_files, write_sample

FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
}
each_form = pytest.mark.parametrize("saved", FORMS.values(), ids=FORMS)


@each_form
@pytest.mark.parametrize("index", [SAMPLE_INDEX, SAMPLE_INDEX.partition("Feedback\n")[2]], ids="ab")
def test_an_index_is_edited_line_by_line_in_its_own_form(tmp_path, saved, index):
    def after_a_week(name, index):
        folder = write_files(write_sample(tmp_path / name), {"MEMORY.md": index})
        with Store.open(folder) as store:
            store.prune("real-db")
            store.describe("checkout-v2", "shipped")
            store.add_to_index("role")
            store.archive("no-force-push")
            store.rename("latency-board", "board")
            store.restore("no-force-push")
            assert not run_checks(store).unfinished
        return contents(folder)["MEMORY.md"].decode()

    assert after_a_week("saved", saved(index)) == saved(after_a_week("clean", index))


def test_an_index_in_utf16_is_not_spliced(store, folder):
    before = contents(write_files(folder, {"MEMORY.md": SAMPLE_INDEX.encode("utf-16")}))
    with pytest.raises(MemtendError, match=r"MEMORY\.md.*Save it as UTF-8"):
        store.add(type="user", name="new", description="")
    assert contents(folder) == before


@each_form
def test_a_rename_leaves_code_alone(store, folder, saved):
    text = "```\n[a](user_role.md)\n```\n[a]({})\n"
    write_files(folder, {"notes.md": saved(text.format("user_role.md"))})
    store.rename("role", "me")
    assert contents(folder)["notes.md"].decode() == saved(text.format("me.md"))


@each_form
def test_a_new_handoff_keeps_the_earlier_ones_readable(store, folder, saved):
    old = "## 2020-01-02 10:00 · you\n- **Did:** began\n\nFree text.\n"
    write_files(folder, {"message.md": saved(old)})
    leave_handoff(store, did="went on")
    handoff = read_handoff(store)
    assert [note.fields["Did"] for note in handoff.notes] == ["went on", "began"]
    assert handoff.free_text == "Free text."


@each_form
def test_an_audit_record(store, folder, saved):
    text = "---\nagent: reviewer\n---\n## Actions\n- one\n- two\n"
    write_files(folder, {"audit/2026-01-02/a.md": saved(text)})
    [record] = map(load, record_files(store))
    assert (record.agent, record.actions) == ("reviewer", ("one", "two"))


@pytest.mark.parametrize("line", ["type", "tier"])
def test_a_tab_among_spaces_swallows_no_field(line):
    text = entry_text("a", "b", "user\n  tier: 0\n  status: done")
    header = read_header(text.replace(f"  {line}", f"\t{line}"))
    assert header.metadata == {"type": "user", "tier": "0", "status": "done"}


def test_gemini_settings_with_comments_are_set_up_examined_and_given_back(scratch_home):
    text = '// mine\n{\n  "theme": "dark", // best\n  /* "hooks": {} */\n  "url": "a://b" // c\n}\n'
    write_files(scratch_home, {".gemini/settings.json": text})
    items = items_for("gemini", this_install("gemini"))
    [edit] = plan_install(items)
    edit.path.write_text(edit.after)

    [install] = find_installs(scratch_home)

    assert (install.client.name, install.unreadable) == ("gemini", [])
    assert install.hooks
    assert [edit.after for edit in plan_removal(items)] == [text]
