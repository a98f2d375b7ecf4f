"""What a claim rests on. Each piece is shown where it was found."""

import asyncio
from collections.abc import Sequence

from textual.content import Content

from memtend.base.errors import MemtendError
from memtend.store.store import Store
from memtend.synthesis.observations import Evidence, read_evidence
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import DEBOUNCE_SECONDS, job, run
from memtend_tui.screens.browser import Browser
from memtend_tui.screens.conversation import ConversationScreen, SessionPreview
from memtend_tui.screens.review_rows import place_of, without_header
from memtend_tui.untrusted import plain
from memtend_tui.widgets.lists import Item


class EvidenceScreen(Browser[Evidence]):
    BINDINGS = bindings_for("evidence")
    OPENS = "open_evidence"

    def __init__(self, store: Store, claim: str, evidence: Sequence[Evidence]) -> None:
        self._session_preview = SessionPreview()
        super().__init__(store, self._session_preview)
        self._claim = claim
        self._evidence = evidence

    def on_mount(self) -> None:
        self.listing.border_title = Content(plain(f"Evidence: {self._claim}"))
        self.show([_item(piece) for piece in self._evidence], Content())

    def preview(self, value: Evidence) -> None:
        self.workers.cancel_node(self._session_preview)
        self._read(value)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        piece = self.items.current
        # None, so that enter is still a command and does not pass for prose.
        return action != "open_evidence" or bool(piece and _leads_on(piece)) or None

    def action_open_evidence(self) -> None:
        if (piece := self.items.current) and piece.source == "entry":
            self.go_to_entry(piece.reference)
        elif piece:
            self.app.push_screen(ConversationScreen(*_moment(piece)))

    @job(replaces=True)
    async def _read(self, piece: Evidence) -> None:
        if piece.source == "session":
            self._session_preview.look_at(*_moment(piece))
            return
        await asyncio.sleep(DEBOUNCE_SECONDS)
        try:
            text = await run(read_evidence, self.store, piece)
        except MemtendError as error:
            text = f"> {piece.quote}\n\n{error}"
        self._session_preview.border_title = Content(plain(piece.reference))
        self._session_preview.border_subtitle = ""
        self._session_preview.explain(without_header(text))


def _leads_on(piece: Evidence) -> bool:
    return piece.source == "entry" or bool(_moment(piece)[0])


def _moment(piece: Evidence) -> tuple[str, str]:
    if piece.source != "session":
        return piece.session, ""
    session, _, uuid = piece.reference.partition("#")
    return session, uuid


def _item(piece: Evidence) -> Item[Evidence]:
    return Item(piece, piece.quote or piece.reference, place_of(piece), time=piece.time)
