"""The audit trail: what each agent did and decided, day by day."""
