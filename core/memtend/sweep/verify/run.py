"""One run of verification: what it would send, the person's consent, and the sending.

    offer = plan(store)                # sends nothing
    if offer.agent and (offer.agent.is_agreed or the person agrees to offer.description):
        agree(store, offer.agent)
        result = run(store, offer, progress, cancel)

Each takes seconds or minutes, so call them off the event loop. A run needs no resuming: what was
answered is no longer due, and the next `plan` starts with the rest.
"""

from collections.abc import Callable, Sequence
from threading import Event
from typing import NamedTuple

from memtend.base.characters import counted
from memtend.base.errors import MemtendError
from memtend.base.settings import VERIFY_BUDGET, VERIFY_MAX_COST
from memtend.folder.layout import is_instruction_file
from memtend.machine.headless import NO_AGENT, Agent, find_agent, max_input
from memtend.machine.model import CancelledError, ModelError
from memtend.store.store import Store
from memtend.sweep.survey import Survey
from memtend.sweep.verify.answer import Answer, Outcome, summary, take_answer
from memtend.sweep.verify.question import Question, questions
from memtend.sweep.verify.queue import queue
from memtend.sweep.verify.sources import Sources
from memtend.sweep.verify.week import WeekAnswer, WeekPlan, WeekQuestion, take_week_answer

NOTHING_DUE = "Nothing is due: every entry is as it was when the agent last checked it."

# The fact that names the client which this folder may be sent to.
_AGREED = "verify-client"
_CHARACTERS_PER_TOKEN = 4


class Offer(NamedTuple):
    """What a run would send. `agent` is None if none was found: then show `NO_AGENT`.

    With no `questions`, nothing is due. `left` counts the due entries beyond the budget. `week`
    is empty unless the person has just asked for it, and needs their agreement every time.
    """

    agent: Agent | None
    questions: list[Question]
    left: int = 0
    week: WeekPlan = WeekPlan()

    @property
    def paths(self) -> list[str]:
        """The entries that it asks about, the riskiest first."""
        return [due.path for question in self.questions for due in question.due]

    @property
    def tokens(self) -> int:
        """Roughly, and without what the agent goes on to read."""
        return sum(len(question.text) for question in self.questions) // _CHARACTERS_PER_TOKEN

    @property
    def description(self) -> str:
        """What the person agrees to, in a few sentences."""
        sent = {path for question in self.questions for path in question.versions}
        outside = sum(map(is_instruction_file, sent))
        files = counted(len(sent) - outside, "memory file")
        files += f" and {counted(outside, 'instruction file')}" * bool(outside)
        who = self.agent.title if self.agent else "The agent"
        entries = counted(len(self.paths), "entry", "entries")
        rest = f" {self.left:,} more are due, for a later run." if self.left else ""
        sentences = [
            f"{who} will be asked about {entries}. It gets {files}, about "
            f"{self.tokens:,} tokens, with secrets masked."
        ] * bool(self.questions)
        if asked := self.week.questions:
            tokens = sum(len(question.text) for question in asked) // _CHARACTERS_PER_TOKEN
            sentences.append(
                f"To look at {asked[0].week.label}, {who} gets about {tokens:,} tokens, with "
                f"secrets masked: {self.week.description}."
            )
        if self.week.left:
            rest += f" Turns of {counted(self.week.left, 'session')} wait for a later run."
        return (
            f"{' '.join(sentences)} It will also read the project by itself, unmasked. "
            f"Memory changes only when you accept a proposal.{rest}"
        )


class Run(NamedTuple):
    """A run so far, or at its end: `done` of `total` entries were answered for.

    `cost` (in US dollars) and `tokens` are what the client reported, or None. `error` is why it
    failed. Earlier answers stand, also if it was `cancelled` or reached `verify.max_cost`.
    """

    done: int
    total: int
    outcomes: tuple[Outcome, ...] = ()
    cost: float | None = None
    tokens: int | None = None
    error: str = ""
    cancelled: bool = False
    # The questions about the week that are still to be answered.
    waiting: int = 0

    @property
    def proposals(self) -> list[int]:
        """Their ids in the inbox."""
        return list(dict.fromkeys(each.proposal for each in self.outcomes if each.proposal))

    @property
    def spent(self) -> str:
        """Such as `$0.12` or `5,200 tokens`. Empty if the client reports neither."""
        if self.cost is not None:
            return f"${self.cost:.2f}"
        return counted(self.tokens, "token") if self.tokens else ""

    @property
    def summary(self) -> str:
        spent = f" It cost {self.spent}." if self.spent else ""
        asked = f"Asked about {self.done:,} of {counted(self.total, 'entry', 'entries')}"
        asked = asked if self.total else "Asked about the week"
        return f"{asked}: {summary(self.outcomes)}{spent} {self.stopped}".rstrip()

    @property
    def stopped(self) -> str:
        """Why it ended early, unless it failed. Only for a run that has ended."""
        if self.error or (self.done == self.total and not self.waiting):
            return ""
        cause = "was cancelled" if self.cancelled else "reached verify.max_cost"
        return f"It {cause}: the next run goes on from here."


