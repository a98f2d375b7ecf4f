import threading
import time
from contextlib import asynccontextmanager

import pytest

from memtend import Sessions
from memtend.audit.writer import add_record
from memtend.base.clock import DAY
from memtend.base.git import git
from memtend.synthesis.model import Claim
from memtend.synthesis.observations import Evidence
from memtend.synthesis.recommendations import recommendations
from memtend.synthesis.synthesis import synthesize, weeks
from memtend.synthesis.week import Week
from memtend_tui.screens import review
from memtend_tui.screens.evidence import EvidenceScreen
from tests.sessions.transcripts import agent, person, write_transcript
from tests.support import contents
from tests.tui.driver import drive

pytestmark = pytest.mark.anyio

THIS_WEEK = Week.of(time.time())
LAST_WEEK = THIS_WEEK.previous
RULE = "Always check migrations with `make schema-diff`"
ERROR = "Bind for [/b] failed: port is already allocated"


@pytest.fixture
def records(store):
    def add(day, who, **parts):
        moment = LAST_WEEK.start + (day + 0.5) * DAY
        summary = f"What {who} did on day {day}."
        return add_record(
            store, agent=who, activity="chores", time=moment, summary=summary, **parts
        )

    routines = [add(day, "tester", actions=(f"Correction: {RULE}",)) for day in range(3)]
    return routines + [add(day, "backend", errors=(ERROR,)) for day in range(3)]


@pytest.fixture
def synthesis(store, records):
    return synthesize(store, LAST_WEEK)


@asynccontextmanager
async def reviewing(store, *keys, size=(80, 24)):
    async with drive(store, size) as ui:
        await ui.press(".", "V", *keys)
        yield ui


def states(store):
    return {each.kind: each.state for each in recommendations(store)}


async def test_each_empty_view_says_what_would_fill_it(store):
    async with reviewing(store) as ui:
        await ui.sees("Y synthesizes this week")
        await ui.press("v")
        await ui.sees("Nothing is recommended")
        await ui.press("v")
        await ui.sees("No records in this week")
        await ui.press("Y")
        await ui.sees("a thin week")


async def test_the_trail_goes_by_day_and_agent_and_names_a_bad_record(store, records):
    bad = (store.home / "audit" / records[0].reference).with_name("broken.md")
    bad.write_bytes(b"\0")
    async with reviewing(store, ".", "T", "left", size=(120, 36)) as ui:
        await ui.sees("# backend: chores")
        listing = ui.text_of("ItemList")
        order = ["Wednesday", "backend did on day 2", "tester did on day 2", "Monday", "broken.md"]
        assert sorted(order, key=listing.index) == order
        await ui.press("j")
        await ui.sees("Correction: Always check")


async def test_keys_work_while_a_week_is_synthesized(store, records, monkeypatch):
    may_finish = threading.Event()

    def held(*arguments):
        may_finish.wait()
        return synthesize(*arguments)

    monkeypatch.setattr(review, "synthesize", held)
    async with reviewing(store, "left", "Y") as ui:
        await ui.sees(f"Synthesizing {LAST_WEEK.label}")
        await ui.press(".", "R")
        await ui.sees("Nothing is recommended")
        may_finish.set()
        await ui.sees(ERROR)
        await ui.press(".", "N", "right", "right")
        await ui.sees(f"← {THIS_WEEK.label} →")
        await ui.sees("no synthesis yet")
    assert weeks(store) == [LAST_WEEK]


@pytest.mark.parametrize(("key", "state"), [("a", "accepted"), ("d", "done"), ("x", "dismissed")])
async def test_one_key_decides_and_the_next_acts_on_the_next(store, synthesis, key, state):
    async with reviewing(store, ".", "R", key, key) as ui:
        assert states(store) == {"correction": state, "error": state}
        await ui.press("u")
        assert states(store) == {"correction": "open", "error": state}
        await ui.press("G", "o")
        assert states(store) == {"correction": "open", "error": "open"}


async def test_a_pattern_becomes_a_procedure_and_a_skill(store, folder, synthesis):
    before = contents(folder)
    async with reviewing(store, ".", "R", "j", "S") as ui:
        await ui.sees("P makes one")
        await ui.press("P", "u")
        assert (contents(folder), states(store)["correction"]) == (before, "open")
        await ui.press("P", "S")
        [skill] = store.project.glob(".claude/skills/*/SKILL.md")
        assert RULE in skill.read_text(encoding="utf-8")
        await ui.press("S")
        await ui.sees("already")
        await ui.press("escape")
        await ui.sees("added check-migrati")


async def test_prose_and_pastes_decide_nothing(store, folder, synthesis):
    before = contents(folder)
    async with reviewing(store, ".", "R") as ui:
        await ui.paste("xxP")
        await ui.sees("Paste ignored")
        await ui.type("Pad the totals")
        await ui.sees("looked like typing")
    assert set(states(store).values()) == {"open"}
    assert contents(folder) == before


async def test_a_models_claims_are_marked(store, records):
    cited = [record.reference for record in records[:3]]
    claim = {"text": "Testers own the schema", "evidence": cited, "kind": "decision"}
    synthesize(store, LAST_WEEK, claims=[Claim(**claim)])
    async with reviewing(store, size=(120, 36)) as ui:
        for view in "NR":
            await ui.press(".", view)
            lines = ui.text_of("ItemList").splitlines()
            [marked] = [at for at, line in enumerate(lines) if "a model's claim" in line]
            assert claim["text"] in lines[marked - 1]


async def test_the_evidence_of_a_pattern_is_a_key_away(store, synthesis):
    async with reviewing(store, ".", "R", "j", "enter") as ui:
        await ui.sees("What tester did on day 0.")
        await ui.press("j")
        await ui.sees("What tester did on day 1.")


async def test_every_kind_of_evidence_opens(store, tmp_path):
    turns = [*(agent(f"Filler {n}.") for n in range(40)), person("The very moment.")]
    with Sessions.open() as sessions:
        sessions.import_files([write_transcript(tmp_path / "said", "talk", tmp_path, turns)])
    git(store.project, "init")
    author = ("-c", "user.name=tester", "-c", "user.email=tester@example.com")
    git(store.project, *author, "commit", "--allow-empty", "-m", "Subject", "-m", "The reasons.")
    shown = {
        ("commit", git(store.project, "rev-parse", "--short", "HEAD").strip()): "The reasons.",
        ("session", "talk#talk-40"): "The very moment.",
        ("audit", "2020-01-01/gone.md"): "No audit record is called",
        ("entry", "gone.md"): "no longer in memory",
        ("entry", "user_role.md"): store.catalog.body("user_role.md").strip()[:20],
    }
    async with reviewing(store) as ui:
        pieces = [Evidence(*place, 0, "quoted") for place in shown]
        await ui.app.push_screen(EvidenceScreen(store, "A claim", pieces))
        for text in shown.values():
            await ui.sees(text)
            await ui.press("j")
        await ui.press("enter")
        await ui.until(lambda: len(ui.app.screen_stack) == 1)
        await ui.until(lambda: ui.app.screen.index.current_path == "user_role.md")


async def test_the_end_of_a_sweep_leads_to_the_synthesis(store):
    async with drive(store, (80, 24)) as ui:
        await ui.press("s")
        while "Y synthesizes" not in ui.screen_text():
            await ui.until(lambda: "Checking" not in ui.screen_text())
            await ui.press("right")
        await ui.press("Y")
        await ui.sees(f"✓ {THIS_WEEK.label}")
        await ui.press("escape")
        assert len(ui.app.screen_stack) == 1
    assert weeks(store) == [THIS_WEEK]
