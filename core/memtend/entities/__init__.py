"""The people, projects and organisations that memory and sessions name."""
