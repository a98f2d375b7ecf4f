from memtend.audit.record import Decision
from memtend.audit.trail import read_trail


def test_audit_records_a_decision_and_passes_on_a_note(agent, store):
    agent.call("audit", agent="dev", decision="Queue", options=["Cron"], note="Run it", to="main")
    [record] = read_trail(store).records
    assert (record.agent, record.decisions) == ("dev", (Decision("Queue", ("Cron",)),))
    assert ["Run it" in agent.call("brief") for _ in range(2)] == [True, False]


def test_options_need_a_decision(agent):
    assert "what was decided" in agent.refused("audit", options=["Cron"])
