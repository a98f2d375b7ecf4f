from memtend.synthesis.synthesis import read_synthesis
from tests.synthesis.test_synthesis import FIRST, work


def test_the_agent_is_shown_evidence_and_may_cite_only_that(agent, store):
    cited = work(store, FIRST, quiet=3)
    shown = agent.call("synthesize", week=FIRST.label)
    assert all(reference in shown for reference in cited)
    claim = {"text": "Ship on Mondays", "kind": "decision", "evidence": cited}
    invented = {"text": "Made up", "evidence": ["nothing"]}
    assert "'nothing'" in agent.refused("synthesize", week=FIRST.label, claims=[claim, invented])
    assert "Mondays" not in read_synthesis(store, FIRST)
    agent.call("synthesize", week=FIRST.label, claims=[claim])
    assert "Ship on Mondays *(a model's claim)*" in read_synthesis(store, FIRST)
