"""An index's habits: how it writes a line, and which section a line belongs in."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, partial

from memtend.base.characters import one_line
from memtend.folder.index_outline import Block, Outline, Pointer, Section, cells
from memtend.folder.layout import stem_of
from memtend.folder.link_syntax import destination
from memtend.folder.links import relative_path
from memtend.text.markdown import Edit

_TYPE_WORDS = {
    "user": r"\busers?\b|用户|ユーザー|사용자",
    "feedback": r"\bfeedbacks?\b|反馈|フィードバック|피드백",
    "project": r"\bprojects?\b|\bprojekte?\b|项目|プロジェクト|프로젝트",
    "reference": r"\breferences?\b|\breferenz(?:en)?\b|参考|참고",
}
_MOST_TITLE_WORDS = 4
_CATCH_ALL = ("other", "misc", "miscellaneous", "general")


def type_of_section(heading: str) -> str:
    """The type that a heading names, or "" if it names none, or several."""
    title = heading.partition("(")[0].casefold()
    named = [type for type, pattern in _TYPE_WORDS.items() if re.search(pattern, title)]
    is_short = len(re.findall(r"\w+", title)) <= _MOST_TITLE_WORDS
    return named[0] if len(named) == 1 and is_short else ""


def titled_section(outline: Outline, title: str) -> Section:
    """The section with this heading, whether or not the index has it yet."""
    title = one_line(title)
    found = (section for section in outline.sections if section[-1].lower() == title.lower())
    return next(found, (title,))


def typed_section(outline: Outline, type: str) -> Section:
    """The section for a type, or else the one that would sit beside the other types' sections."""
    type = one_line(type).lower()
    sections = outline.sections
    for section in sorted(sections, key=lambda section: len(section[-1])):
        if type in (type_of_section(section[-1]), section[-1].lower().removesuffix("s")):
            return section
    title = type.capitalize() or "Other"
    for section in sections:
        if type_of_section(section[-1]):
            return (*section[:-1], title.lower() if section[-1].islower() else title)
    return (title,)


def fitting_sections(outline: Outline, entries: Iterable[tuple[str, str]]) -> list[Section]:
    """Where each (path, type) belongs."""
    sections = outline.sections
    in_use = {block.section for block in outline.blocks if block.owners}
    sorted_by_type = any(type_of_section(section[-1]) for section in sections)
    catch_all = next((section for section in sections if section[-1].lower() in _CATCH_ALL), None)
    alike: dict[str, Counter[Section]] = {}
    for block in outline.blocks:
        for owner in block.owners:
            alike.setdefault(_group(owner), Counter())[block.section] += 1
    titled = {section[-1].lower(): section for section in reversed(sections)}
    typed = cache(partial(typed_section, outline))
    existing = set(sections)

    def fitting(path: str, type: str) -> Section:
        group = _group(path)
        if "/" in path and (by_folder := titled.get(one_line(group).lower())):
            return by_folder
        if typed(type) in existing:
            return typed(type)
        if not sections or (len(in_use) == 1 and not sorted_by_type):
            return next(iter(in_use), ())
        if group in alike and ("/" in path or group == type):
            return alike[group].most_common(1)[0][0]
        return catch_all or typed(type)

    return [fitting(path, type) for path, type in entries]


def new_line(outline: Outline, section: Section, path: str, title: str, hook: str) -> str:
    return new_lines(outline, section, [(path, title, hook)])[0]


def new_lines(
    outline: Outline, section: Section, entries: Iterable[tuple[str, str, str]]
) -> list[str]:
    """For each (path, title, hook), a line like those of the section, or like the other bullets."""
    entries = [
        (relative_path(path, outline.path), one_line(title) or stem_of(path), hook)
        for path, title, hook in entries
    ]
    listed = [block for block in outline.blocks if block.pointers]
    neighbours = [block for block in listed if block.section == section]
    if neighbours and neighbours[-1].kind == "row":
        return [_new_row(outline, neighbours[-1], *entry) for entry in entries]
    models = [block for block in neighbours or listed if block.kind != "row"]
    indent = min((block.indent for block in models), default=0)
    models = [block for block in models if block.indent == indent]
    markers = [outline.text[block.start : block.content] for block in models]
    marker = _commonest([re.sub(r"\d+", "1", marker) for marker in markers], "- ")
    last = re.search(r"\d+", markers[-1]) if neighbours else None
    form = _commonest([_form(outline, block.pointers[0]) for block in models], "[{title}]({url})")
    separator = separator_of(outline)
    lines = []
    for number, (path, title, hook) in enumerate(entries, int(last[0]) + 1 if last else 1):
        tail = separator + text if (text := hook_text(hook)) else ""
        start = marker.replace("1", str(number))
        lines.append(start + _link(form, path, title) + tail + outline.newline)
    return lines


