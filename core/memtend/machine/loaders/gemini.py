"""What Gemini CLI loads: GEMINI.md, the names in its settings, and what they import."""

import os
import re
from functools import cached_property
from pathlib import Path

from memtend.base.paths import real_path
from memtend.folder.discovery import checkout_of
from memtend.machine.client_settings import look_up, values_in
from memtend.machine.clients.gemini import gemini_home, memory_folder
from memtend.machine.instruction_files import (
    Index,
    InstructionFile,
    Loader,
    Scope,
    folders_down,
    texts_among,
)

HOPS = 5

_CODE = r"(?s)(`+).*?\1"
_IMPORT = r"(?<!\S)@([./A-Za-z][^\s\0]*)"


class GeminiLoader(Loader):
    def load_start(self) -> None:
        for name in self._names:
            self._load(gemini_home() / name, "user", None)
        for folder in folders_down(checkout_of(self.cwd), self.cwd):
            for name in self._names:
                self._load(folder / name, "project", None)

    def index(self) -> Index | None:
        if not (folder := memory_folder(self.cwd)):
            return None
        text = self.read(path := folder / "MEMORY.md")
        return Index(path, text, follows_user=True) if text else None

    def nested_patterns(self) -> tuple[str, ...]:
        return self._names

    def load_nested(self, folder: Path) -> None:
        for name in self._names:
            self._load(folder / name, "project", folder)

    def _load(
        self, path: Path, scope: Scope, under: Path | None, chain: tuple[Path, ...] = ()
    ) -> None:
        if self.has(path) or (text := self.read(path)) is None:
            return
        importer = chain[-1] if chain else None
        self.add(InstructionFile(path, real_path(path), scope, text, importer, under))
        chain = (*chain, path)
        imports = re.findall(_IMPORT, re.sub(_CODE, "`", text)) if "@" in text else []
        for written in dict.fromkeys(imports):
            if target := self._follow(written, chain):
                self._load(target, scope, under, chain)

    def _follow(self, written: str, chain: tuple[Path, ...]) -> Path | None:
        file = chain[-1]
        target = Path(os.path.normpath(file.parent / written))
        bare = written.rstrip(".,;:!?)")
        if not os.path.lexists(target):
            self.looked.append(target)
            if bare != written and os.path.isfile(file.parent / bare):
                message = f"Gemini CLI takes the {written[len(bare) :]} after {bare} for its name."
                self.report("missing-import", file, message, written)
            else:
                self.report_missing(file, bare, target)
        elif real_path(target) in map(real_path, chain):
            self.report_cycle(file, written)
        elif len(chain) > HOPS:
            message = f"Gemini CLI follows {HOPS} imports in a row, so {written} does not load."
            self.report("not-loaded", file, message, written)
        elif not real_path(target).is_relative_to(checkout_of(chain[0].parent)):
            message = f"It imports {written} from outside the project, which Gemini CLI refuses."
            self.report("not-loaded", file, message, written)
        else:
            return target
        return None

    @cached_property
    def _names(self) -> tuple[str, ...]:
        files = [self.cwd / ".gemini/settings.json", gemini_home() / "settings.json"]
        self.looked += files
        settings = (values_in(file, allows_comments=True) for file in files)
        chosen = (look_up(each, "context", "fileName") for each in settings)
        return tuple(dict.fromkeys((*texts_among(next(filter(None, chosen), None)), "GEMINI.md")))


LOADER = GeminiLoader
