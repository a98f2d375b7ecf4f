"""The status of an entry, from its header or from a marker that its author put in plain sight."""

import re

from memtend.folder.header import Header

_SPELLINGS = {
    "COMPLETE": "COMPLETE",
    "COMPLETED": "COMPLETE",
    "DONE": "COMPLETE",
    "HIGH PRIORITY": "HIGH PRIORITY",
    "STRATEGIC": "STRATEGIC",
    "ON HOLD": "ON HOLD",
    "PAUSED": "ON HOLD",
}
_MARKER = "(COMPLETED?|HIGH[ _-]PRIORITY|STRATEGIC|ON[ _-]HOLD)"
# A marker ends its phrase. In "the COMPLETE list" the capitals are only emphasis.
_PHRASE_ENDS = r"(?![\w?/]|-\w|[*_]* +(?!(?i:as of|since|until|on|pending)\b)[^\W\d])"
_IN_CAPITALS = rf"(?<![\w`\"'/=-]){_MARKER}{_PHRASE_ENDS}"
_IN_BRACKETS = rf"(?i)[(\[]{_MARKER}[)\]](?!\()"
_QUALIFIED = (
    r"(?i)(?:\b(?:not|never|no longer|yet|nearly|almost|mostly|partly|partially|was|be|if|when"
    r"|until|once|unless|as|or|(?:phase|step|stage|part) \w+)|%|n't)(?: \w+ is| is)?[ *]+$"
)
_DECLARED = rf"(?i)\W*+({_MARKER}|DONE|PAUSED){_PHRASE_ENDS}"
_STATUS_LINE = r"(?im)\n[^\w\n|]*+(?:current |project )?status[*_ ]*+(?::|\r?$)\s*+(.*)"
_SUPERSEDED = (
    rf"(?:^\W*+|(?:[(\[:—–]| -)[ *_]*+)SUPERSEDED(?=[*_]* (?i:by)\b|{_PHRASE_ENDS})"
    r"|(?i:^\W*+superseded(?: by\b|:)|[(\[]superseded[)\]])"
)
_MARKER_LINE = rf"(?m)\n(?! *[-*+] )[^\w\n|]*+{_MARKER}[^\w\n]*+$"


def status_of(header: Header, labels: list[str], opening: str) -> str:
    """One of `STATUSES`, or "".

    `labels` are titles and the like. `opening` is a line feed and the start of the body.
    """
    if _is_superseded(header, opening):
        return "SUPERSEDED"
    if declared := header.get("status"):
        return _declared(declared)
    if line := re.search(_STATUS_LINE, opening):
        labels = [line[1], *labels]
        if status := _declared(line[1]):
            return status
    for label in labels:
        if _may_hold_marker(label.upper()) and (status := _marked(label)):
            return status
    if _may_hold_marker(opening) and (line := re.search(_MARKER_LINE, opening)):
        return _spelled(line[1])
    return ""


def _is_superseded(header: Header, opening: str) -> bool:
    """Said of the whole entry. Further down, the word is about one paragraph."""
    declared = header.get("status")
    labels = [header.get("name"), header.get("description")]
    if "superseded" not in " ".join([declared, *labels, opening]).lower():
        return False
    if not declared and (line := re.search(_STATUS_LINE, opening)):
        declared = line[1]
    lines = [line for line in opening.splitlines() if line.strip()]
    top = lines[:2] if lines and lines[0].startswith("#") else lines[:1]
    is_declared = bool(re.match(r"(?i)\W*+superseded", declared))
    return is_declared or any(map(says_superseded, [*labels, *top]))


def says_superseded(label: str) -> bool:
    """Whether a title or the like says so of its own entry."""
    return bool(re.search(_SUPERSEDED, label.strip()))


def _may_hold_marker(text: str) -> bool:
    return "COMPLETE" in text or "PRIORITY" in text or "STRATEGIC" in text or "HOLD" in text


def _declared(text: str) -> str:
    match = re.match(_DECLARED, text)
    return _spelled(match[1]) if match else ""


def _marked(label: str) -> str:
    for match in re.finditer(_IN_CAPITALS, label):
        if not re.search(_QUALIFIED, label[max(0, match.start() - 40) : match.start()]):
            return _spelled(match[1])
    bracketed = re.search(_IN_BRACKETS, label)
    return _spelled(bracketed[1]) if bracketed else ""


def _spelled(marker: str) -> str:
    return _SPELLINGS.get(re.sub("[_-]", " ", marker.upper()), "")
