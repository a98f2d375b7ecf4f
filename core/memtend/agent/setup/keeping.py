"""Recording in `config.toml` whether the hooks may keep transcripts."""

import tomlkit

from memtend.agent.setup.applying import apply_edits
from memtend.agent.setup.plan import Edit
from memtend.base.characters import BOM, decode
from memtend.base.settings import config_path, setting


def has_chosen() -> bool:
    """Whether `sessions.keep` is set, in which case its default makes no difference."""
    return setting("sessions.keep", False) == setting("sessions.keep", True)


def choose_keeping(keep: bool) -> None:
    """Change that one key, and leave the user's comments and layout alone."""
    if setting("sessions.keep", not keep) == keep:
        return
    path = config_path()
    before = decode(path.read_bytes()) if path.exists() else None
    document = tomlkit.parse((before or "").removeprefix(BOM))
    document.setdefault("sessions", {})["keep"] = keep
    apply_edits([Edit(path, before, tomlkit.dumps(document))])
