"""The fields above the editor's text: an entry's name, description, type, cues and index line."""

from textual import events
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from memtend.base.characters import newline_of, one_line
from memtend.base.errors import MemtendError
from memtend.store.form import Form, filled, read_form
from memtend_tui.widgets.markdown_area import MarkdownArea


class Field(MarkdownArea):
    """One line of text, wrapped."""

    class Entered(Message):
        """Enter was pressed."""

    def __init__(self, label: str, placeholder: str = "") -> None:
        super().__init__()
        self.label = Static(label)
        self.placeholder = placeholder

    def hold(self, value: str, shown: bool) -> None:
        self.display = self.label.display = shown
        if value != one_line(self.file_text):
            self.load_file(value)

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            event.stop()
            event.prevent_default()
            self.post_message(self.Entered())

    def on_focus(self) -> None:
        self.label.add_class("-current")

    def on_blur(self) -> None:
        self.label.remove_class("-current")
        self.scroll_home(animate=False)


class EntryForm(Widget):
    """Holds a file, in fields and a body or else raw, and gives it back with the edits in it."""

    DEFAULT_CSS = """
    EntryForm {
        height: 1fr;

        & > Widget.fields {
            layout: grid;
            grid-size: 2;
            grid-columns: 12 1fr;
            grid-rows: auto;
            height: auto;
            border-bottom: solid $border-blurred;
        }
        .fields > Static { padding-left: 1; color: $text-muted; }
        .fields > Static.-current { color: $primary; text-style: bold; }
        Field { height: auto; max-height: 3; }
        Field:focus { max-height: 6; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self.area = MarkdownArea()
        self.fields = (
            Field("name"),
            Field("description"),
            Field("type", "such as project"),
        )
        self.hook = Field("index")
        self.cues = (
            Field("when", "phrases, with commas"),
            Field("commands", "such as git stash*"),
            Field("files", "such as db/**"),
        )
        self._grid = Widget(classes="fields")
        # The text that the fields and the body are spliced into. None while it is edited raw.
        self._frame: str | None = None

    def assemble(self) -> None:
        """In place of `compose`, which would come too late for keys that are typed ahead."""
        self.mount(self._grid, self.area)
        self._grid.mount_all(
            part for each in (*self.fields, *self.cues, self.hook) for part in (each.label, each)
        )

    @property
    def _parts(self) -> tuple[MarkdownArea, ...]:
        """In the order of a `Form`."""
        return (*self.fields, self.area, *self.cues)

    @property
    def is_raw(self) -> bool:
        return self._frame is None

    @property
    def text(self) -> str:
        """Raises MemtendError if a field cannot go into the header."""
        if self._frame is None:
            return self.area.file_text
        return filled(self._frame, Form._make(each.file_text for each in self._parts))

    @property
    def any_text(self) -> str:
        """As `text`, or else all that was typed, in whatever shape."""
        try:
            return self.text
        except MemtendError:
            values = dict(zip(Form._fields, (it.file_text for it in self._parts), strict=True))
            body = values.pop("body")
            return "".join(f"{key}: {value}\n" for key, value in values.items() if value) + body

    @property
    def lines_above(self) -> int:
        """How many lines of the file come before the first of the text area."""
        return max(self.any_text.count("\n") - self.area.document.line_count + 1, 0)

    def load(self, text: str, *, raw: bool) -> None:
        """Raw also if the header does not allow otherwise."""
        form = None if raw else read_form(text)
        self._frame = text if form else None
        body = form.body if form else text
        # Loading clears the undo history, which an ordinary save should keep.
        if body != self.area.file_text or self.area.newline != newline_of(text):
            self.area.load_file(body, newline_of(text))
        for part, value in zip(self._parts, form or ("",) * len(Form._fields), strict=True):
            if isinstance(part, Field):
                part.hold(value, shown=bool(form))
        self._grid.display = bool(form) or self.hook.display

    def load_hook(self, hook: str, *, shown: bool, placeholder: str) -> None:
        self.hook.hold(hook, shown)
        self.hook.placeholder = placeholder
        self._grid.display = shown or not self.is_raw

    def forget_edits(self) -> None:
        """So that undo cannot bring back the text of another file."""
        for each in (*self._parts, self.hook):
            each.history.clear()

    def step(self, by: int, *, around: bool = True) -> None:
        """Move the focus to the next (1) or previous (-1) part."""
        parts = [each for each in (*self.fields, *self.cues, self.hook, self.area) if each.display]
        place = by + next((n for n, each in enumerate(parts) if each is self.screen.focused), -1)
        if around or 0 <= place < len(parts):
            self.screen.set_focus(part := parts[place % len(parts)])
            if part is not self.area:
                part.move_cursor(part.document.end)

    def on_markdown_area_left(self, event: MarkdownArea.Left) -> None:
        self.step(event.step, around=False)

    def on_field_entered(self) -> None:
        """The index line and the cues are optional, so enter passes over empty ones."""
        self.step(1)
        for optional in (*self.cues, self.hook):
            if self.screen.focused is optional and not optional.text:
                self.step(1)
