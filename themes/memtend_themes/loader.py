"""Turn TOML files of named colours into Textual themes."""

import re
import tomllib
from pathlib import Path

from textual.color import Color, ColorParseError
from textual.theme import Theme

from memtend.base.errors import MemtendError
from memtend.base.paths import abbreviate, config_home
from memtend.base.settings import Setting, mistakes_in

DEFAULT_THEME = "dark"
TERMINAL_THEME = "terminal"
STYLESHEET = Path(__file__).parent / "app.tcss"

_BUNDLED = Path(__file__).parent / "colors"
_SIGNAL_ROLES = ("primary", "secondary", "accent", "success", "warning", "error")
ROLES = ("background", "surface", "selection", "border", "muted", "foreground", *_SIGNAL_ROLES)
# Faint enough that text in a colour can be read on its own tint.
_TINT = 0.16
# The terminal's background is unknown, so emphasis comes from text styles, not shades.
_TERMINAL_VARIABLES = {
    "block-cursor-text-style": "reverse",
    "block-cursor-blurred-text-style": "bold",
    "input-selection-background": "ansi_cyan",
    "input-selection-foreground": "ansi_black",
    "ansi-background": "ansi_default",
    "ansi-foreground": "ansi_default",
}

Palette = dict[str, str]


def load_themes() -> tuple[list[Theme], list[str]]:
    """The bundled themes and the user's, and a message for each file that was skipped."""
    bundled = {path.stem: _read(path) for path in sorted(_BUNDLED.glob("*.toml"))}
    palettes, problems = dict(bundled), []
    for path in sorted((config_home() / "themes").glob("[!.]*.[tT][oO][mM][lL]")):
        try:
            # The name becomes a CSS class, which allows no spaces or dots.
            name = re.sub(r"[^\w-]", "-", path.stem, flags=re.ASCII)
            palettes[name] = _complete(_read(path), bundled)
        except (OSError, ValueError, MemtendError) as error:
            problems.append(f"Skipped the theme {abbreviate(path)}: {error}")
    return [_theme(name, palette) for name, palette in palettes.items()], problems


def _read(path: Path) -> Palette:
    table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    if found := mistakes_in(table, [Setting(key, "") for key in ("base", *ROLES)]):
        raise MemtendError(found[0].message)
    return table


def _complete(palette: Palette, bundled: dict[str, Palette]) -> Palette:
    base = palette.get("base", DEFAULT_THEME)
    if base not in bundled:
        raise MemtendError(f"base must be one of {', '.join(bundled)}.")
    return {role: _color(role, palette.get(role, bundled[base][role])) for role in ROLES}


def _color(role: str, value: str) -> str:
    try:
        return Color.parse(value.strip().lower()).hex
    except ColorParseError:
        raise MemtendError(f"{role} is '{value}', not a colour such as #82aaf0.") from None


def _theme(name: str, palette: Palette) -> Theme:
    background = Color.parse(palette["background"])
    native = background.ansi is not None
    return Theme(
        name=name,
        primary=palette["primary"],
        secondary=palette["secondary"],
        accent=palette["accent"],
        success=palette["success"],
        warning=palette["warning"],
        error=palette["error"],
        foreground=palette["foreground"],
        background=palette["background"],
        surface=palette["surface"],
        panel=palette["surface"],
        dark=native or background.brightness < 0.5,
        ansi=native,
        variables=_variables(palette) | (_TERMINAL_VARIABLES if native else {}),
    )


def _variables(palette: Palette) -> dict[str, str]:
    """What Textual would otherwise derive by guessing."""
    uses = {
        "foreground": "text block-cursor-foreground block-cursor-blurred-foreground",
        "muted": "text-muted foreground-muted footer-description-foreground scrollbar-hover",
        "selection": "block-cursor-background input-selection-background",
        "surface": "block-cursor-blurred-background",
        "border": "border-blurred scrollbar",
        "primary": "border scrollbar-active",
        "accent": "footer-key-foreground",
        "background": "footer-background scrollbar-background scrollbar-background-hover"
        " scrollbar-background-active scrollbar-corner-color",
    }
    variables = {name: palette[role] for role, names in uses.items() for name in names.split()}
    background = Color.parse(palette["background"])
    for role in _SIGNAL_ROLES:
        color = Color.parse(palette[role])
        tint = background.blend(color, _TINT) if background.ansi is None else background
        variables |= {f"text-{role}": palette[role], f"{role}-muted": tint.hex}
    return variables
