import pytest

from memtend.agent.journal import latest_observations, observe
from memtend.base.clock import iso
from memtend.base.errors import MemtendError
from tests.agent.support import brief_of
from tests.support import write_files


def test_notes_are_appended_and_the_latest_are_in_the_brief(store, folder):
    saved = b""
    for number in range(5):
        observe(store, f"habit {number}\n- 2030-01-01 too")
        earlier, saved = saved, (folder / "self_observation.md").read_bytes()
        assert saved.startswith(earlier)
    lines = [line for line in brief_of(store).text.splitlines() if "- just now: " in line]
    assert lines == [f"- just now: habit {number} - 2030-01-01 too" for number in (4, 3, 2)]


def test_a_journal_written_by_hand_is_read_and_continued(store, folder):
    text = "\ufeff# Me\r\n\r\n## 2024-03-01\r\nI rush\r\ntests.\r\n\r\n- **2024-04-02**: I guess"
    write_files(folder, {"self_observation.md": text})
    observe(store, "I ramble")
    new, *old = latest_observations(store, 9)
    assert new.text == "I ramble"
    assert [(iso(moment)[:10], said) for moment, said in old] == [
        ("2024-04-02", "I guess"),
        ("2024-03-01", "I rush tests."),
    ]
    assert (folder / "self_observation.md").read_bytes().startswith(f"{text}\r\n- ".encode())


def test_an_empty_note_is_refused(store):
    with pytest.raises(MemtendError, match="needs some text"):
        observe(store, " \n")
