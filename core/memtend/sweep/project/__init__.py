"""The project that a store is about: its files, their history, and where entries cite them."""
