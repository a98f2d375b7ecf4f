"""Catching what a person said, with no model: by a cue if it is plain, and else by its score.

The agent's words only give context: it states its guesses as confidently as its findings.
"""

import re
from collections.abc import Iterator

from memtend.base.characters import capitalised, one_line, shortened
from memtend.inbox import cues, ranking
from memtend.inbox.cues import REASON, Signal, signals_in, stance
from memtend.inbox.proposals import IN_REPLY_TO, Catch
from memtend.inbox.prose import own_sentences, sentences_in, wording
from memtend.sessions.conversation import Conversation, Exchange, Turn, exchanges_of

_FEWEST_WORDS_ALONE = 4
_LONGEST_PASSAGE = 700
_LONGEST_CONTEXT = 160
_MOST_SENTENCES = 2
# A casual remark never outranks a plain one.
_MOST_FOR_CASUAL = 0.5
_REASON_BONUS = 0.05
_FINDINGS = ("learning", "insight")
_COMMON_WORDS = {"turns", "turned", "cause", "because", "about", "there", "which", "should"}
_FILLER = re.compile(
    r"^(?:(?:ok(?:ay)?|yes|yeah|yep|nope|no(?=[,.!])|oh|ah|hmm+|wait|well|so|and|but|also|actually"
    r"|please|btw|fyi|remember(?: that|(?=[:,])))[\s,.:!—-]+)+",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"^not |^(?:\S+ ){0,4}(?:it|that|this|these|those|them)"
    r"(?:'s|[,.!]|$| (?:is|was|are|again|because)\b)"
)
# An order or a reproach in the form of a question.
_RHETORICAL = re.compile(
    r"(?:(?:can|could) you (?=always|never)|(?=why do you (?:keep|always)|how many times))([^?]*)"
)
_NAMES_OPTION = re.compile(r"\b(?:option|approach|with) #?([1-9a-d])\b(?! \w+ing)")
_CHOICE = r"^[\W_]*(?:(?:option|approach) {0}\b|{0}[.):])[\W_]*(.+)"


def catch_by_rules(conversation: Conversation) -> list[Catch]:
    """At most one catch of each kind from each prompt, less any that were taken back later."""
    catches: list[Catch] = []
    last_prompt = ""
    for exchange in exchanges_of(conversation.turns):
        turn = exchange.prompt
        sentences = own_sentences(turn.text)
        for place in reversed(range(len(sentences))):
            if cues.WITHDRAWAL.search(wording(sentences[place])):
                # Only a withdrawal that opens its prompt can mean the prompt before.
                previous = "" if place else last_prompt
                catches = _still_standing(catches, " ".join(sentences), previous)
                sentences = sentences[place + 1 :]
                break
        new = list(_catch_prompt(conversation.session, turn, sentences, exchange.before))
        if new := new or list(_catch_casual(conversation.session, exchange, sentences)):
            catches = [old for old in catches if not _is_overtaken(old, new)] + new
        last_prompt = turn.uuid
    return catches


def _still_standing(catches: list[Catch], withdrawal: str, last_prompt: str) -> list[Catch]:
    """Drop the catches whose subject a withdrawal names, or else those of the prompt before it."""
    others = [catch for catch in catches if not _same_subject(withdrawal, catch.text)]
    if len(others) < len(catches) or not last_prompt:
        return others
    return [catch for catch in catches if catch.uuid != last_prompt]


def _is_overtaken(old: Catch, new: list[Catch]) -> bool:
    """Whether a new finding explains the same thing, which makes the old one a guess."""
    return old.kind in _FINDINGS and any(
        catch.kind in _FINDINGS and _same_subject(old.text, catch.text) for catch in new
    )


def _same_subject(one: str, other: str) -> bool:
    ours, theirs = (set(re.findall(r"\w{5,}", text.lower())) for text in (one, other))
    return len(ours & theirs - _COMMON_WORDS) >= 2


def _catch_prompt(
    session: str, turn: Turn, sentences: list[str], before: list[Turn]
) -> Iterator[Catch]:
    attitude = stance("".join(sentences[:1]), before)
    found: dict[str, list[tuple[int, cues.Cue, str]]] = {}
    for place, sentence in enumerate(sentences):
        reason = _reason(sentence, "".join(sentences[place + 1 : place + 2]))
        if cue := _cue_in(sentence, attitude | Signal.EXPLAINED if reason else attitude):
            kind = "correction" if attitude and cue.kind == "pattern" else cue.kind
            found.setdefault(kind, []).append((place, cue, reason))
    for kind, hits in found.items():
        places = [place for place, _, _ in hits]
        why = next((reason for _, _, reason in hits if reason), "")
        confidence = max(cue.confidence for _, cue, _ in hits) + _REASON_BONUS * bool(why)
        yield Catch(
            kind,
            _self_contained(sentences, places, before),
            round(confidence, 2),
            turn.time,
            session,
            turn.uuid,
            _passage(turn.text, sentences[places[0] :]),
            why=why,
        )


