"""One header value: read as its author meant it, and written so that no reader mistakes it."""

import re
from typing import Any, Literal, NamedTuple, TypeAlias

Value: TypeAlias = "str | list[Value] | dict[str, Value]"
Scalar: TypeAlias = str | int | float
Writable: TypeAlias = Scalar | tuple[str, ...]

# "loose": strict YAML rejects or misreads the text. "hash": strict YAML cuts it at a `#`.
FlawKind = Literal[
    "loose", "hash", "repeated", "stacked", "broken", "complex", "unclosed", "oversized", "lone_cr"
]

MAX_DEPTH = 20

_PROSE_KEYS = ("name", "description", "title")
# Their items are patterns and phrases, which are seldom quoted where YAML would need it.
LIST_KEYS = ("when", "commands", "files")
_NULLS = ("", "~", "null", "Null", "NULL")
_KEYWORDS = ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
_CLOSERS = {'"': '"', "'": "'", "[": "]", "{": "}"}
# Stricter than YAML, so that `PR #12` and `#ops` are text.
_COMMENT = re.compile(r"[ \t]#(?!\S)")
_QUOTED = re.compile(r"""(?s)("(?>(?:[^"\\]++|\\.)*)"|'(?>(?:[^']++|'')*)')(?>(?:\s++#[^\n]*+)*)""")
# Up to a comma or the end of the line, unless that is within quotes, braces or brackets.
_ITEM = (
    r"""(?:"(?:[^"\\\n]|\\.)*"|(?<!\w)'[^'\n]*'|\{[^{}\n]*\}|\[[^][\n]*\]|(?<=\d),(?=\d)"""
    r"|[^,，、\n])+"
)


class ParsedValue(NamedTuple):
    """`length` is how much of the source is the value, as opposed to a comment after it."""

    value: Value
    length: int
    flaw: FlawKind | None = None


class _TooComplexError(Exception):
    pass


def read_value(key: str, source: str, indent: int) -> ParsedValue:
    """Read what follows the colon of a key that is `indent` columns in. Scalars stay text."""
    written = source.lstrip()
    if _is_plain(written):
        return ParsedValue(written, len(source))
    is_prose = key.lower() in _PROSE_KEYS
    if quoted := _QUOTED.fullmatch(written):
        length = len(source) - len(written) + quoted.end(1)
        return ParsedValue(_unquote(quoted[1]), length)
    is_block = re.match(r"[|>][-+\d]{0,2}[ \t]*(?:#.*)?\r?(?:\n|$)", written)
    starts_below = "\n" in source and source.partition("\n")[0].strip()[:1] in ("", "#")
    if key.lower() in LIST_KEYS and (items := _read_list(source, indent)):
        return items
    if is_block or starts_below or (written.startswith(("[", "{", "&", "!")) and not is_prose):
        try:
            value = _load(source, indent)
        except _TooComplexError:
            return ParsedValue("", len(source), "complex")
        if value is not None and (is_block or not (is_prose or isinstance(value, str))):
            return ParsedValue(value, len(source))
        if is_block:
            return ParsedValue(_fold(written.partition("\n")[2]), len(source), "loose")
    return _read_literally(source, is_prose, indent)


def write_value(value: Writable, *, quoted: bool = False) -> str:
    """YAML for `value`, on one line."""
    if isinstance(value, tuple):
        items = (write_value(it, quoted=not re.fullmatch(r"[\w ./*-]+", it)) for it in value)
        return f"[{', '.join(items)}]"
    if not isinstance(value, str):
        return str(value)
    if not quoted and _is_safe_unquoted(value):
        return value
    import json

    # JSON strings are YAML, except that these characters must be escaped as well.
    return re.sub(
        "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]",
        lambda match: f"\\u{ord(match[0]):04x}",
        json.dumps(value, ensure_ascii=False),
    )


def texts_in(value: Value) -> list[str]:
    """The text of a scalar, or of every item of a list."""
    if isinstance(value, list):
        return [text for item in value for text in texts_in(item)]
    return [value] if value and isinstance(value, str) else []


def items_in(value: Value) -> tuple[str, ...]:
    """The distinct items of a list, or of a text with commas or lines. Each is one line."""
    if not value:
        return ()
    texts = _split(value) if isinstance(value, str) else texts_in(value)
    return tuple(dict.fromkeys(filter(None, (" ".join(text.split()) for text in texts))))


