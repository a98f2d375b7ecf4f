import pytest

from memtend.audit.automatic import record_session
from memtend.audit.record import Decision
from memtend.audit.trail import read_record, read_trail
from memtend.audit.writer import add_record
from memtend.base.clock import DAY
from memtend.base.settings import config_path
from memtend.history.audits import Audits
from memtend.sessions.conversation import Conversation, Turn
from tests.support import write_files

START = 1_700_000_000
EDIT = Turn("tool", "/shop/cart.py", tool="Edit", files=("/shop/cart.py",))


def run(command, error=""):
    return Turn("tool", command, tool="Bash", error=error)


def session(*turns, name="s1", **fields):
    turns = [Turn("person", "Fix the cart total"), *turns, Turn("agent", "Fixed.")]
    return Conversation(name, "claude", "/shop", turns, START, START + 600, **fields)


def test_a_chat_or_a_look_around_gets_no_record(store):
    looks = map(run, ["ls", "git status && git diff | head", "grep 'a|b' x 2>&1", "cat x"])
    assert record_session(store, session()) is None
    assert record_session(store, session(*looks, Turn("tool", "x", tool="Read"))) is None


def test_the_facts_are_those_of_the_transcript(store):
    declined = run("npm i", "The user doesn't want to go on. Reason for the rejection: use pnpm")
    failed = run("cd /shop && pytest", "Exit code 1\nboom")
    record = record_session(store, session(declined, failed, EDIT, run("ls"), run("make\nmake x")))
    assert record.reference.endswith("/main-fix-the-cart-total.md")
    assert record.commands == ("pytest", "make; make x")
    assert record.errors == ("npm i → Declined by the user. use pnpm", "pytest → boom")
    assert (record.files, record.automatic) == (("cart.py",), True)


def test_a_long_session_keeps_its_start_and_end(store):
    record = record_session(store, session(*(run(f"make {n}") for n in range(1000))))
    assert len(record.commands) == 120
    assert (record.commands[0], record.commands[-1]) == ("make 0", "make 999")
    assert "880 commands" in record.actions[-1]


def test_a_grown_session_keeps_what_was_added_before_and_since(store):
    added = {"session": "s1", "time": START + 60}
    begun = add_record(store, activity="cart", decisions=(Decision("Round late"),), **added)
    record_session(store, session(EDIT))
    add_record(store, files=("notes.txt",), **added)
    with (store.home / "audit" / begun.reference).open("a") as file:
        file.write("\n## Afterthought\nBy hand.\n")
    record = record_session(store, session(EDIT, run("pytest")))
    assert read_trail(store).records == [record]
    assert (record.decisions, record.commands) == (begun.decisions, ("pytest",))
    assert record.files == ("notes.txt", "cart.py")
    text = read_record(store, record.reference)
    assert (text.count("From the transcript"), text.count("By hand.")) == (1, 1)


def test_only_the_subagent_that_began_a_record_continues_it(store):
    begun = add_record(store, agent="dev", session="s1", time=START + 60, data=("42",))
    silent = record_session(store, session(EDIT, name="a", parent="s1", agent="dev"))
    call = Turn("tool", "", tool="mcp__memtend__audit")
    author = record_session(store, session(EDIT, call, name="b", parent="s1", agent="dev"))
    assert silent.reference != author.reference == begun.reference


@pytest.mark.parametrize("config", ["audit.enabled = false", "sessions.exclude = ['/shop']"])
def test_the_config_can_rule_it_out(store, config):
    write_files(config_path().parent, {"config.toml": config})
    assert record_session(store, session(EDIT)) is None


def test_a_resumed_session_is_recorded_under_each_day_that_it_worked(store):
    later = START + 9 * DAY
    record_session(store, session(EDIT))
    resumed = session(EDIT, EDIT._replace(time=later), run("make docs"))._replace(ended=later + 9)
    for _ in range(2):
        record_session(store, resumed)
    first, second = read_trail(store).records
    assert (first.commands, second.commands) == ((), ("make docs",))
    assert read_trail(store, since=later - DAY).records == [second]
    Audits(store.history.database).forget(store.home, "s1")
    assert not read_trail(store).records


def test_an_error_is_recorded_by_its_telling_line(store):
    output = "Exit code 1\n" + "collecting tests\n" * 20 + "KeyError: 'discount'"
    record = record_session(store, session(EDIT, run("pytest", output)))
    assert record.errors == ("pytest → KeyError: 'discount'",)
