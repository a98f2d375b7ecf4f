"""Finding credentials in text, so that they can be refused, reported or masked.

A rule's pattern is tried only where one of its cues occurs, and is compiled the first time that
happens, so ordinary text costs a few substring searches.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from memtend.base.characters import one_line, printable


class Secret(NamedTuple):
    """A credential at `text[start:end]`. It holds no copy of the value, so it is safe to show."""

    kind: str
    start: int
    end: int


def find_secrets(text: str) -> list[Secret]:
    """The credentials in `text`, in order and without overlaps."""
    # One byte for each character, so that offsets survive the change of case.
    folded = text.encode("ascii", "replace").lower().decode()
    cued = [(cue, rule) for cue, rule in _CUES if cue in folded]
    found = [secret for cue, rule in cued for secret in _matches(rule, cue, text, folded)]
    if any(label in folded for label in _LABEL_CUES):
        found += [*_in_tables(text), *_prefixed_keys(text)]
    secrets: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if not secrets or secret.start >= secrets[-1].end:
            secrets.append(secret)
        elif secret.end > secrets[-1].end:
            secrets[-1] = secrets[-1]._replace(end=secret.end)
    return secrets


def mask(text: str) -> str:
    """`text` with each credential replaced by `[masked KIND]`."""
    parts = []
    position = 0
    for secret in find_secrets(text):
        parts += [text[position : secret.start], f"[masked {secret.kind}]"]
        position = secret.end
    return "".join([*parts, text[position:]])


def blot(text: str) -> str:
    """`text` with dots for each credential. Unlike with `mask`, every line keeps its number."""
    for secret in reversed(find_secrets(text)):
        dots = re.sub(r"[^\r\n]+", "••••••••", text[secret.start : secret.end])
        text = text[: secret.start] + dots + text[secret.end :]
    return text


def masked_line(text: str) -> str:
    """Masked, printable and on one line. Shorten it only afterwards: half a secret is not found."""
    return one_line(printable(mask(text)))


_PLACEHOLDER = (
    r"(?i)example|placeholder|redacted|change[-_]?(?:me|this)|dummy|your[-_]|[-_]here$"
    r"|xxxxx|\*\*\*|\.\.\.|…|(\w)\1{7}|abcdefg|1234567"
)
_STAND_IN = r"(?i)passw|secret|token|api[-_]?key|test|fake|mock|sample|demo|invalid|wrong"
_CODE = r"^[$%@/~.#-]|[<>{}()\[\]]|://|::|^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$"
_HASH_OR_UUID = r"(?i)(?:[0-9a-f]{32,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$|sha\d+[:-]"
_NAME_PART = r"(?>(?:[A-Z]{0,4}[a-z]{2,20}+\d{0,3}+)+)[A-Z]{0,4}|[A-Z]+\d{0,5}|[a-z]?\d*"
_STANDARD = (
    r"(?i:i?erc|eip|bep|trc|rfc|iso|fips|pkcs|oauth|fido|saml|jw[est]|utf|base|uuidv?|u?int|bytes"
    r"|aes|gcm|cbc|ctr|siv|x?chacha|x?salsa|poly|rsa|oaep|pss|ecdsa|ecdh|ed|curve|secp|hmac|sha"
    r"|blake|keccak|argon|pbkdf|hkdf|[bs]crypt|[ehpr]s(?=\d{3})|[apx](?=\d{3}))"
    # With a year or a count after it, `Salsa` is a password.
    r"(?:[-_]?(?!(?:19|20)\d\d|123)\d{1,5}(?:id|[kr]1|[bdis](?![a-z]))?)?"
)


def _is_filled_in(value: str) -> bool:
    return not re.search(_PLACEHOLDER, value)


def _is_random(value: str) -> bool:
    """Whether letters, capitals and digits alternate more than they do in words and names."""
    kinds = [(char.isdigit(), char.isupper()) for char in value if char.isalnum()]
    changes = sum(one != other for one, other in pairwise(kinds))
    return changes >= len(kinds) / 5 and _is_filled_in(value)


def _is_standard(value: str) -> bool:
    """Whether it names a standard, a type or an algorithm, as `ChaCha20Poly1305` does."""
    words = r"[A-Z][a-z]{2,}|[-_/+](?:[a-z]{3,}(?!\d))?"
    return bool(re.fullmatch(rf"(?>(?:{_STANDARD}|{words})+)", value))


def _is_chosen(value: str) -> bool:
    """Whether a value in a password's place is a password, and not a word standing in for one."""
    return (
        _is_filled_in(value)
        and not re.search(_CODE, value)
        and not re.search(_STAND_IN, value)
        and not _is_standard(value)
        and bool(re.search(r"[A-Za-z]", value))
        and bool(re.search(r"\d|[a-z][A-Z].*[a-z][A-Z]", value))
    )