def separator_of(outline: Outline) -> str:
    """What the index puts between a link and its hook."""
    separators = [
        outline.text[pointer.link_end : pointer.hook_start]
        for block in outline.blocks
        if block.kind != "row"
        for pointer in block.pointers
    ]
    return _commonest([each for each in separators if each and "\n" not in each], " — ")


def hook_text(hook: str, in_table: bool = False) -> str:
    """The hook on one line, unable to open a comment or to end its cell."""
    return re.sub(r"(?<!\\)(<!--|\|)" if in_table else r"(?<!\\)(<!--)", r"\\\1", one_line(hook))


def insertion(outline: Outline, section: Section, *items: str) -> Edit:
    """Puts lines at the end of a section's list, adding the heading if the index lacks it."""
    newline, lines = outline.newline, "".join(items)
    blocks = [block for block in outline.blocks if block.section == section]
    listed = [number for number, block in enumerate(blocks) if block.pointers]
    if listed:
        last = listed[-1]
        loose = len(listed) > 1 and outline.blank_before(blocks[last].start)
        if loose and listed[-2] == last - 1:
            lines = "".join(newline + item for item in items)
        while last + 1 < len(blocks) and blocks[last + 1].indent > blocks[listed[-1]].indent:
            last += 1
        return Edit(blocks[last].end, blocks[last].end, lines)
    below_heading = newline * _pads_headings(outline)
    if blocks or not section:
        position = end_of(outline, section, nested=False)
        last_kind = blocks[-1].kind if blocks else "bullet"
        gap = {"heading": below_heading if section else newline, "bullet": ""}
        lines = gap.get(last_kind, newline) + lines
        return Edit(position, position, lines)
    position = end_of(outline, section[:-1], nested=True)
    heading = "#" * _heading_level(outline, len(section)) + f" {section[-1]}{newline}"
    return Edit(position, position, newline * bool(position) + heading + below_heading + lines)


def end_of(outline: Outline, section: Section, *, nested: bool) -> int:
    """Where a section's last text ends, with or without the sections inside it."""
    inside = not section
    end = len(outline.text)
    for block in outline.blocks:
        if (block.section[: len(section)] if nested else block.section) == section:
            inside = True
        elif inside:
            end = block.start
            break
    return outline.before_blank_lines(end)


def _group(path: str) -> str:
    """The subfolder, or else the first word of the file name, which is often the type."""
    return path.rpartition("/")[0] or re.split(r"[-_]", path)[0]


def _heading_level(outline: Outline, depth: int) -> int:
    headings = (block for block in outline.blocks if block.kind == "heading")
    model = next((block for block in headings if len(block.section) == depth), None)
    return outline.text.count("#", model.start, model.content) if model else depth + 1


def _pads_headings(outline: Outline) -> bool:
    headings = [block for block in outline.blocks if block.kind == "heading" and block.section]
    return bool(headings) and all(outline.blank_after(block.end) for block in headings)


def _commonest(values: list[str], default: str) -> str:
    return Counter(values).most_common(1)[0][0] if values else default


def _form(outline: Outline, pointer: Pointer) -> str:
    link = pointer.link
    if link.kind == "wiki":
        form = "[[{stem}]]"
    elif link.kind == "mention":
        form = "`{path}`" if link.quoted else "{path}"
    else:
        label = "{path}" if link.label.endswith(".md") else "{title}"
        form = f"[{label}]({'./' * link.target.startswith('./')}{{url}})"
    emphasis = outline.text[pointer.start : link.start].strip("~")
    return emphasis + form + emphasis[::-1]


def _link(form: str, path: str, title: str) -> str:
    if not re.fullmatch(r"\w[\w./-]*", path):  # only a Markdown link can carry any path
        form = "[{title}]({url})"
    title = re.sub(r"[\\\[\]<|`]" if title.count("`") % 2 else r"[\\\[\]<|]", r"\\\g<0>", title)
    return form.format(title=title, path=path, stem=path[: -len(".md")], url=destination(path))


def _new_row(outline: Outline, model: Block, path: str, title: str, hook: str) -> str:
    pointer = model.pointers[0]
    texts = []
    for start, end in cells(outline.text, model.content, model.end):
        if start <= pointer.start < end:
            texts.append(_link(_form(outline, pointer), path, title))
        else:
            texts.append(hook_text(hook, in_table=True) if start == pointer.hook_start else "")
    return f"| {' | '.join(texts)} |{outline.newline}"
