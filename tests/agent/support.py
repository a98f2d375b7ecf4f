"""Sessions and ages for the tests of what one session passes to the next."""

import os
import time

from memtend import Store
from memtend.agent.brief import compose_brief
from memtend.agent.handoff import leave_handoff
from memtend.base.settings import config_path
from memtend.history.agent_sessions import AgentSession


def brief_of(store, **options):
    store.catch_up()
    return compose_brief(store, **options)


def age(file, seconds):
    os.utime(file, (time.time() - seconds,) * 2)


def set_budget(name, size):
    config_path().write_text(f"[budget]\n{name} = {size}\n")


def add_session(store, session, ago=0, lasted=0, **known):
    active = time.time() - ago
    known = {"prompts": 3, "request": f"the request of {session}"} | known
    store.history.agent_sessions.put(AgentSession(session, active - lasted, active, **known))


def hand_off(store, session, **fields):
    with Store.open(store.root, actor="agent", session=session) as own:
        return leave_handoff(own, **fields)