def plan(
    store: Store, references: Sequence[str] = (), *, request: str = "", client: str = ""
) -> Offer:
    """The questions about the entries that are due, or else about the ones named.

    `request` is what the person wants done to the named ones, such as "make these one". Its
    answer comes back as a proposal. `client` names a preset to use, whatever is configured.
    """
    agent = find_agent(client, agreed=str(store.history.fact(_AGREED) or ""))
    budget = VERIFY_BUDGET.read()
    return _offer(store, references, request, agent, min(max_input(), budget), budget)


def printed_question(
    store: Store, references: Sequence[str] = (), request: str = "", room: int = 0
) -> Offer:
    """The next question alone, for an assistant whose answer will be given to `take_answer`.

    `room` is the most characters that the assistant can take, if less than is configured.
    """
    room = min(room or max_input(), max_input())
    offer = _offer(store, references, request, None, room, budget=0)
    for question in offer.questions:
        store.history.verifications.note_asked(question.versions)
    return offer


def agree(store: Store, agent: Agent) -> None:
    """Remember that this folder may go to a client that was found, so as not to ask again."""
    if not agent.is_agreed:
        store.history.set_fact(_AGREED, agent.name)


def run(
    store: Store,
    offer: Offer,
    progress: Callable[[Run], object] = lambda _: None,
    cancel: Event | None = None,
) -> Run:
    """Send the offer's questions, one at a time. `progress` is called before each.

    Setting `cancel`, from any thread, ends the agent within a moment. A failure of the agent is
    not raised, but is the result's `error`.
    """
    if not (agent := offer.agent):
        raise MemtendError(NO_AGENT)
    if not (agent.is_agreed or store.history.fact(_AGREED) == agent.name):
        raise MemtendError(f"You have not agreed to send this folder to {agent.title}.")
    state = Run(0, len(offer.paths), waiting=len(offer.week.questions))
    limit = VERIFY_MAX_COST.read()
    # The week was asked for by name, so the entries must not use up the money first.
    in_order: list[WeekQuestion | Question] = [*offer.week.questions, *offer.questions]
    for question in in_order:
        schema = (Answer if isinstance(question, Question) else WeekAnswer).model_json_schema()
        if (money := limit - (state.cost or 0)) <= 0:
            break
        progress(state)
        try:
            reply = agent.ask(question.text, store.project, schema, money, cancel)
            if reply.cost is not None:
                state = state._replace(cost=(state.cost or 0) + reply.cost)
            if reply.tokens is not None:
                state = state._replace(tokens=(state.tokens or 0) + reply.tokens)
            if reply.error:
                raise ModelError(reply.error)
            state = _answered(store, state, question, reply.text)
        except CancelledError:
            return state._replace(cancelled=True)
        except MemtendError as error:
            return state._replace(error=str(error))
    return state


def _answered(store: Store, state: Run, question: Question | WeekQuestion, answer: str) -> Run:
    if isinstance(question, Question):
        outcomes = take_answer(store, answer, question, question.request)
        state = state._replace(done=state.done + len(question.due))
    else:
        outcomes = take_week_answer(store, answer, question.week, question)
        state = state._replace(waiting=state.waiting - 1)
    return state._replace(outcomes=(*state.outcomes, *outcomes))


def _offer(
    store: Store,
    references: Sequence[str],
    request: str,
    agent: Agent | None,
    room: int,
    budget: int,
) -> Offer:
    if (request := request.strip()) and not references:
        raise MemtendError("A request needs the entries that it is about.")
    store.catch_up()
    named = list(dict.fromkeys(_checkable_path(store, each) for each in references))
    survey = Survey(store)
    due = queue(survey, named)
    within: list[Question] = []
    for question in questions(survey, due, room, request):
        if (budget := budget - len(question.text)) < 0 and within:
            break
        within.append(question)
        if budget <= 0:
            break
    if request and len(within[0].text) > room:
        raise MemtendError(
            f"Those entries do not fit in one question of {room:,} characters. "
            "Name fewer, or raise verify.max_input."
        )
    return Offer(agent, within, len(due) - sum(len(question.due) for question in within))


def _checkable_path(store: Store, reference: str) -> str:
    entry = store.entry(reference)
    if not Sources(store).entry(entry.path):
        raise MemtendError(f"{entry.path} is no live entry of this folder: cannot ask about it.")
    return entry.path
