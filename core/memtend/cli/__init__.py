"""The `memtend` command."""

# `statusline` gets by without click when it is alone, or has only `--dir DIR`.
_QUICK_FORMS: tuple[tuple[int, list[str]], ...] = ((2, []), (4, ["--dir"]))


def main() -> None:
    """The entry point. It loads click only when called, so importing it costs nothing."""
    import gc
    import os
    import sys

    if sys.platform == "win32":
        # Or a git.exe that came with the project would be run in place of the user's.
        os.environ.setdefault("NoDefaultCurrentDirectoryInExePath", "1")
    # Imports make no garbage, and looking for some, then and on exit, slows a short command.
    gc.disable()
    if _is_hook(sys.argv[1:]):
        from memtend.agent.hooks.main import run

        run(sys.argv[1:])
    if sys.argv[1:2] == ["statusline"] and (len(sys.argv), sys.argv[2:3]) in _QUICK_FORMS:
        from memtend.agent.status_line import segment

        segment.run(*sys.argv[3:])
    from memtend.cli.root import memtend

    gc.freeze()
    # A check builds many objects that last, and would look through them again and again.
    gc.set_threshold(20_000)
    gc.enable()
    memtend(prog_name="memtend")


def _is_hook(arguments: list[str]) -> bool:
    """Whether the command is `hook`, which must get by without click."""
    if {"-h", "--help", "--version"} & set(arguments):
        return False
    while arguments and arguments[0].startswith("-"):
        takes_value = arguments[0] in ("--dir", "--project", "--role", "--client")
        arguments = arguments[2 if takes_value else 1 :]
    return arguments[:1] == ["hook"]