def _split(text: str) -> list[str]:
    return [_bare(item) for item in re.findall(_ITEM, text)]


def _bare(item: str) -> str:
    """An item without its bullet, and its quotes or backticks."""
    item = item.strip().removeprefix("- ").lstrip()
    if quoted := _QUOTED.fullmatch(item):
        return _unquote(quoted[1])
    return item[1:-1] if re.fullmatch("`[^`]+`", item) else item


def _read_list(source: str, indent: int) -> ParsedValue | None:
    """A list of texts, also where YAML sees an alias in `*.py`, or a mapping in `error: 137`."""
    written = re.sub(r"(?m)^[ \t]*#.*", "", source).strip()
    if re.match(r"-\s", written):
        if re.search(rf"\n[ \t]{{0,{indent}}}[^\s#-]", source):
            return None
        bullets = re.split(r"(?m)^[ \t]*-(?=\s|\Z)", written)[1:]
        items = [_bare(_fold(bullet)) for bullet in bullets]
    elif written.startswith("[") and written.endswith("]"):
        items = _split(_fold(written[1:-1]))
    else:
        return None
    try:
        strict = _load(source, indent)
    except _TooComplexError:
        strict = None
    if isinstance(strict, list) and all(isinstance(item, str) for item in strict):
        return ParsedValue(strict, len(source))
    return ParsedValue([*items], len(source), None if strict else "loose")


def _is_plain(text: str) -> bool:
    """Whether YAML sees no syntax in `text`. That is most values, and they need no parser."""
    return (
        text[:1].isalnum()
        and text[-1] not in ": "
        and not ("\n" in text or "#" in text or ": " in text or text in _NULLS)
    )


def _is_safe_unquoted(text: str) -> bool:
    # Numbers and dates start with a digit, and some readers end the header at any `---`.
    stays_text = text[:1].isalpha() and text.lower() not in _KEYWORDS
    return stays_text and _is_plain(text) and text.isprintable() and "---" not in text


def _unquote(quoted: str) -> str:
    inside = quoted[1:-1]
    if "\n" in inside or "\\" in inside or "''" in inside:
        value = _load(" " + quoted, 0)
        if isinstance(value, str):
            return value
    return inside


def _read_literally(source: str, is_prose: bool, indent: int) -> ParsedValue:
    if not is_prose and (comment := _COMMENT.search(source, source.rfind("\n") + 1)):
        source = source[: comment.start()].rstrip()
    text = _fold(source)
    if text in _NULLS:
        return ParsedValue("", len(source))
    never_closes = text[0] in _CLOSERS and _CLOSERS[text[0]] not in text[1:]
    runs_on = "\n" in source and re.search(rf"\n[ \t]{{0,{indent}}}[^\s#]", source)
    if never_closes or runs_on:
        return ParsedValue(_fold(re.split(r"\n\r?\n", source)[0]), len(source), "broken")
    if ": " in text or text[-1] == ":" or text[0] in "\"'`[]{}*&!|>%@," or text[:2] in ("- ", "? "):
        return ParsedValue(text, len(source), "loose")
    return ParsedValue(text, len(source), "hash" if " #" in text or text[0] == "#" else None)


def _fold(source: str) -> str:
    return " ".join(filter(None, map(str.strip, source.split("\n"))))


def _load(source: str, indent: int) -> "Value | None":
    """The value as strict YAML reads it, or None if it is not YAML."""
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    # The base loader converts nothing, so `no`, dates and numbers stay as they were written.
    loader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    document = f"{' ' * indent}key:{source}"
    try:
        # Deep nesting overflows the C loader's stack, and aliases multiply without bound.
        depth = 0
        for event in yaml.parse(document, loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH or (isinstance(event, yaml.AliasEvent) and "&" in source):
                raise _TooComplexError
        loaded: dict[str, Value] = YAMLHandler().load(document, Loader=loader)
    except (yaml.YAMLError, ValueError) as error:
        # Recent releases of libyaml have a limit of their own, and may reach it first.
        if "nesting" in str(getattr(error, "problem", "")):
            raise _TooComplexError from error
        return None
    return loaded.get("key") if len(loaded) == 1 else None
