"""What Claude Code loads: CLAUDE.md or else AGENTS.md, rules, and what they import."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memtend.base.characters import BOM
from memtend.base.paths import real_path
from memtend.folder.claude_settings import in_force
from memtend.folder.discovery import (
    claude_config_dir,
    claude_settings_files,
    claude_state_file,
    is_memory_off,
    locate,
    managed_folder,
    project_root,
)
from memtend.folder.header import read_header
from memtend.folder.index import loaded_spans, measure
from memtend.folder.layout import INDEX
from memtend.machine.client_settings import look_up, values_in
from memtend.machine.instruction_files import (
    Index,
    InstructionFile,
    Loader,
    Scope,
    folders_down,
    texts_among,
)
from memtend.text.globs import Glob
from memtend.text.markdown import bare_prose

HOPS = 4

_OWN = ("CLAUDE.md", ".claude/CLAUDE.md")
_MISSPELT = ("claude.md", "Claude.md", "CLAUDE.MD")
_LOCAL = "CLAUDE.local.md"
_AGENTS = ("AGENTS.md", ".claude/AGENTS.md")
_RULES = ".claude/rules"
_AGENTS_SETTING = ("pluginConfigs", "agents-md@builtin", "options", "instructionFiles")

_IMPORT = r"(?<![^\s*|\[])@((?:[\w.-]|~?/)(?:\\ |[^\s\\*|\]])*)"
_NOT_TEXT = r"(?i)\.(?:png|jpe?g|gif|webp|ico|svg|pdf|zip|gz|tar|mp[34]|woff2?|db|sqlite|bin)$"
_LONGEST_POINTER = 400
_OWN_SHARE = 0.2
# What other tools call `paths`, and slips of the pen.
_MISTAKEN_KEYS = ("globs", "glob", "path", "applyTo")


class _Place(NamedTuple):
    """What a file takes from where it was found, and hands on to its imports."""

    scope: Scope
    under: Path | None = None


class ClaudeLoader(Loader):
    def load_start(self) -> None:
        for folder, rules, place in (
            (managed_folder(), _RULES, _Place("managed")),
            (claude_config_dir(), "rules", _Place("user")),
        ):
            self._load(folder / "CLAUDE.md", place)
            self._load_rules(folder / rules, place, self.cwd)
        for folder in self._folders:
            self._load_folder(folder, None)
        if not self._reads_agents_md:
            self._report_agents_md()
        for path in (self.cwd / name for name in _MISSPELT):
            if os.path.isfile(path) and not os.path.exists(self.cwd / "CLAUDE.md"):
                self.report("not-loaded", path, "Claude Code looks for CLAUDE.md, spelt just so.")

    def index(self) -> Index | None:
        path = locate(self.cwd).default / INDEX
        if is_memory_off(self.cwd) or not (text := self.read(path)):
            return None
        return Index(path, _as_sent(text[: measure(text).loaded_end]))

    def nested_patterns(self) -> tuple[str, ...]:
        return (*_OWN, _LOCAL, *_AGENTS, f"{_RULES}/**/*.md")

    def load_nested(self, folder: Path) -> None:
        self._load_folder(folder, folder)

    def _load_folder(self, folder: Path, under: Path | None) -> None:
        place = _Place("project", under)
        for name in _OWN:
            self._load(folder / name, place)
        self._load_rules(folder / _RULES, place, folder)
        self._load(folder / _LOCAL, _Place("local", under))
        if self._reads_agents_md and (self._reads_both or not any(_switches_in(folder))):
            for name in _AGENTS:
                self._load(folder / name, place)

    def _load_rules(self, folder: Path, place: _Place, base: Path) -> None:
        self.searched.append(folder)
        for path in _rules_in(folder, set()):
            if path.suffix != ".md":
                self.report("not-loaded", path, "Claude Code loads only rules that end in .md.")
            elif real_path(path) != path and self._needs_approval(path, place):
                self._report_unapproved(path, "It links to a file")
            else:
                self._load(path, place, base=base)

    def _load(
        self, path: Path, place: _Place, chain: tuple[Path, ...] = (), base: Path | None = None
    ) -> None:
        """`chain` has the files that led here, and `base` is what a rule's globs start from."""
        if self.has(path) or self._is_excluded(path, place) or (text := self.read(path)) is None:
            return
        sent = _as_sent(text)
        globs = self._scope_of(path, text) if base else ()
        importer, under = chain[-1] if chain else None, base if globs else place.under
        real = real_path(path)
        self.add(InstructionFile(path, real, place.scope, sent.strip(), importer, under, globs))
        for written in imports_in(sent):
            self._import(written, place, (*chain, path))

    def _import(self, written: str, place: _Place, chain: tuple[Path, ...]) -> None:
        file = chain[-1]
        start = Path.home() if written.startswith("~/") else real_path(file).parent
        target = Path(os.path.normpath(start / written.removeprefix("~/")))
        if not os.path.lexists(target):
            self.looked.append(target)
            self.report_missing(file, written, target)
        elif real_path(target) in map(real_path, chain):
            self.report_cycle(file, written)
        elif self.has(target) or os.path.isdir(target) or re.search(_NOT_TEXT, written):
            return
        elif len(chain) > HOPS:
            message = f"Claude Code follows {HOPS} imports in a row, so {written} does not load."
            self.report("not-loaded", file, message, written)
        elif self._needs_approval(target, place):
            self._report_unapproved(file, f"It imports {written} from", written)
        else:
            self._load(target, place, chain)

    def _scope_of(self, path: Path, text: str) -> tuple[str, ...]:
        """The globs that a rule waits for. With none it always loads, perhaps by mistake."""
        header = read_header(text)
        written = text[: len(text) - len(header.body)] if header.body != text else text
        always = "so the rule loads in every session."
        if "paths" not in header.fields:
            for key in _MISTAKEN_KEYS:
                if _globs_in(header.get_list(key)) and header.get("alwaysApply") != "true":
                    message = f"Claude Code reads `paths`, not `{key}`, {always}"
                    self.report("lost-scope", path, message, f"{key}:")
            return ()
        if header.blocks and (bare := re.search(r"(?m)^[ \t]*- +(\*[^\r\n]*)", written)):
            message = f"A glob that starts with * needs quotes, {always}"
            self.report("lost-scope", path, message, bare[0].strip())
            return ()
        if not (globs := _globs_in(header.get_list("paths"))):
            self.report("no-scope", path, f"`paths` narrows nothing, {always}", "paths:")
        return globs

    def _needs_approval(self, path: Path, place: _Place) -> bool:
        is_outside = not real_path(path).is_relative_to(self.cwd)
        return is_outside and place.scope != "user" and not self._is_outside_approved

    def _report_unapproved(self, file: Path, what: str, written: str = "") -> None:
        message = f"{what} outside the working folder, which Claude Code has no approval to load."
        self.report("unapproved", file, message, written)

    def _report_agents_md(self) -> None:
        switch = self._switches[-1]
        for path in (folder / name for folder in self._folders for name in _AGENTS):
            if os.path.isfile(path) and not (self.has(path) or self._is_redundant(path)):
                message = f"Claude Code does not load it, because there is a {switch.name}."
                self.report("switched-off", path, message)

    def _is_redundant(self, agents: Path) -> bool:
        """Whether it only points to CLAUDE.md, or is much the same as what does load."""
        text = _as_sent(self.read(agents) or "")
        lines = _lines_of(text)
        own = lines.difference(*(_lines_of(file.text) for file in self.files))
        is_pointer = len(text) < _LONGEST_POINTER and "CLAUDE.md" in text
        return is_pointer or len(own) <= _OWN_SHARE * len(lines)

    def _is_excluded(self, path: Path, place: _Place) -> bool:
        return place.scope != "managed" and any(
            glob.matches(name.as_posix())
            for glob in self._excludes
            for name in (path, real_path(path))
        )

    @cached_property
    def _excludes(self) -> list[Glob]:
        files, managed = claude_settings_files(self.cwd), managed_folder() / "managed-settings.json"
        self.looked += [*files, managed]
        settings = [*(each for _, each in in_force(files)), values_in(managed)]
        lists = (each.get("claudeMdExcludes") for each in settings)
        return [Glob(glob) for each in lists for glob in texts_among(each)]

    @cached_property
    def _folders(self) -> list[Path]:
        return folders_down(None, self.cwd)

    @cached_property
    def _switches(self) -> list[Path]:
        return [path for folder in self._folders for path in _switches_in(folder)]

    @property
    def _reads_agents_md(self) -> bool:
        return not self._switches or self._reads_both

    @cached_property
    def _reads_both(self) -> bool:
        own = in_force([claude_config_dir() / "settings.json"])
        return any(look_up(each, *_AGENTS_SETTING) == "claude-md-and-agents-md" for _, each in own)

    @cached_property
    def _is_outside_approved(self) -> bool:
        project = look_up(values_in(claude_state_file()), "projects", str(project_root(self.cwd)))
        return look_up(project, "hasClaudeMdExternalIncludesApproved") is True


