"""Arming an entry's triggers, with what they would have stopped in view."""

from collections import Counter

from textual.widget import Widget

from memtend.agent import guards
from memtend.base.characters import shortened
from memtend.base.errors import MemtendError
from memtend.history.guards import Guard
from memtend_tui.jobs import job, run
from memtend_tui.screens.setup import keep_backstop
from memtend_tui.widgets.dialogs import Choose
from memtend_tui.workspace import Workspace

_MOST_SHOWN = 5
_LINE = 35
_DONE = {
    "a": "Armed: you are asked before such a call.",
    "d": "Armed: such a call is refused.",
    "o": "The guard is off.",
}


@job("Replaying kept sessions")
async def choose_guard(owner: Widget, workspace: Workspace, path: str) -> None:
    store = workspace.store
    armed, wanted = await run(store.history.guards.get, path), None
    try:
        wanted = await run(guards.guard_for, store, path)
        detail = _account(await run(guards.replay, store, wanted), armed)
    except MemtendError as error:
        # What can no longer be armed must still be easy to switch off.
        if not armed:
            raise
        detail = str(error)
    ticks = {mode: " ✓" * bool(armed and armed.mode == mode) for mode in ("ask", "deny")}
    arming = [("a", "ask me first" + ticks["ask"]), ("d", "deny the call" + ticks["deny"])]
    options = [*(arming if wanted else ()), ("o", "off" + " ✓" * (not armed))]
    if key := await owner.app.push_screen_wait(Choose("Guard", options, detail)):
        chosen = wanted._replace(mode="ask" if key == "a" else "deny") if wanted else None
        _apply(owner, workspace, path, None if key == "o" else chosen, _DONE[key])


@job("Guarding", writes=True)
async def _apply(
    owner: Widget, workspace: Workspace, path: str, guard: Guard | None, done: str
) -> None:
    if guard:
        await run(guards.arm, workspace.store, guard)
    else:
        await run(guards.disarm, workspace.store, path)
    owner.app.clear_notifications()
    owner.notify(done)
    await keep_backstop(owner.app)
    await workspace.renew()
    workspace.checker.check_again()


def _account(tried: guards.Replay, armed: Guard | None) -> str:
    lines = [shortened(tried.guard.patterns, 3 * _LINE)]
    if armed and armed.differs_from(tried.guard.triggers):
        lines.append(shortened(f"Armed now: {armed.patterns}", 2 * _LINE))
    lines += ["", guards.summary_of(tried)]
    counts = Counter(shortened(match.part, _LINE) for match in tried.matches)
    lines += (f"{count:>3}× {text}" for text, count in counts.most_common(_MOST_SHOWN))
    if len(counts) > _MOST_SHOWN:
        lines.append(f"     and {len(counts) - _MOST_SHOWN} more")
    return "\n".join([*lines, ""])
