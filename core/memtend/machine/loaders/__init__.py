"""How each client finds its instruction files: a module named for the client, with a `LOADER`."""
