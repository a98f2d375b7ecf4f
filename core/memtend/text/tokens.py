"""About how many tokens a text costs. Models differ, so this is never more than an estimate."""

from math import ceil

# Tokens for each character: of ASCII, of an alphabet such as Cyrillic, and of CJK or a symbol.
_ASCII, _ALPHABET, _WIDE = 0.27, 0.4, 0.9


def estimate_tokens(text: str) -> int:
    # In UTF-8 the three kinds take one, two and three bytes, which counts them without a loop.
    plain = len(text.encode("ascii", "ignore"))
    others = len(text) - plain
    wide = max(len(text.encode("utf-8", "replace")) - plain - 2 * others, 0)
    return ceil(plain * _ASCII + max(others - wide, 0) * _ALPHABET + wide * _WIDE)


def rounded(tokens: int) -> str:
    """No more exact than an estimate can be: `40`, `850`, `6.1k`, `24k`."""
    if tokens < 995:
        return str(round(tokens, -1) if tokens >= 100 else tokens)
    return f"{tokens / 1000:.1f}k" if tokens < 9_950 else f"{tokens / 1000:,.0f}k"
