"""The audit trail of what agents did, and the weekly synthesis that learns from it."""