def _is_credential(value: str) -> bool:
    """As `_is_chosen`, but also ruling out identifiers, checksums and UUIDs."""
    parts = re.split(r"[-_./:]", value)
    is_name = all(re.fullmatch(_NAME_PART, part) or _is_standard(part) for part in parts)
    return _is_chosen(value) and not is_name and not re.match(_HASH_OR_UUID, value)


def _is_password(value: str) -> bool:
    """As `_is_credential`, but a word followed by digits counts too, as in `hunter22`."""
    is_words_and_digits = re.fullmatch(r"[A-Za-z]+\d{2,}|[a-z]+\d", value)
    return _is_credential(value) or (bool(is_words_and_digits) and _is_chosen(value))


def _is_api_key(value: str) -> bool:
    """As `_is_credential`, but 32 hex digits count too: many services issue such keys."""
    return _is_credential(value) or (
        bool(re.fullmatch("[0-9a-f]{32}", value)) and _is_chosen(value)
    )


class _Rule(NamedTuple):
    kind: str
    cues: str
    """Lower-case strings, separated by `|`, with one of which every match begins."""
    pattern: str
    """Its group, if it has one, is the secret."""
    is_real: Callable[[str], bool] = _is_filled_in


# In JSON, a line break or a tab is a backslash and a letter.
_WORD_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]))"
_ASSIGNED = (
    r"""[\\"'`*]{0,3}[ \t]{0,20}(?::=|=>|[:=]|(?<= )is(?= ))\*{0,2}[ \t]{0,20}[\\"'`]{0,3}"""
)
# Outside quotes, a separator or a full stop ends the value.
_VALUE = r"""((?<=["'`])[^\s\\"'`]{7,2000}|[^\s\\"'`,;&|]{7,2000}(?<!\.))"""


def _token(
    kind: str, cues: str, shape: str, is_real: Callable[[str], bool] = _is_filled_in
) -> _Rule:
    return _Rule(kind, cues, f"(?a){_WORD_START}{shape}", is_real)


def _assignment(kind: str, names: str, is_real: Callable[[str], bool]) -> _Rule:
    return _Rule(kind, names, f"(?i:{names})(?i:_?(?:access_?)?key)?{_ASSIGNED}{_VALUE}", is_real)


_LABELS = (
    ("password", "password|passwd|passphrase", _is_password),
    ("secret", "secret", _is_credential),
    ("token", "token", _is_credential),
    ("API key", "api_key|api-key|apikey|api key", _is_api_key),
)
_LABEL_CUES = ("passw", "passphrase", "secret", "token", "key", "credential")

# Where two rules find the same value, the earlier one names it.
_RULES = (
    _Rule(
        "private key",
        "-----begin ",
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:[^-]|-(?!----)){0,200}?[A-Za-z0-9+/]{40}"
        r"(?:(?>(?:[^-]|-(?!----)){0,20000})-----END [A-Z ]{0,40}-----"
        r"|[A-Za-z0-9+/=]*+(?>(?:(?>(?:\s|\\[nr])+)[A-Za-z0-9+/=]{20,}+)*))",
        lambda block: not re.search(r"(?i)x{12}", block),
    ),
    _token("AWS key", "akia|asia", r"A[KS]IA[A-Z2-7]{16}\b"),
    _Rule("Azure key", "accountkey=", r"AccountKey=([A-Za-z0-9+/]{86}==)"),
    _token("DigitalOcean token", "dop_v1_", r"dop_v1_[0-9a-f]{64}"),
    _token("Google key", "aiza|gocspx-", r"(?:AIza[\w-]{35,}|GOCSPX-[\w-]{28,})"),
    _token("Google token", "ya29.", r"ya29\.[\w.-]{40,}"),
    _token("GitHub token", "ghp_|gho_|ghu_|ghs_|ghr_", r"gh[pousr]_[A-Za-z0-9]{36,}"),
    _token("GitHub token", "github_pat_", r"github_pat_\w{60,}"),
    _token("GitLab token", "glpat-|glrt-|gldt-", r"gl[a-z]+-[\w-]{20,}(?:\.\w+)*", _is_random),
    _token("Slack token", "xox|xapp-", r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{20,}"),
    _Rule("Slack webhook", "hooks.slack.", r"hooks\.slack\.com/services/(T\w+/B\w+/\w{20,})"),
    _token("Stripe key", "sk_|rk_|whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{24,}"),
    _token("Anthropic key", "sk-ant-", r"sk-ant-[\w-]{32,}", _is_random),
    _token("OpenAI key", "sk-", r"sk-[\w-]{32,}", _is_random),
    _token("npm token", "npm_", r"npm_[A-Za-z0-9]{36,}", _is_random),
    _token("PyPI token", "pypi-age", r"pypi-AgE[\w-]{50,}"),
    _token("Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{34,}", _is_random),
    _token("JSON web token", "eyj", r"eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20,}"),
    _Rule(
        "password in a URL", "://", r"""://[^\s/:@"']{0,200}+:([^\s/@"']{6,200}+)@\w""", _is_chosen
    ),
    _Rule("bearer token", "bearer ", r"(?i:bearer) +([A-Za-z0-9_.~+/-]{16,}+=*)", _is_credential),
    _Rule(
        "password",
        "authorization",
        rf"(?i:authorization){_ASSIGNED}Basic ([A-Za-z0-9+/]{{20,}}=*)",
        _is_random,
    ),
    *(_assignment(*label) for label in _LABELS),
)
_CUES = [(cue, rule) for rule in _RULES for cue in rule.cues.split("|")]


