"""What the user's agent proposed: the diff beside its evidence, and editing it first."""

from collections.abc import Callable, Mapping
from functools import partial

from rapidfuzz.distance import Postfix, Prefix
from textual import on
from textual.app import ComposeResult
from textual.containers import Container, Vertical, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from memtend.base.characters import printable
from memtend.base.errors import MemtendError
from memtend.folder.layout import is_instruction_file
from memtend.history.records import Operation
from memtend.inbox.edits import Edit, Proposal, draft_proposal, edits_for_side, proposed_texts
from memtend.machine.instruction_edits.citations import names_with_sharing
from memtend.store.store import Store
from memtend.text.secrets import mask
from memtend_tui.files import Files
from memtend_tui.jobs import job, run
from memtend_tui.screens.diff import plan_diff
from memtend_tui.screens.subscreen import Subscreen, if_answered
from memtend_tui.untrusted import plain
from memtend_tui.widgets.bars import KeyBar, offer
from memtend_tui.widgets.dialogs import Choose
from memtend_tui.widgets.diff import DiffView, Line, compare
from memtend_tui.widgets.editor import Editor

# Accepts the proposal with these whole files in place of the proposed ones.
Accept = Callable[[Mapping[str, str]], Operation | None]

# For a screen's `CSS`, because a widget's own rules cannot override those of `.pane`.
PROPOSAL_CSS = """
ProposalView {
    layout: horizontal;
    #evidence { width: 2fr; padding: 0 1; }
    DiffView.pane { width: 3fr; border-title-color: $foreground; border-title-style: bold; }
    .source { margin-top: 1; text-wrap: nowrap; text-overflow: ellipsis; }
    .quote { padding-left: 1; border-left: solid $border-blurred; }
    &.-narrow { layout: vertical; }
    &.-narrow #evidence { height: auto; max-height: 60%; }
}
"""
_BESIDE = 72
# The characters left on either side of a change in an abridged line.
_AROUND = 40


def heading_of(proposal: Proposal) -> str:
    return "your request" if proposal.request else proposal.verdict


def proposal_diff(store: Store, proposal: Proposal) -> list[Line]:
    """What accepting changes. With no edit, what follows from each side."""
    if proposal.edits:
        return list(map(abridged, plan_diff(store, partial(draft_proposal, id=proposal.id))))
    lines = []
    for side in range(len(proposal.sides)):
        lines.append(Line("", f"If {side + 1} is right:"))
        try:
            edits = edits_for_side(store.history, proposal, side)
            lines += [line for edit in edits for line in _removal(store, edit)]
            if not edits:
                lines.append(Line(" ", "Memory stays as it is, and counts as confirmed."))
        except MemtendError as error:
            lines.append(Line(" ", plain(str(error))))
        lines.append(Line("", ""))
    return lines or [Line("", "No edit is proposed. Edit the entry, or reject this.")]


def abridged(line: Line) -> Line:
    """An edited line without the distant parts that both versions share."""
    text, other = line.text, line.counterpart
    if other is None:
        return line
    same = Prefix.similarity(text, other)
    same_end = Postfix.similarity(text[same:], other[same:])
    start, end = (each - _AROUND if each > 2 * _AROUND else 0 for each in (same, same_end))
    ours, theirs = (
        "…" * bool(start) + each[start : len(each) - end] + "…" * bool(end)
        for each in (text, other)
    )
    return Line(line.sign, ours, theirs)


def _removal(store: Store, edit: Edit) -> list[Line]:
    if edit.action == "archive":
        return [Line("-", f"{plain(edit.path)} is archived.")]
    name = names_with_sharing(store, [edit.path]) if is_instruction_file(edit.path) else edit.path
    return [Line(" ", plain(name)), *compare(mask(edit.old), "")]


