"""Promoting: an entry becomes lines of an instruction file, and is archived."""

import json
import os
from pathlib import Path

from memtend.base.characters import encode, one_line
from memtend.base.errors import MemtendError
from memtend.base.hidden import hidden_runs
from memtend.base.person import require_person
from memtend.folder.entry import Entry
from memtend.machine.clients import CLIENTS
from memtend.machine.instruction_edits.citations import files_naming
from memtend.machine.instruction_edits.target import (
    Move,
    Target,
    target_named,
    unchanged,
    writable_files,
)
from memtend.machine.instruction_edits.wording import lines_for
from memtend.machine.instruction_files import clients_in_use, load_instructions, name_of
from memtend.machine.instruction_history import (
    checkout_for,
    follow,
    loading_folder,
    loading_folder_within,
)
from memtend.machine.loaders.claude import imports_in, is_switch
from memtend.store.archive import archive
from memtend.store.draft import Draft
from memtend.store.locks import breaches
from memtend.store.registry import resolved
from memtend.store.standing import Standings
from memtend.store.store import Store
from memtend.text.secrets import find_secrets
from memtend.text.sections import Page, ends_in_code
from memtend.text.tokens import estimate_tokens

_MAIN_FILES = {"claude": "CLAUDE.md", "codex": "AGENTS.md", "gemini": "GEMINI.md"}


def rule_file_for(entry: Entry) -> str:
    from memtend.folder.new_entry import file_name

    return f".claude/rules/{file_name(entry.title, '-')}.md"


def destinations(store: Store, entry: Entry) -> list[str]:
    """Files to offer, by their absolute paths, the likeliest first. Some are still to be made."""
    loaded, start, clients = follow(store, nested=True), checkout_for(store), clients_in_use()
    files = [file for client in clients if client in loaded for file in loaded[client].files]
    files.sort(key=lambda file: (not file.always, file.scope == "user"))
    writable = set(writable_files(store))
    found = [file.real for file in files if file.real.as_posix() in writable]
    if not any(file.always and file.scope == "project" for file in files):
        found.insert(0, start / _MAIN_FILES[clients[0]])
    if "claude" in clients:
        found.insert(0 if entry.files else len(found), start / rule_file_for(entry))
        found.append(start / "CLAUDE.local.md")
    return [path.as_posix() for path in dict.fromkeys(found)]


class Promotion:
    """One entry on its way to one file. `lines` and `heading` are what memtend would write."""

    def __init__(self, store: Store, reference: str, file: str) -> None:
        require_person("promote an entry", store.actor)
        store.catch_up()
        draft = Draft(store)
        self._store, self._entry = store, (entry := draft.live_entry(reference, "promote"))
        self._text = draft.text(entry.path)
        _require_free(store, entry)
        self.target = target = target_named(store, file)
        self._page = Page(target.text)
        self._clients = _clients_of(target)
        rules = map(resolved, target.loaded["claude"].searched)
        self._is_new_rule = not target.text.strip() and any(
            map(Path(target.path).is_relative_to, rules)
        )
        self._globs = _scope_of(entry, target) if self._is_new_rule else []
        self.lines, self._is_all = lines_for(
            entry, self._text, draft.resolver(), whole=self._is_new_rule
        )
        self.headings = list(self._page.headings)
        self.heading = entry.section if entry.section in self.headings else entry.title

    def move(self, heading: str | None = None, lines: str | None = None) -> Move:
        """Raises for lines that must not be written, which the person may then edit."""
        target, path = self.target, self._entry.path
        text = (self.lines if lines is None else lines).replace("\r\n", "\n").strip("\n").rstrip()
        heading = one_line(heading or "") or self.heading
        _require_fit(text, heading)
        imports, switching = _agents_md_kept(target)
        if self._is_new_rule:
            paths = "".join(f"  - {json.dumps(it, ensure_ascii=False)}\n" for it in self._globs)
            after = f"---\npaths:\n{paths}---\n\n" * bool(paths) + f"# {heading}\n\n{text}\n"
        else:
            after = (Page(imports) if imports else self._page).with_lines(text, heading)
        new_imports = [it for it in imports_in(f"{heading}\n{text}") if it not in imports]
        notes = [
            *target.reach,
            *switching,
            *self._limit_notes(after),
            *self._loading_notes(),
            *(f"@{each} will be read as an import." for each in new_imports),
            *self._entry_notes(is_cut=not self._is_all and text == self.lines),
        ]

        def plan(draft: Draft) -> None:
            unchanged(draft, path, self._text, path)
            target.text_in(draft)
            draft.write(target.path, after)
            archive(draft, [path])
            draft.describe("promote", [path], f"to {target.name}")

        is_always = not (self._globs or target.globs)
        cost = (estimate_tokens(after) - estimate_tokens(target.text)) * is_always
        saved = index_line_tokens(self._store, self._entry) - cost
        return Move("promote", plan, path, target.path, text, saved, notes)

    def _limit_notes(self, after: str) -> list[str]:
        target = self.target
        room, copy = target.loaded["codex"].room, target.copies.get("codex")
        is_exempt = "codex" not in self._clients or (copy and copy.scope == "user")
        if is_exempt or room is None or len(encode(after)) - len(encode(target.text)) <= room:
            return []
        problem = f"Codex has room for {room:,} more bytes, so it would cut {target.name} short."
        if "codex" in clients_in_use():
            raise MemtendError(f"{problem} Shorten the lines, or demote others first.")
        return [problem]

    def _loading_notes(self) -> list[str]:
        name = self.target.name
        notes = [
            f"{CLIENTS[client].title} does not load {name}, so it will be without this rule."
            for client in clients_in_use()
            if client not in self._clients
        ]
        if globs := self._globs or self.target.globs:
            notes.append(f"It will load only for {', '.join(globs)}.")
        elif self._is_new_rule:
            notes.append("The entry has no `files`, so the rule loads in every session.")
        return notes

    def _entry_notes(self, *, is_cut: bool) -> list[str]:
        store, path = self._store, self._entry.path
        standing = Standings(store).of(self._entry)
        notes = [f"Read the lines with care: {path} is {standing.words}."] * bool(
            standing.unreviewed or standing.disputes
        )
        if is_cut:
            notes.append("These lines are only the gist. The rest goes to the archive.")
        if any(not run.typography for run in hidden_runs(self._text)):
            notes.append("The entry's hidden characters are left out.")
        if path in store.history.locks.all():
            notes.append("Its lock does not follow: the agent can edit an instruction file.")
        names = (name_of(Path(file), self.target.start) for file in files_naming(store, path))
        return notes + [f"{name} names {path}, which will be in the archive." for name in names]


