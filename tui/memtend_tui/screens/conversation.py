"""One session, read as a conversation."""

from textual.app import ComposeResult
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from memtend.base.characters import counted
from memtend.base.clock import local_time
from memtend.base.errors import MemtendError
from memtend.sessions.archive import Sessions
from memtend.sessions.conversation import Conversation, SessionInfo, facts_of
from memtend.sessions.sources import source_of
from memtend.store.store import Store
from memtend_tui.actions import bindings_for
from memtend_tui.jobs import DEBOUNCE_SECONDS, job, run
from memtend_tui.keymap import key_for
from memtend_tui.screens.subscreen import Subscreen
from memtend_tui.untrusted import plain
from memtend_tui.widgets.bars import KeyBar
from memtend_tui.widgets.navigation import TextKeys
from memtend_tui.widgets.transcript import Transcript

# Reading a longer transcript would make the cursor stutter.
_LARGEST_PREVIEW = 5_000_000
_TURNS_BEFORE = 20
_TURNS_AFTER = 300


class SessionPreview(Transcript):
    @job(replaces=True, delay=DEBOUNCE_SECONDS)
    async def look_at(self, session: str, moment: str, query: str = "") -> None:
        try:
            info, conversation = await run(_read, session)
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


class ConversationScreen(TextKeys, Subscreen[None]):
    BINDINGS = bindings_for("conversation", "text")

    def __init__(self, session: str, moment: str = "", query: str = "") -> None:
        super().__init__()
        self._session = session
        self._moment = moment
        self._query = query
        self._facts = Static(id="facts")
        self._transcript = Transcript().add_class("pane", "-chosen")

    @property
    def text_view(self) -> Transcript:
        return self._transcript

    def compose(self) -> ComposeResult:
        yield from (self._facts, self._transcript, KeyBar())

    @job("Reading the session")
    async def on_mount(self) -> None:
        info, conversation = await run(_read_whole, self._session)
        self._facts.update(Content(plain(facts_of(info))))
        self._transcript.border_title = Content(plain(info.title))
        self._transcript.open(conversation, self._moment, self._query)

    def action_next_prompt(self) -> None:
        self._transcript.go_to_prompt(1)

    def action_previous_prompt(self) -> None:
        self._transcript.go_to_prompt(-1)

    def action_toggle_tools(self) -> None:
        self._refold(not self._transcript.tools, self._transcript.machine)

    def action_toggle_machine(self) -> None:
        self._refold(self._transcript.tools, not self._transcript.machine)

    def _refold(self, tools: bool, machine: bool) -> None:
        self._transcript.refold(tools=tools, machine=machine)
        shown = ["tool calls"] * tools + ["machine text"] * machine
        self._transcript.border_subtitle = f"with {' and '.join(shown)}" if shown else ""


def open_archive() -> Sessions:
    """Looking for a session must not create an archive."""
    if not Sessions.exists():
        raise MemtendError("That session is not kept. `memtend sessions import` may find it.")
    return Sessions.open()


def _read_whole(session: str) -> tuple[SessionInfo, Conversation]:
    with open_archive() as sessions:
        return sessions.info(session), sessions.conversation(session)


@job("Looking for the session", replaces=True)
async def show_source(widget: Widget, store: Store, path: str) -> None:
    """Open the moment that an entry came from, or say why there is none."""
    source = await run(source_of, store, path)
    if source:
        widget.app.push_screen(ConversationScreen(*source))
    else:
        key = key_for(widget.app, "sessions")
        message = f"No kept session is known to have written this. {key} lists and imports them."
        widget.notify(message, severity="warning", markup=False)
