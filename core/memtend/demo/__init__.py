"""A sample store, and a scripted agent that writes to it."""