LOADER = ClaudeLoader


def _as_sent(text: str) -> str:
    return "".join(text[start:end] for start, end in loaded_spans(text)).removeprefix(BOM)


def _lines_of(text: str) -> set[str]:
    return {line for line in map(str.strip, text.split("\n")) if line and line[0] != "#"}


def is_switch(path: Path) -> bool:
    """Whether any text in this file switches AGENTS.md off."""
    return path.name in (*_OWN, _LOCAL) and path.parent != real_path(claude_config_dir())


def _switches_in(folder: Path) -> Iterator[Path]:
    """The files that switch AGENTS.md off. The user's own, in `~/.claude`, is not one."""
    for path in (folder / name for name in (*_OWN, _LOCAL)):
        if os.path.isfile(path) and os.path.getsize(path) and is_switch(path):
            yield path


def _rules_in(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if (real := real_path(folder)) in visited:
        return
    visited.add(real)
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return
    for path in (folder / name for name in names):
        if os.path.isdir(path):
            yield from _rules_in(path, visited)
        elif path.suffix.lower() in (".md", ".mdc", ".markdown"):
            yield path


def imports_in(text: str) -> list[str]:
    found = re.findall(_IMPORT, bare_prose(text)) if "@" in text else []
    names = (each.partition("#")[0].rstrip(".,:;!?)").replace("\\ ", " ") for each in found)
    return [name for name in dict.fromkeys(names) if name and "\0" not in name]


def _globs_in(values: list[str]) -> tuple[str, ...]:
    """Commas part them, except within braces. A glob for everything is no condition."""
    parts = (part for value in values for part in re.findall(r"(?:\{[^{}]*\}|[^,])+", value))
    globs = tuple(filter(None, map(str.strip, parts)))
    return () if set(globs) <= {"**"} else globs
