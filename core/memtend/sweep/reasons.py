"""Patterns for an entry's Why and How to apply labels, in several languages.

Search a line feed followed by the body: the patterns find the start of a line by its line feed,
which is far quicker than `^`.
"""

import re

_LINE_START = r"\n[ \t>#*_+\d.-]{0,12}+"
_WHY = r"why|reasons?|rationale|motivation|warum|grund|begründung|neden|gerekçe|pourquoi|por qué"
_WHY_UNSPACED = "为什么|為什麼|为何|原因|理由|なぜ|背景|왜|이유"
_HOW = (
    r"how|when to (?:apply|use)|(?:to )?apply|application|in practice|what to do|wie|anwendung"
    r"|nasıl|uygulama|comment (?:l')?appliquer|cómo"
)
_HOW_UNSPACED = "如何|怎么|怎样|应用|應用|适用|做法|適用|どう|運用|적용|어떻게"


def _label(spaced: str, unspaced: str) -> re.Pattern[str]:
    """A heading or bold text that starts with one of the words, or those words and a colon."""
    word = rf"(?:(?:the )?(?:{spaced})(?![a-z])|{unspaced})"
    return re.compile(
        rf"(?i)(?:\*\*|__|\n#{{1,6}} [\W\d]{{0,6}}){word}"
        rf"|(?:{_LINE_START}|[.;] |。){word}[^\n:：?.]{{0,30}}[:：?]"
    )


WHY = _label(_WHY, _WHY_UNSPACED)
HOW = _label(_HOW, _HOW_UNSPACED)
