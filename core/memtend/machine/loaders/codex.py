"""What Codex loads: one file from each folder, as written, within one budget of bytes."""

import os
from pathlib import Path

from memtend.base.characters import decode, encode
from memtend.base.paths import abbreviate, real_path
from memtend.folder.discovery import checkout_of, codex_home, codex_memory, project_root
from memtend.machine.client_settings import look_up, values_in
from memtend.machine.instruction_files import (
    Index,
    InstructionFile,
    Loader,
    folders_down,
    texts_among,
)

BUDGET = 32_768
# It allows the summary of its memory 2,500 tokens, and takes four bytes for one.
SUMMARY_BUDGET = 10_000

_NAMES = ("AGENTS.override.md", "AGENTS.md")


class CodexLoader(Loader):
    def load_start(self) -> None:
        for path in (codex_home() / name for name in _NAMES):
            if (text := self.read(path)) and text.strip():
                self.add(InstructionFile(path, real_path(path), "user", text))
                break
        folders = folders_down(checkout_of(self.cwd), self.cwd)
        settings = values_in(codex_home() / "config.toml")
        self.looked.append(codex_home() / "config.toml")
        places = (str(each) for each in (self.cwd, folders[0], project_root(self.cwd)))
        levels = (look_up(settings, "projects", place, "trust_level") for place in places)
        trust = next(filter(None, levels), None)
        if trust == "trusted":
            for folder in folders:
                settings |= values_in(folder / ".codex/config.toml")
        names = (*_NAMES, *texts_among(settings.get("project_doc_fallback_filenames")))
        chosen = list(filter(None, (self._choose(folder, names) for folder in folders)))
        if trust == "untrusted":
            for path in chosen:
                self.report("not-loaded", path, "Codex does not load it: the project is untrusted.")
        else:
            budget = settings.get("project_doc_max_bytes")
            self._load_within(chosen, budget if isinstance(budget, int) else BUDGET)

    def index(self) -> Index | None:
        path = codex_memory() / "memory_summary.md"
        is_on = look_up(values_in(codex_home() / "config.toml"), "features", "memories") is True
        text = self.read(path) if is_on else None
        return Index(path, decode(encode(text)[:SUMMARY_BUDGET])) if text else None

    def _choose(self, folder: Path, names: tuple[str, ...]) -> Path | None:
        paths = [folder / name for name in names]
        self.looked += paths
        present = [path for path in paths if os.path.lexists(path) and not os.path.isdir(path)]
        if present[:2] == paths[:2] and os.path.isfile(paths[0]) and not os.path.getsize(paths[0]):
            message = (
                f"Codex does not load it, because {abbreviate(paths[0])} is there, though empty."
            )
            self.report("not-loaded", paths[1], message)
        return present[0] if present else None

    def _load_within(self, paths: list[Path], budget: int) -> None:
        left = budget
        for path in paths if budget > 0 else ():
            if self.has(path) or (text := self.read(path)) is None:
                continue
            data = encode(text)
            if not left:
                message = f"Codex does not load it: the files above it use all {budget:,} bytes."
                self.report("not-loaded", path, message)
                continue
            if data[left:].strip():
                line, last = data.count(b"\n", 0, left) + 1, data.rstrip().count(b"\n") + 1
                message = f"Codex stops at {budget:,} bytes, in line {line:,} of {last:,}."
                self.report("cut", path, message, text.split("\n")[line - 1].strip())
            self.add(InstructionFile(path, real_path(path), "project", decode(data[:left])))
            left = max(0, left - len(data))
        self.room = left


LOADER = CodexLoader
