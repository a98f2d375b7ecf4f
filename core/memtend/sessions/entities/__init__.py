"""People, projects and organisations, and what a text says of them."""
