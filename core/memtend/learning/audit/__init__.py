"""The audit trail: one Markdown record for each agent and activity, in a folder per day."""
