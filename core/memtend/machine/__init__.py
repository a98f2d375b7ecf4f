"""This computer: its clients, projects and roles, the global store and every other store."""
