"""What the words around a word say about whether it is a name."""

from memtend.sessions.entities.prose import Word, after, before

_ADDRESSING = frozenset(
    ["ask", "asked", "tell", "told", "ping", "pinged", "remind", "thank", "cc", "met", "invite"]
)
_DOINGS = frozenset(
    """
    said says asked asks wants wanted told thinks thought prefers mentioned suggested wrote agreed
    likes replied approved confirmed decided promised owns leads believes complained emailed
    reviewed reviews requested approves knows joined insists explained flagged
    """.split()  # noqa: SIM905
)
_MEETINGS = frozenset(
    """
    meeting meet call check checked talk talked speak spoke sync agreed discussed confirm chat
    pair lunch contract email feedback request
    """.split()  # noqa: SIM905
)
_PRONOUNS = frozenset(["he", "she", "his", "her", "him"])
_NEARBY = 8
_STATES = frozenset(["is", "was", "has", "had", "and", "from", "needs", "will", "just", "sent"])
_BODIES = frozenset(["project", "team", "company", "client", "customer", "vendor", "initiative"])
_MONTHS = frozenset(["march", "april", "may", "june", "august"])
_BEFORE_MONTH = frozenset(
    ["in", "since", "until", "by", "of", "on", "last", "next", "early", "late", "mid", "before"]
)
_ARTICLES = frozenset(["the", "a", "an", "this", "that", "my", "our", "your"])


def is_person(words: list[Word], first: int, last: int) -> bool:
    """As in `ask mark` or `Will said`."""
    previous = before(words, first).key
    is_doing = after(words, last).key in _DOINGS and previous not in _ARTICLES
    return previous in _ADDRESSING or (is_doing and words[first].is_capitalised)


def is_in_company(words: list[Word], first: int, last: int) -> bool:
    """Weaker signs, as in `a call with Priya` or `Priya has her reasons`."""
    is_met = before(words, first).key in ("with", "to", "from") and (
        before(words, first - 1).key in _MEETINGS
    )
    return is_met or any(word.key in _PRONOUNS for word in words[last + 1 : last + _NEARBY])


def is_body(words: list[Word], first: int, last: int) -> bool:
    """As in `the checkout project` or `our customer Acme`."""
    previous, following = before(words, first).key, after(words, last).key
    return following in ("project", "team") or (previous in _BODIES and words[first].is_capitalised)


def is_subject(words: list[Word], last: int) -> bool:
    """As in `Mark is away` or `Mark's`, which no order starts with."""
    following = after(words, last)
    return following.key in _STATES or (following.glued and following.key == "s")


def is_date(words: list[Word], at: int) -> bool:
    previous, following = before(words, at).key, after(words, at).key
    has_number = previous[:1].isdigit() or following[:1].isdigit()
    return words[at].key in _MONTHS and (has_number or previous in _BEFORE_MONTH)


def has_article(words: list[Word], at: int) -> bool:
    return before(words, at).key in _ARTICLES
