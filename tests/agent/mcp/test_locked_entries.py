"""What the tools do about the person's decisions: locks, and what was pruned."""

import pytest

from memtend.inbox.inbox import Inbox
from memtend.store.locks import breaches, lock

DB = "feedback_real_db.md"


@pytest.mark.parametrize(
    "change",
    [
        {"old_text": "Postgres", "new_text": "MySQL"},
        {"append": "MySQL works too."},
        {"description": "Tests hit MySQL", "append": "Use version 8."},
    ],
)
def test_a_change_to_a_locked_entry_can_only_be_proposed(agent, store, change):
    lock(store, [DB])
    assert "`propose`" in agent.refused("update", entry=DB, **change)
    assert "locked" in agent.refused("prune", entries=[DB])
    assert "Proposed" in agent.call("update", entry=DB, propose="We moved.", **change)
    assert "MySQL" not in store.read(DB)

    [proposal] = Inbox(store).edits()
    Inbox(store).reject(proposal.id)
    assert "rejected" in agent.call("update", entry=DB, propose="Please.", **change)
    Inbox(store).reopen(proposal.id)
    Inbox(store).accept(proposal.id)
    assert "MySQL" in agent.call("read", entry=DB)
    assert (list(store.history.locks.all()), breaches(store)) == ([DB], [])


def test_remembering_what_was_pruned_says_so(agent, store, fact):
    agent.call("remember", **fact)
    store.prune(fact["name"])
    assert "what the user pruned" in agent.call("remember", **fact | {"name": "releases"})
