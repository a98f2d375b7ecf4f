"""Offer the themes, and remember which one was chosen."""

import os
from pathlib import Path
from typing import Any

from textual.app import App
from textual.theme import Theme

from memtend.base.paths import abbreviate, data_home, make_private
from memtend_themes.loader import DEFAULT_THEME, TERMINAL_THEME, load_themes


def ansi_color() -> bool | None:
    """The argument of that name for `App`.

    Under NO_COLOR, Textual paints in greys unless it starts out with the terminal's colours.
    """
    return True if "NO_COLOR" in os.environ else None


def apply_themes(app: App[Any]) -> None:
    """Register the themes and switch to the remembered one."""
    themes, problems = load_themes()
    # Textual's own terminal themes would draw changed words green on green.
    for name in [name for name, theme in app.available_themes.items() if theme.ansi]:
        app.unregister_theme(name)
    for theme in themes:
        app.register_theme(theme)
    for problem in problems:
        app.notify(problem, severity="warning", timeout=30, markup=False)
    if app.no_color:
        # Only this theme marks the cursor by a text style, so no other may be chosen.
        app.theme = TERMINAL_THEME
        for name in app.available_themes.keys() - {TERMINAL_THEME}:
            app.unregister_theme(name)
        return
    remembered = _remembered()
    app.theme = current = remembered if remembered in app.available_themes else DEFAULT_THEME

    def remember(theme: Theme) -> None:
        nonlocal current
        # Starting up is not a choice: a theme that is broken today stays remembered.
        if theme.name != current:
            current = theme.name
            _remember(app, current)

    app.theme_changed_signal.subscribe(app, remember)


def theme_mistakes() -> list[str]:
    """Why each of the user's themes that is skipped cannot be used."""
    return load_themes()[1]


def _state_file() -> Path:
    return data_home() / "theme"


def _remembered() -> str:
    try:
        return _state_file().read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return DEFAULT_THEME


def _remember(app: App[Any], name: str) -> None:
    try:
        make_private(data_home())
        _state_file().write_text(f"{name}\n", encoding="utf-8")
    except OSError as error:
        message = f"Cannot remember the theme in {abbreviate(_state_file())}: {error.strerror}."
        app.notify(message, severity="warning", markup=False)
