"""What the agent is given when a session or a subagent starts."""

from memtend.agent.brief.compose import Brief, Section, compose_brief, current_brief, global_brief

__all__ = ["Brief", "Section", "compose_brief", "current_brief", "global_brief"]
