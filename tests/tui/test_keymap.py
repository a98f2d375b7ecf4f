import pytest

from memtend.base.errors import MemtendError
from memtend.base.settings import config_path
from memtend_tui.actions import ACTIONS
from memtend_tui.keymap import load_keymap
from tests.tui.driver import drive
from tests.tui.key_table import PAGE, page_with_table

pytestmark = pytest.mark.anyio


def remap(lines):
    config_path().parent.mkdir(parents=True, exist_ok=True)
    config_path().write_text(f"[keys]\n{lines}\n")


def _keys_of(action):
    return filter(None, [*action.keys.split(","), action.menu_key])


def test_the_documented_keys_are_the_real_ones():
    assert PAGE.read_text(encoding="utf-8") == page_with_table(), "python -m tests.tui.key_table"


def test_no_two_actions_share_an_id_or_a_key_in_one_scope():
    keys = [(action.scope, key) for action in ACTIONS for key in _keys_of(action)]
    assert len(set(keys)) == len(keys)
    assert len({action.id for action in ACTIONS}) == len(ACTIONS)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ('"x"', "x"),
        ('","', "comma"),
        ('"$"', "dollar_sign"),
        ('"Ctrl+X"', "ctrl+x"),
        ('["x", "delete", "f2", "alt+d"]', "x,delete,f2,alt+d"),
    ],
)
def test_keys_are_read_as_people_write_them(written, read):
    remap(f"prune = {written}")
    assert load_keymap()["prune"] == read


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('prun = "x"', "Did you mean 'prune'"),
        ("prune = 3", "must be a key in quotes"),
        ("prune = []", "must be a key in quotes"),
        ('prune = "banana"', "'banana' is not a key"),
        ('prune = "ctrl-x"', "'ctrl-x' is not a key"),
        ('prune = "x"\narchive = "x"', "both archive and prune"),
        ('save = "s"', "needed for typing"),
    ],
)
def test_a_mistake_is_named(line, complaint):
    remap(line)
    with pytest.raises(MemtendError, match=complaint):
        load_keymap()


def test_a_default_gives_way_to_the_users_choice():
    remap('prune = "j"\npin = "a"')
    keymap = load_keymap()
    assert [keymap[id] for id in ("prune", "down", "pin", "archive")] == ["j", "down", "a", ""]
    assert keymap["older_version"] == "j,down"


async def test_an_action_that_lost_its_key_stays_in_the_menu(store, folder):
    remap('pin = "a"')
    async with drive(store) as ui:
        assert "archive" not in ui.text_of("KeyBar")
        await ui.press("a")
        assert "tier: 0" in (folder / "feedback_real_db.md").read_text()
        await ui.press(".")
        await ui.click_on("Archive:")
    assert (folder / ".archive/feedback_real_db.markdown").exists()


async def test_swapped_keys_act_and_show_in_footer_and_help(store, folder):
    remap('prune = "a"\narchive = "p"')
    async with drive(store) as ui:
        await ui.sees("p archive  a prune")
        await ui.press("p", "?")
        assert (folder / ".archive/feedback_real_db.markdown").exists()
        assert any(" a  " in row and "Prune:" in row for row in ui.screen_text().splitlines())


async def test_a_broken_keymap_leaves_the_defaults(store):
    remap('prun = "x"')
    async with drive(store) as ui:
        await ui.sees("'prun'")
        await ui.sees("p prune")


async def test_a_mistake_elsewhere_in_the_file_is_named_and_leaves_the_keys(store):
    remap('prune = "x"\n[sessions]\nexlude = []')
    async with drive(store) as ui:
        await ui.sees("'exlude'")
        await ui.sees("x prune")
