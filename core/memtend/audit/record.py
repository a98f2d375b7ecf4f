"""What an audit record holds."""

from typing import NamedTuple

from memtend.base.errors import MemtendError

FORMAT = 1
# The heading of the part that is written automatically.
TRANSCRIPT = "From the transcript"
# The agent that the person talks to, as opposed to a subagent.
MAIN = "main"
# The addressee of a note that names nobody.
EVERYONE = "all"
# What an action starts with when it quotes one of the person's requests.
ASKED = "Asked: "
# In an error, what stands between the command and its complaint.
LED_TO = " → "


class Decision(NamedTuple):
    """`options` are the others that were considered."""

    text: str
    options: tuple[str, ...] = ()
    why: str = ""


class Note(NamedTuple):
    to: str
    text: str


class Record(NamedTuple):
    """`reference` is `<day>/<file>`, or `audit/<day>/<file>` for one in the memory folder.

    An `automatic` record has a part that was written from the transcript of `session`. For a
    subagent's run, `parent` is the session that started it. `commands` are in the order run.
    """

    reference: str
    time: float
    agent: str
    activity: str
    session: str = ""
    summary: str = ""
    actions: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    decisions: tuple[Decision, ...] = ()
    data: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    automatic: bool = False
    parent: str = ""

    @property
    def has_content(self) -> bool:
        facts = (self.actions, self.commands, self.errors, self.data, self.files)
        return any((self.summary.strip(), self.decisions, self.notes, *facts))


def decisions_from(text: str, options: tuple[str, ...], why: str) -> tuple[Decision, ...]:
    """The decision that these arguments of a command or a tool give, if any."""
    if text.strip():
        return (Decision(text, options, why),)
    if options or why:
        raise MemtendError("Options and a reason belong to a decision. Say what was decided.")
    return ()
