"""What a hook answers, and each client's JSON for it."""

from typing import Any, Literal, NamedTuple

from memtend.agent.hooks.events import Event
from memtend.base.characters import for_agent

_CANNOT_ASK = (
    "This client cannot ask the user on a hook's behalf, so the call was refused. "
    "If it is needed, ask the user to make it."
)


class Stop(NamedTuple):
    """A tool call is asked about, or refused. No hook can allow one."""

    how: Literal["ask", "deny"]
    reason: str


class Answer(NamedTuple):
    """`context` is for the agent. `arguments` take the place of a tool call's own."""

    context: str = ""
    stop: Stop | None = None
    arguments: dict[str, Any] | None = None

    def for_client(self, event: Event) -> dict[str, Any]:
        """Empty if there is nothing to say. All that a hook tells the agent passes here."""
        output: dict[str, Any] = {}
        context = for_agent(self.context)
        specific: dict[str, Any] = {"additionalContext": context} if context else {}
        if self.arguments:
            specific[event.client.arguments_key] = self.arguments
        if self.stop:
            how, reason = self.stop.how, for_agent(self.stop.reason)
            if how == "ask" and not event.client.can_ask:
                how, reason = "deny", f"{reason}\n{_CANNOT_ASK}"
            if event.client.stops_at_top_level:
                output = {"decision": how, "reason": reason}
            else:
                specific |= {"permissionDecision": how, "permissionDecisionReason": reason}
        if specific:
            output["hookSpecificOutput"] = {"hookEventName": event.name, **specific}
        if output and event.notices:
            output["systemMessage"] = "\n".join(event.notices)
        return output
