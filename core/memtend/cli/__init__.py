"""The `memtend` command."""


def main() -> None:
    """The entry point. It loads click only when called, so importing it costs nothing."""
    import gc

    # Imports make no garbage, and looking for some, then and on exit, slows a short command.
    gc.disable()
    from memtend.cli.root import memtend

    gc.freeze()
    gc.enable()
    memtend(prog_name="memtend")