def signs_of(exchange: Exchange, sentences: list[str]) -> set[str] | None:
    """What the prompt is ranked by. None if its own `sentences` state nothing."""
    stated = list(filter(_statement, sentences))
    return ranking.signs_in(stated) | ranking.signs_around(exchange) if stated else None


def _catch_casual(session: str, exchange: Exchange, sentences: list[str]) -> Iterator[Catch]:
    signs = signs_of(exchange, sentences)
    if signs is None or (score := ranking.score(signs)) < ranking.THRESHOLD:
        return
    stated = [place for place, sentence in enumerate(sentences) if _statement(sentence)]
    stated.sort(key=lambda place: -ranking.score(ranking.signs_in([sentences[place]])))
    places, turn = sorted(stated[:_MOST_SENTENCES]), exchange.prompt
    yield Catch(
        "correction" if signs & ranking.CORRECTING else "decision",
        _self_contained(sentences, places, exchange.before),
        round(score * _MOST_FOR_CASUAL, 2),
        turn.time,
        session,
        turn.uuid,
        _passage(turn.text, sentences[places[0] :]),
        why=next(filter(None, (_reason(sentences[place], "") for place in places)), ""),
    )


def _statement(sentence: str) -> str:
    """Its wording, unless it is a question, a guess, hearsay or meant for the moment."""
    words = wording(sentence)
    if rhetorical := _RHETORICAL.match(words):
        words = rhetorical[1]
    elif cues.QUESTION.search(words):
        return ""
    vetoes = (cues.DOUBT, cues.PASSING, cues.REPORTED)
    return "" if any(veto.search(words) for veto in vetoes) else words


def _cue_in(sentence: str, signals: Signal) -> cues.Cue | None:
    if not (words := _statement(sentence)):
        return None
    signals |= signals_in(words)
    possible = (cue for cue in cues.CUES if any(need in signals for need in cue.needs))
    return next((cue for cue in possible if cue.pattern.search(words)), None)


def _reason(sentence: str, following: str) -> str:
    if given := REASON.search(sentence):
        return sentence[given.start() :].removeprefix("because ")
    return following if REASON.match(following) else ""


def _self_contained(sentences: list[str], places: list[int], before: list[Turn]) -> str:
    """The sentences at `places`, with whatever context they need to make sense alone."""
    text = " ".join(_tidied(sentences[place]) for place in places)
    first = wording(_tidied(sentences[places[0]]))
    if (option := _NAMES_OPTION.search(first)) and (meant := _option(option[1], before)):
        return f"{text} (Option {option[1].upper()}: {shortened(meant, _LONGEST_CONTEXT)})"
    if len(first.split()) >= _FEWEST_WORDS_ALONE and not _POINTS_BACK.search(first):
        return text
    if places[0] and len((earlier := sentences[places[0] - 1]).split()) >= _FEWEST_WORDS_ALONE:
        return f"{_tidied(earlier)} {text}"
    context = shortened(_last_move(before), _LONGEST_CONTEXT)
    return f"{text}{IN_REPLY_TO}{context})" if context else text


def _tidied(sentence: str) -> str:
    sentence = capitalised(_FILLER.sub("", sentence).rstrip(",;: ") or sentence)
    return sentence if sentence.endswith((".", "!", "?")) else f"{sentence}."


def _option(label: str, before: list[Turn]) -> str:
    reply = next((turn.text for turn in reversed(before) if turn.role == "agent"), "")
    choice = re.compile(_CHOICE.format(label), re.IGNORECASE)
    lines = (choice.match(line[:300].replace("**", "")) for line in reply.split("\n"))
    return next((line[1].strip() for line in lines if line), "")


def _last_move(before: list[Turn]) -> str:
    """The agent's last tool call, or the last thing that it said."""
    for turn in reversed(before):
        if turn.role == "tool":
            return one_line(f"{turn.tool} {turn.text}")
        if turn.role == "agent":
            return "".join(sentences_in(turn.text.rpartition("\n")[2])[-1:])
    return ""


def _passage(prompt: str, sentences: list[str]) -> str:
    whole = prompt if len(prompt) <= _LONGEST_PASSAGE else " ".join(sentences)
    return shortened(whole, _LONGEST_PASSAGE)
