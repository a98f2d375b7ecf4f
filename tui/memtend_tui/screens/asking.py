"""Putting a question to the user's agent: the consent, the wait, and typed requests."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import partial
from threading import Event

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from memtend.base.characters import counted
from memtend.base.errors import MemtendError
from memtend.machine.headless import NO_AGENT, Agent
from memtend.store.store import Store
from memtend.sweep.verify import run as verification
from memtend.sweep.verify.run import Offer, Run
from memtend_tui.jobs import job, run
from memtend_tui.screens.subscreen import if_answered
from memtend_tui.untrusted import plain
from memtend_tui.widgets.dialogs import Ask, Confirm, Dialog

_TICK_SECONDS = 0.5
_LONGEST_STOP = 2.0


def agent_of(offer: Offer) -> Agent:
    if not offer.agent:
        raise MemtendError(NO_AGENT)
    return offer.agent


async def consents(owner: Widget, store: Store, offer: Offer) -> bool:
    """Say what would be sent, and ask. To be awaited in a job."""
    agent = agent_of(offer)
    if not await owner.app.push_screen_wait(Confirm(f"Ask {agent.title}?", offer.description)):
        return False
    await run(verification.agree, store, agent)
    return True


class AgentAtWork(Static):
    """Shows only during a run. The agent does not outlive it."""

    DEFAULT_CSS = "AgentAtWork { display: none; padding: 0 1; }"

    def __init__(self) -> None:
        super().__init__()
        self._stop, self._over = Event(), Event()
        self._over.set()

    @property
    def is_busy(self) -> bool:
        return not self._over.is_set()

    async def ask(self, store: Store, offer: Offer, way_out: Content | None = None) -> Run:
        """To be awaited in a job without a name."""
        who, began = plain(agent_of(offer).title), time.monotonic()
        states = [Run(0, len(offer.paths))]

        def work() -> Run:
            try:
                return verification.run(store, offer, states.append, self._stop)
            finally:
                self._over.set()

        def tell() -> None:
            state, (minutes, seconds) = states[-1], divmod(int(time.monotonic() - began), 60)
            done = f"{state.done:,} of {counted(state.total, 'entry', 'entries')}"
            facts = [f"{who} is working", done, f"{minutes}:{seconds:02}", state.spent]
            line = Content.styled(" · ".join(filter(None, facts)), "$accent")
            self.update(Content("   ").join(filter(None, [line, way_out])))

        self._stop.clear()
        self._over.clear()
        self.display = True
        tell()
        timer = self.set_interval(_TICK_SECONDS, tell)
        try:
            return await run(work)
        finally:
            timer.stop()
            self.stop()
            self.display = False

    def stop(self) -> None:
        self._stop.set()

    async def on_unmount(self) -> None:
        self.stop()
        if self.is_busy:
            await asyncio.to_thread(self._over.wait, _LONGEST_STOP)


class _Waiting(Dialog[Run | None]):
    def __init__(self, store: Store, offer: Offer, request: str) -> None:
        super().__init__()
        self._store, self._offer, self._request = store, offer, request
        self._agent = AgentAtWork()

    def compose(self) -> ComposeResult:
        with self.box(self._request, "esc cancel"):
            yield self._agent

    @job()
    async def on_mount(self) -> None:
        try:
            self.dismiss(await self._agent.ask(self._store, self._offer))
        except (MemtendError, OSError) as error:
            self.dismiss(Run(0, 0, error=str(error)))

    def on_click(self, event: events.Click) -> None:
        """A stray click must not throw away what has been paid for."""
        event.prevent_default()


def ask_for_request(
    owner: Widget, store: Store, paths: Sequence[str], then: Callable[[list[int]], object]
) -> None:
    """Have the person type a request about these files. `then` gets the proposals' ids."""
    what = paths[0] if len(paths) == 1 else counted(len(paths), "entry", "entries")
    detail = (
        "Such as “shorten this” or “make these one”. Its answer is a proposal, for you to decide."
    )
    send: Callable[[str], object] = partial(_send, owner, store, paths, then)
    owner.app.push_screen(Ask(f"Ask your agent about {what}", detail=detail), if_answered(send))


@job("Preparing the question")
async def _send(
    owner: Widget,
    store: Store,
    paths: Sequence[str],
    then: Callable[[list[int]], object],
    request: str,
) -> None:
    offer = await run(verification.plan, store, paths, request=request)
    if not (agent_of(offer).is_agreed or await consents(owner, store, offer)):
        return
    if not (result := await owner.app.push_screen_wait(_Waiting(store, offer, request))):
        return
    if result.error:
        raise MemtendError(result.error)
    if not result.proposals:
        reasons = (
            "You rejected this answer before." if each.rejected else each.dropped or each.why
            for each in result.outcomes
        )
        raise MemtendError(f"Nothing was proposed. {next(reasons, result.stopped)}")
    if result.spent:
        owner.notify(f"It cost {result.spent}.", markup=False)
    then(result.proposals)
