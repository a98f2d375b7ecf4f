import time

from memtend.demo.stage import demo_store
from memtend.synthesis.recommendations import STATES, recommendations
from memtend.synthesis.report import load_synthesis
from memtend.synthesis.synthesis import weeks
from memtend.synthesis.week import Week
from tests.support import wait_until


def test_the_demo_tells_a_story_over_several_weeks():
    with demo_store() as store:
        wait_until(lambda: {each.state for each in recommendations(store)} == set(STATES))
        assert len(weeks(store)) == 5
        last = load_synthesis(store, Week.of(time.time()).previous)
        assert {each.trend for each in last.patterns} >= {"new", "growing", "fading"}
        assert any("It stopped" in text for text in last.follow_ups.values())
        assert {e.source for each in last.patterns for e in each.evidence} == {"audit", "session"}
        assert all(last.commits)
        assert not last.tally.skipped
