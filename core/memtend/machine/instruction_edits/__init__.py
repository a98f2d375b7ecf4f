"""Changes that span memory and instruction files: promoting, demoting, and following a rename."""