class ProposalView(Container):
    """`keys` are the ids of the screen's actions that accept, and that choose either side."""

    def __init__(self, store: Store, keys: tuple[str, str, str]) -> None:
        super().__init__()
        self._store = store
        self._accept, *self._sides = keys
        self._shown: tuple[int, str] | None = None
        self._evidence = VerticalScroll(id="evidence", classes="pane", can_focus=False)
        self._diff = DiffView().add_class("pane")

    def compose(self) -> ComposeResult:
        yield self._evidence
        yield self._diff

    def on_resize(self) -> None:
        self.set_class(self.size.width < _BESIDE, "-narrow")

    def show(self, proposal: Proposal, outcome: str = "") -> None:
        """`outcome` is what has become of it, if it is decided."""
        if (proposal.id, outcome) != self._shown:
            self._shown = proposal.id, outcome
            self._evidence.border_title = Content.styled(
                heading_of(proposal).capitalize(), "bold $warning"
            )
            self._evidence.remove_children()
            self._evidence.mount_all(self._case(proposal))
            self._evidence.scroll_home(animate=False)
            self._diff.clear()
        if outcome:
            self._diff.border_title = Content(f"✓ {outcome}")
            self._diff.show(list)
            return
        title = offer(self.app, self._accept, plain(proposal.label))
        self._diff.border_title = title if proposal.edits else Content("Which is right?")
        self._diff.show(partial(proposal_diff, self._store, proposal))

    def turn_page(self, step: int) -> None:
        for part in (self._evidence, self._diff):
            part.scroll_relative(y=step * part.size.height, animate=False)

    def _case(self, proposal: Proposal) -> list[Static]:
        asked = f"“{mask(proposal.request)}”\n" if proposal.request else ""
        why = Content.assemble(printable(asked), (plain(proposal.why or proposal.path), "bold"))
        parts = [Static(why)]
        for number, quote in enumerate(proposal.evidence):
            where = plain(quote.file) + ("" if quote.in_memory else ", in the project")
            source = Content.styled(where, "$text-muted")
            if number < len(proposal.sides):
                source = offer(self.app, self._sides[number], "") + source
            parts.append(Static(source, classes="source"))
            parts.append(Static(Content(printable(mask(quote.text))), classes="quote"))
        return parts


class ProposalEditor(Subscreen[Operation | None]):
    """One file as the proposal would leave it. Saving accepts the whole proposal."""

    def __init__(self, store: Store, path: str, text: str, accept: Accept) -> None:
        super().__init__()
        self._path, self._text, self._accept = path, text, accept
        self._editor = Editor(Files(store))

    def compose(self) -> ComposeResult:
        with Vertical(self._editor, classes="pane") as pane:
            pane.border_title = Content(f"{plain(self._path)}, as proposed")
            pane.border_subtitle = offer(self.app, "save", "accepts the proposal with this text")
        yield KeyBar()

    def on_mount(self) -> None:
        try:
            self._editor.open(self._path, self._text, create=self._save)
        except MemtendError as error:
            self.notify(plain(str(error)), severity="error", markup=False)
            self.dismiss()

    def _save(self, text: str) -> Operation:
        if not (operation := self._accept({self._path: text})) or not operation.paths:
            raise MemtendError(f"{self._path} has changed meanwhile, or already has this text.")
        return operation

    @on(Editor.Saved)
    def _saved(self, saved: Editor.Saved) -> None:
        self._editor.close()
        self.dismiss(saved.operation)

    @on(Editor.Closed)
    def _give_up(self) -> None:
        self.dismiss()


@job("Opening the editor", holds_keys=True)
async def edit_proposal(
    owner: Widget, store: Store, id: int, accept: Accept, then: Callable[[Operation], object]
) -> None:
    """`then` is called if the person saves."""
    texts = await run(proposed_texts, store, id)

    def edit(path: str) -> None:
        owner.app.push_screen(ProposalEditor(store, path, texts[path], accept), if_answered(then))

    if len(texts) == 1:
        edit(*texts)
    else:
        files = [(path, path) for path in texts]
        owner.app.push_screen(Choose("Edit which file?", files), if_answered(edit))
