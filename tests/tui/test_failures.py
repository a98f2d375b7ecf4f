import pytest

from memtend.base.database import Database
from memtend.base.errors import MemtendError
from memtend_tui.panes.entry import EntryPane
from tests.support import entry_text, write_files
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    "keys", ["j e a u", "4 j d escape", "H j escape", "3 e", "s", ". B", ". # escape . V", "/ r e"]
)
async def test_the_panes_outlive_a_failing_store(store, folder, monkeypatch, keys):
    def fail(*_):
        raise MemtendError("The disk has gone.")

    store.catch_up()
    write_files(folder, {"tax.md": entry_text("tax", "Rounding of sales tax")})
    async with drive(store) as ui:
        with monkeypatch.context() as patch:
            patch.setattr(Database, "rows", fail)
            await ui.press("down")
            await ui.pilot.resize_terminal(110, 34)
            await ui.press(*keys.split())
            await ui.sees("The disk has gone.")
        await ui.press("escape", "escape", "1")
        await ui.jump_to("latency")
        await ui.until(lambda: "slow requests" in ui.text_of("EntryPane Reader"))


async def test_a_crash_quotes_no_memory(store, monkeypatch, capfd):
    def crash(self, *_):
        text = store.read("feedback_real_db.md").split("---")[-1]
        return len(text) / 0

    async def use():
        async with drive(store) as ui:
            monkeypatch.setattr(EntryPane, "edit", crash)
            ui.app.simulate_key("e")
            await ui.until(lambda: ui.app.return_code)

    with pytest.raises(ZeroDivisionError):
        await use()
    printed = "".join(capfd.readouterr())
    assert "ZeroDivisionError" in printed
    assert "Postgres" not in printed
