"""The `memtend` command."""


def main() -> None:
    """The entry point. It loads click only when called, so importing it costs nothing."""
    from memtend.cli.root import memtend

    memtend(prog_name="memtend")