def index_line_tokens(store: Store, entry: Entry) -> int:
    """What its line costs every session. Nothing, if the client does not load that line."""
    line = store.catalog.index_line(entry.path) if entry.placement == "loaded" else None
    return estimate_tokens(f"- [{line.label}]({entry.path}) - {line.hook}") if line else 0


def _require_free(store: Store, entry: Entry) -> None:
    path = entry.path
    if entry.kind != "entry":
        raise MemtendError(f"{path} is not an entry: cannot promote it.")
    if store.history.guards.get(path):
        raise MemtendError(
            f"{path} is a guard, and an instruction file stops no call. "
            f"To promote it all the same, first run `memtend guard {path} off`."
        )
    if entry.conflicted:
        raise MemtendError(f"{path} is in conflict after a sync. Settle that first.")
    if any(breach.path == path for breach in breaches(store)):
        raise MemtendError(f"{path} is no longer as you locked it. Settle that in a sweep first.")


def _require_fit(text: str, heading: str) -> None:
    both = f"{heading}\n{text}"
    if not text.strip():
        raise MemtendError("There are no lines to write.")
    if secrets := find_secrets(both):
        raise MemtendError(f"The lines hold a secret ({secrets[0].kind}). Edit it out first.")
    if any(not run.typography for run in hidden_runs(both)):
        raise MemtendError("The lines hold hidden characters. Edit them out first.")
    if ends_in_code(text):
        raise MemtendError("The lines open a code block, and do not close it.")


def _clients_of(target: Target) -> set[str]:
    """Those that load the file, or will once it is there."""
    file = Path(target.path)
    if os.path.lexists(file):
        if not target.copies:
            raise MemtendError(f"No client loads {target.name} here. See `memtend context`.")
        return set(target.copies)
    clients = {
        client
        for client, each in target.loaded.items()
        if file in map(resolved, each.looked)
        or any(map(file.is_relative_to, map(resolved, each.searched)))
    }
    rivals = (it.path for it in target.loaded["codex"].files if it.path.parent == file.parent)
    if "codex" in clients and (rival := next(rivals, None)):
        name = name_of(rival, target.start)
        raise MemtendError(f"Codex loads one file of a folder, and has {name}. Promote to that.")
    return clients


def _scope_of(entry: Entry, target: Target) -> list[str]:
    """The entry's `files` as Claude Code reads `paths`: from the rule's folder, without `./`."""
    base = loading_folder_within(Path(target.path), target.start)
    top = f"{name_of(base, target.start)}/" if base != target.start else ""
    globs = []
    for written in entry.files:
        glob = os.path.expanduser(written).replace("\\", "/").removeprefix("./")
        glob = glob.removeprefix(f"{target.start.as_posix()}/")
        is_anywhere = "/" not in glob or glob.startswith("**/")
        if glob.startswith(("/", "../")) or not (is_anywhere or glob.startswith(top)):
            raise MemtendError(f"{target.name} cannot be scoped to {written}: that is outside.")
        globs.append(glob.removeprefix(top))
    return globs


def _agents_md_kept(target: Target) -> tuple[str, list[str]]:
    """The imports that a first CLAUDE.md needs so as not to switch AGENTS.md off, and notes."""
    file, start = Path(target.path), target.start
    if target.text or not is_switch(file):
        return "", []
    base, imports, notes = loading_folder(file), "", []
    for agents in load_instructions(start, "claude", nested=True).files:
        if agents.path.name != "AGENTS.md" or agents.importer or agents.real == file:
            continue
        name, is_above = name_of(agents.path, start), start.is_relative_to(base)
        if loading_folder(agents.path) == base or (is_above and agents.always):
            written = Path(os.path.relpath(agents.path, file.parent)).as_posix()
            imports += "@" + written.replace(" ", "\\ ") + "\n"
            asks = "" if start in agents.path.parents else ", once you approve that import"
            notes.append(f"{target.name} would switch {name} off: @{written} keeps it on{asks}.")
        elif is_above:
            notes.append(f"With {target.name} there, Claude Code no longer loads {name}.")
    return imports, notes