def _matches(rule: _Rule, cue: str, text: str, folded: str) -> Iterator[Secret]:
    position = folded.find(cue)
    while position >= 0:
        match = re.compile(rule.pattern).match(text, position)
        if match:
            group = match.lastindex or 0
            if rule.is_real(match[group]):
                yield Secret(rule.kind, *match.span(group))
        position = folded.find(cue, match.end() if match else position + 1)


def _in_tables(text: str) -> Iterator[Secret]:
    """Cells whose label is the head of their column, or the other cell of a row of two."""
    if "|" not in text or "-" not in text:
        return
    heads: list[str] = []
    above: list[str] = []
    start = 0
    for line in text.split("\n"):
        cells = _cells(line) if "|" in line else []
        row = [cell[0].strip(" \t*`\"':") for cell in cells]
        if not row:
            heads = []
        elif not heads and not any(cell.strip("-") for cell in row):
            heads = above
        elif heads:
            labelled = [*zip(heads, cells, strict=False)]
            for label, cell in labelled + ([(row[0], cells[1])] if len(row) == 2 else []):
                yield from _in_cell(label, cell[0], start + cell.start())
        above = row
        start += len(line) + 1


def _cells(line: str) -> list[re.Match[str]]:
    cells = list(re.finditer(r"(?:^|(?<=\|))(?>(?:\\.|[^|])*)", line.rstrip()))
    # The bars at either end of a row are optional.
    return cells[not cells[0][0].strip(" \t>") : len(cells) - (not cells[-1][0])]


def _in_cell(label: str, cell: str, start: int) -> Iterator[Secret]:
    for kind, names, is_real in _LABELS:
        if re.search(rf"(?i)(?:{names})(?:[ _]?(?:access[ _]?)?key)?(?: \(.*\))?$", label[:80]):
            value = re.match(r"""[ \t*`"']*+([^\s`"']{7,2000})(?<!\*)(?:[`"'*]|\s*$)""", cell)
            if value and is_real(value[1]):
                yield Secret(kind, start + value.start(1), start + value.end(1))


_ABOUT_A_KEY = (
    r"(?i)(?:api|access|admin|auth|service|signing|live)[-_ ]?keys?\b"
    r"|(?:secret|token|credential)\b|\bcredentials\b"
)
_PREFIXED = r"(?<![\w/.-])([a-z]{2,12}(?:_[a-z]{2,12})?)_([A-Za-z0-9]{32,200})(?![\w/-]|\.\w)"
# What names a thing, or may be published.
_OPEN_PREFIX = (
    r"(?:^|_)(?:sha|md|hash|digest|sum|checksum|commit|rev|id|uuid|build|cache|run|job|task|trace"
    r"|req|request|msg|resp|call|file|user|org|tmp|pk|pub|public)(?:_|$)"
)
_NEARBY = 400
_LONG_TAIL = r"_[A-Za-z0-9]{32}"


def _prefixed_keys(text: str) -> Iterator[Secret]:
    """Keys of no known service, in a text that opens on the subject or has just come to it."""
    if "_" not in text or not re.search(_LONG_TAIL, text):
        return
    for match in re.finditer(_PREFIXED, text):
        before = f"{text[:_NEARBY]}\n{text[max(match.start() - _NEARBY, 0) : match.start()]}"
        is_key = _is_random(match[2]) and not re.search(_OPEN_PREFIX, match[1])
        if is_key and re.search(_ABOUT_A_KEY, re.sub(r"\[masked [\w ]+\]", "", before)):
            yield Secret("API key", *match.span())
