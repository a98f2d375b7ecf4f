"""Part of a kept session, read once the cursor has come to rest on it."""

import asyncio
from functools import partial

from textual import work
from textual.content import Content

from memtend.base.characters import counted
from memtend.base.clock import local_time
from memtend.base.errors import MemtendError
from memtend.sessions.conversation import Conversation
from memtend.sessions.records import SessionInfo
from memtend_tui.background import DEBOUNCE_SECONDS, in_background
from memtend_tui.sessions.conversation import open_archive
from memtend_tui.sessions.transcript import Transcript
from memtend_tui.showing import plain

# Reading a longer transcript would make the cursor stutter.
_LARGEST_PREVIEW = 5_000_000
_TURNS_BEFORE = 20
_TURNS_AFTER = 300


class SessionPreview(Transcript):
    @work(exclusive=True)
    async def look_at(self, session: str, moment: str, query: str = "") -> None:
        await asyncio.sleep(DEBOUNCE_SECONDS)
        try:
            info, conversation = await in_background(partial(_read, session))
        except MemtendError as error:
            self.border_title = self.border_subtitle = ""
            self.explain(str(error))
            return
        facts = [info.client, local_time(info.started), counted(info.prompts, "prompt")]
        self.border_title = Content(plain(info.title))
        self.border_subtitle = Content(" · ".join(facts))
        if conversation:
            self.open(_around(conversation, moment), moment, query)
        else:
            self.explain(f"This session is too long for a preview: {info.size / 1e6:,.0f} MB.")


def _around(conversation: Conversation, moment: str) -> Conversation:
    """All that comes before the moment has to be wrapped, which would hold up typing."""
    turns = conversation.turns
    at = next((number for number, turn in enumerate(turns) if moment and turn.uuid == moment), 0)
    return conversation._replace(turns=turns[max(at - _TURNS_BEFORE, 0) : at + _TURNS_AFTER])


def _read(session: str) -> tuple[SessionInfo, Conversation | None]:
    with open_archive() as sessions:
        info = sessions.info(session)
        return info, sessions.conversation(session) if info.size <= _LARGEST_PREVIEW else None
