"""A resumed session still holds its brief, so it is given only what has changed."""

import re
import time
import zlib

from memtend.agent.brief.compose import Brief, Section
from memtend.base.characters import encode, utf16_length
from memtend.base.clock import DAY
from memtend.history.agent_sessions import AgentSession

# No entry's path starts with a slash, so a session can keep these with the paths it was given.
_MARK = "/brief/"
# An age, on a line or in a title, and the signs that come and go with it.
_AGE = r"(?:all from )?(?:just now|\d+ \w+ ago)|[(), ]"
_ONLY_CHANGES = "Your earlier brief holds, but for what follows."


def given_with(brief: Brief, earlier: tuple[str, ...] = ()) -> tuple[str, ...]:
    """What a session holds once it has this brief, on top of what it was given `earlier`."""
    kept = (each for each in earlier if not each.startswith(_MARK))
    marks = (_mark(section, piece) for section in brief.sections for piece in section.pieces)
    return tuple(dict.fromkeys((*kept, *brief.paths, *marks)))


def news_in(brief: Brief, session: AgentSession) -> str:
    """The part of the brief that the session lacks. After a day away, that includes the date."""
    known = {each for each in session.given if each.startswith(_MARK)}
    if not (known and brief.sections):
        return brief.text
    top, changed = brief.sections[0].text, []
    for section in brief.sections:
        if new := [piece for piece in section.pieces if _mark(section, piece) not in known]:
            changed.append("\n".join([f"## {section.title}", *new]))
    if not changed:
        return top if brief.notices or time.time() - session.active >= DAY else ""
    news = "\n\n".join([f"{top}\n{_ONLY_CHANGES}", *changed])
    return min(brief.text, news, key=utf16_length)


def _mark(section: Section, piece: str) -> str:
    """Growing older is no change."""
    ageless = re.sub(_AGE, "", f"{section.title}\n{piece}")
    return f"{_MARK}{zlib.crc32(encode(ageless)):x}"
