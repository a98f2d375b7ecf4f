"""When the entries of each tier reach the agent, in a few words."""

from memtend.agent.tiers import ALWAYS, AT_START, ON_DEMAND, ON_RELEVANCE

TIER_LABELS = {
    ALWAYS: "always loaded",
    AT_START: "at session start",
    ON_RELEVANCE: "when relevant",
    ON_DEMAND: "only on demand",
}
