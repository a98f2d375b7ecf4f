"""The status of an entry, from its header or from a marker that its author put in plain sight."""

import re

from memtend.base.characters import one_line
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
_MARKER_LINE = rf"(?m)\n(?! *[-*+] )[^\w\n|#]*+{_MARKER}[^\w\n]*+$"
# A bold line among others of its kind heads a list.
_RANKED_LIST = r"(?im)^[^\w\n]*+(?:low|medium|normal)[ _-]priority[^\w\n]*+$"
_SECTION = r"(?i)\n#{1,6}[ \t]++(?!\W*+(?:current |project )?(?:status|summary|overview)\b)"
# These words bring in something other than the entry, and a marker after them is about that.
_TURNS_ELSEWHERE = (
    r"(?i)(?<![\w-])(?:not|no|instead|rather|than|unlike|over|vs|versus|but|while|whereas|which"
    r"|that|whose|because|since|after|once|see|per|cf|ignore|avoid|skip|disregard|drop"
    r"|follow(?:s|ing|-up)?|replac(?:es?|ing|ement)|supersed(?:es?|ing)|successor|needs|requires"
    r"|(?:blocked|depends|builds|built|based|waits|waiting) (?:on|by|for))(?![\w-])|n['\u2019]t\b"
)
_CLAUSE_ENDS = r"[;:(\[—–|。]|[.!?] | - "
# A file, a link, code, a numbered document or `the old guide`, at the end of a longer text.
_NAMES_A_THING = r"(?i) (?:\S*[\d`/]\S*|\S+\.\w+|\S*\]\S*|(?:the|old|older|earlier)(?: \S+){1,3})\Z"
_WORK_REMAINS = r"(?i)\b(?:still|pending|remain(?:s|ing)|next|to ?do|in progress|not yet)\b"
# No title or description leads up to its own marker for longer than this.
_LONGEST_LEAD = 300


def status_of(header: Header, title: str, opening: str) -> str:
    """One of `STATUSES`, or "".

    `opening` is a line feed and the start of the body, less the heading that is its `title`.
    """
    labels = [header.get("name") or header.get("title"), title, header.get("description")]
    # What stands in a section is about that section.
    if "\n#" in opening:
        opening = re.split(_SECTION, opening, maxsplit=1)[0]
    if _is_superseded(header, labels, opening):
        return "SUPERSEDED"
    if declared := header.get("status"):
        return _declared(declared)
    # A rule speaks about statuses ("never report COMPLETE") without having one.
    if header.get("type").strip().lower() == "feedback":
        labels = []
    if line := re.search(_STATUS_LINE, opening):
        labels = [line[1], *labels]
        if status := _declared(line[1]):
            return status
    for label in labels:
        if _may_hold_marker(label.upper()) and (status := _marked(one_line(label))):
            return status
    if _may_hold_marker(opening) and (line := re.search(_MARKER_LINE, opening)):
        return "" if re.search(_RANKED_LIST, opening) else _spelled(line[1])
    return ""


def is_marker(text: str) -> bool:
    """Whether the text is a status and nothing else."""
    words = re.sub(r"[\W_]+", " ", text).strip().upper()
    return words in _SPELLINGS or words == "SUPERSEDED"


def says_superseded(label: str) -> bool:
    """Whether a title, a description or an index line's text says so of its own entry."""
    label = label.strip()
    match = re.search(_SUPERSEDED, label)
    if not match:
        return False
    return _is_about_the_entry(label, match.start() + match[0].lower().index("superseded"))


def _is_superseded(header: Header, labels: list[str], opening: str) -> bool:
    """Said of the whole entry. Further down, the word is about one paragraph."""
    declared = header.get("status")
    if "superseded" not in " ".join([declared, *labels, opening]).lower():
        return False
    if not declared and (line := re.search(_STATUS_LINE, opening)):
        declared = line[1]
    top = opening.strip().partition("\n")[0]
    is_declared = bool(re.match(r"(?i)\W*+superseded", declared))
    return is_declared or any(map(says_superseded, [*labels, top]))


def _is_about_the_entry(label: str, start: int) -> bool:
    """Whether the marker at `start` opens the label, or follows one phrase with one subject."""
    if start > _LONGEST_LEAD:
        return False
    lead = re.sub(r"^\W+", "", label[:start])
    subject = re.sub(r"[^\w`\]]+\Z", "", lead)
    joint = lead[len(subject) :]
    if re.search(_TURNS_ELSEWHERE, subject) or re.search(_CLAUSE_ENDS, subject):
        return False
    if re.search(r"[—–]| - ", joint):
        return True
    # Brackets cling to the words just before them.
    clings = "(" in joint or "[" in joint
    return "," not in subject and not (clings and re.search(_NAMES_A_THING, subject))


def _may_hold_marker(text: str) -> bool:
    return "COMPLETE" in text or "PRIORITY" in text or "STRATEGIC" in text or "HOLD" in text


def _declared(text: str) -> str:
    match = re.match(_DECLARED, text)
    return _spelled(match[1]) if match else ""


def _marked(label: str) -> str:
    match = re.search(_IN_CAPITALS, label) or re.search(_IN_BRACKETS, label)
    if not match or not _is_about_the_entry(label, match.start(1)):
        return ""
    if re.search(_QUALIFIED, label[max(0, match.start() - 40) : match.start()]):
        return ""
    status = _spelled(match[1])
    return "" if status == "COMPLETE" and re.search(_WORK_REMAINS, label) else status


def _spelled(marker: str) -> str:
    return _SPELLINGS.get(re.sub("[_-]", " ", marker.upper()), "")
