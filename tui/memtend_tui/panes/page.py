"""A file as it is read in a pane: what its header says, its body, and what is known of it."""

from collections.abc import Iterator, Sequence
from itertools import chain

from memtend.base.characters import one_line, spelt_out
from memtend.folder.header import Header, body_line, format_problem, read_header
from memtend.folder.header_values import LIST_KEYS, items_in
from memtend.folder.link_syntax import Link
from memtend.folder.links import relative_path
from memtend.text.tokens import rounded
from memtend_tui.snapshot import FileLoad, Page
from memtend_tui.untrusted import plain
from memtend_tui.widgets.highlighting import Span
from memtend_tui.widgets.rendering import Line, loses_text, render, render_phrase, styled

# In characters. Parsing takes a millisecond or two for each thousand, and raw text takes none.
_LONGEST_RENDERED = 100_000


def why_raw(page: Page) -> str:
    """Why the file cannot be rendered, if it cannot."""
    if len(page.text) > _LONGEST_RENDERED:
        return f"It has over {_LONGEST_RENDERED:,} characters."
    if problem := format_problem(page.text) or read_header(page.text).problem:
        return problem
    # Markdown would take the markers for a heading and a quotation.
    is_conflict = "\n=======" in page.text and "\n>>>>>>> " in page.text
    return "It holds the markers of a conflict." if is_conflict else ""


def page_lines(page: Page, title: str = "") -> list[Line] | None:
    """None if it has to be shown raw. Without a `title`, the body comes first. For a job."""
    if why_raw(page):
        return None
    header, start = read_header(page.text), body_line(page.text)
    *above, rest = page.text.split("\n", start)
    body = render(rest, start)
    fields = _fields(page.text, header) if title else {}
    if fields.get("name", Line()).text != title:
        fields.pop("name", None)
    head = list(_head(page, title, fields, body)) if title else []
    shown = {number for line in fields.values() for _, number in line.sources}
    others = [
        styled(spelt_out(text.rstrip()).expandtabs(4), "mark", source=number)
        for number, text in enumerate(above)
        if number not in shown and text.strip("\ufeff-. \t\r")
    ]
    # What stood under it is shown above.
    if not any(line.text.startswith(" ") for line in others):
        others = [line for line in others if line.text != "metadata:"]
    return [*head, *[Line()] * bool(head and body), *body, *section("header", others)]


def how_it_loads(loads: FileLoad | None) -> list[Line]:
    """What stands above an instruction file."""
    if not loads:
        return []
    facts = " · ".join([f"~{rounded(loads.tokens)} tokens", *loads.notes])
    return [*(styled(plain(text), "mark") for text in (*loads.ways, facts)), Line()]


def section(title: str, lines: Sequence[Line]) -> list[Line]:
    return [Line(), styled(f"── {title}", "mark"), *lines] if lines else []


def backlink(path: str, here: str) -> Line:
    label = plain(path)
    link = Link("markdown", relative_path(path, here), 0, len(label), 0, 0)
    return styled("← ", "mark").then(Line(label, links=(link,)))


def _fields(text: str, header: Header) -> dict[str, Line]:
    """The fields that the head shows, unless there is more on their lines, such as a comment."""
    found = {}
    for field in (each for top in chain(*header.blocks) for each in (top, *top.children)):
        key = field.key.lower()
        is_text = key in ("name", "description", "type") and field.value == header.get(key)
        if is_text or (key in LIST_KEYS and items_in(field.value) == header.get_items(key) != ()):
            written = text[field.start : text.index("\n", field.value_end)]
            if not loses_text(written, field.key + header.get(key)):
                first = text.count("\n", 0, field.start)
                sources = tuple((0, first + n) for n in range(written.count("\n") + 1))
                found[key] = Line(_one_line(header.get(key)), sources=sources)
    return found


def _head(page: Page, title: str, fields: dict[str, Line], body: Sequence[Line]) -> Iterator[Line]:
    def line(key: str, text: str, *roles: str) -> Line:
        return styled(text, *roles)._replace(sources=fields.get(key, Line()).sources, hanging="")

    # A file with no header is named after its first heading.
    if "name" in fields or not (body and body[0].text == title):
        yield line("name", title, "title")
    type = _one_line(page.entry.type) if page.entry else ""
    if badges := " · ".join(filter(None, [type, *map(plain, page.badges)])):
        marked = line("type", badges, "mark")
        yield marked._replace(spans=(*marked.spans, Span(0, len(type), "key")))
    header = read_header(page.text)
    if description := _one_line(header.get("description")):
        yield line("description", description, "italic")
    labelled = {}
    if hook := _one_line(page.hook or ""):
        labelled["index"] = (
            styled("the same", "mark") if hook == description else render_phrase(hook)
        )
    for key in LIST_KEYS:
        if items := header.get_items(key):
            labelled[key] = Line(" · ".join(map(_one_line, items)))
    for key, said in labelled.items():
        label = key.ljust(max(map(len, labelled)) + 2)
        whole = styled(label, "mark").then(said)._replace(hanging=" " * len(label))
        yield whole._replace(sources=fields[key].sources) if key in fields else whole


def _one_line(text: str) -> str:
    return one_line(spelt_out(text))
