"""Which file a link leads to, and keeping links right when a file moves."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property

from memtend.base.filenames import any_case
from memtend.folder.entry import TYPES
from memtend.folder.layout import is_rule, kind_of, live_path, stem_of
from memtend.folder.link_syntax import Link, destination, find_links, opening_stems, percent_encoded
from memtend.text.markdown import Edit, splice

# From here on come the scripts that put no space between a word and a file name.
_FIRST_CJK = "\u2e80"

_Key = Callable[[str], str]


class Resolver:
    """Finds the file that a link means, among (path, name) pairs.

    A target that fits several files means the one in the source's own folder, or else none.
    """

    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        self._names = dict(entries)
        self._tables: dict[tuple[bool, _Key], dict[str, list[str]]] = {}

    def resolve(self, link: Link, source_path: str) -> str | None:
        folder = _folder_of(source_path)
        if link.kind == "markdown":
            return self._by_path(link.target, folder)
        if link.kind == "wiki":
            return self._by_title(link.target, folder)
        return self._by_mention(link, folder)[1]

    def resolve_all(self, text: str, source_path: str) -> list[tuple[Link, str | None]]:
        """Each link and where it leads. A name in prose is given its true extent."""
        resolved = []
        for link in find_links(text):
            if link.kind == "mention":
                link = self._by_mention(link, _folder_of(source_path))[0]
            resolved.append((link, self.resolve(link, source_path)))
        if kind_of(source_path) == "index" and (stems := self._by_stem(text, source_path)):
            taken = {link.start for link, _ in resolved}
            resolved += [each for each in stems if each[0].start not in taken]
            resolved.sort(key=lambda each: each[0].start)
        return resolved

    def name_of(self, path: str) -> str:
        return self._names.get(path, "")

    def _by_stem(self, text: str, index: str) -> list[tuple[Link, str]]:
        stems = ((link, _joined(_folder_of(index), link.target)) for link in opening_stems(text))
        return [each for each in stems if each[1] in self._names and kind_of(each[1]) == "entry"]

    def _by_mention(self, link: Link, folder: str) -> tuple[Link, str | None]:
        if link.from_top:
            return link, link.target if link.target in self._names else None
        for name in self._possible_names(link):
            if path := self._by_file_name(name.replace("\\", "/"), folder):
                if name != link.target:
                    start = link.end - len(name)
                    link = link._replace(target=name, start=start, target_start=start, lead="")
                return link, path
        return link, None

    def _by_path(self, target: str, folder: str) -> str | None:
        if not folder and target in self._names:
            return target
        path = _joined(folder, target)
        if not (path.lower().endswith(".md") or is_rule(path)):
            path += ".md"
        return path if path in self._names else _only(self._fitting(path, any_case), folder)

    def _by_file_name(self, name: str, folder: str) -> str | None:
        # Letter case counts: CLAUDE.md in prose is the project's file, not an entry claude.md.
        for path in (_joined(folder, name), name):
            if path in self._names:
                return path
        return None if "/" in name else _only(self._fitting(name, posixpath.basename), folder)

    def _by_title(self, title: str, folder: str) -> str | None:
        is_path = "/" in title or title.lower().endswith(".md")
        if is_path and (path := self._by_path(title, folder) or self._by_path(title, "")):
            return path
        for by_name, key in _WIKI_LOOKUPS:
            if "/" in title and not by_name:
                continue
            wanted = title if by_name or title.lower().endswith(".md") else title + ".md"
            if paths := self._fitting(wanted, key, by_name):
                return _only(paths, folder)
        return None

    def _fitting(self, wanted: str, key: _Key, by_name: bool = False) -> list[str]:
        """Files whose path or name has the same key. Each table is built when first needed."""
        table = self._tables.get((by_name, key))
        if table is None:
            table = {}
            for path, name in self._names.items():
                table.setdefault(key(name if by_name else path), []).append(path)
            table.pop("", None)
            self._tables[by_name, key] = table
        return table.get(key(wanted), [])

    def _possible_names(self, link: Link) -> Iterator[str]:
        """What a mention may name, longest first: prose does not say where a name begins."""
        if link.quoted:
            yield link.target
            return
        if self._longest_spaced_name:
            written = (link.lead + link.target)[-self._longest_spaced_name - 1 :]
            starts = (match.start() for match in re.finditer(r"(?<![\w./-])[\w.]", written))
            yield from (written[start:] for start in starts)
        yield link.target
        if not link.target.isascii() and "/" not in link.target:
            for position, letter in enumerate(link.target, 1):
                if letter >= _FIRST_CJK:
                    yield link.target[position:]

    @cached_property
    def _longest_spaced_name(self) -> int:
        return max((len(path) for path in self._names if " " in path), default=0)


def retarget(
    text: str,
    source_path: str,
    resolver: Resolver,
    old_path: str,
    new_path: str,
    new_name: str | None = None,
) -> str:
    """The text with its links to `old_path` leading to `new_path`.

    `resolver` knows the folder as it was. A wikilink that gives the entry's name stays as it is,
    unless `new_name` says that the name changes too.
    """
    return retarget_all(text, source_path, resolver, {old_path: (new_path, new_name)})


def retarget_all(
    text: str, source_path: str, resolver: Resolver, moves: Mapping[str, tuple[str, str | None]]
) -> str:
    """As `retarget`, for the new path and name of each of several old paths."""
    edits = set()  # reference links share their definition's target
    for link, old_path in resolver.resolve_all(text, source_path):
        if old_path is None or old_path not in moves:
            continue
        new_path, new_name = moves[old_path]
        old_name = resolver.name_of(old_path)
        relative = relative_path(new_path, source_path)
        if link.kind == "markdown":
            edits.add(_redirect(text, link, relative))
            edits.update(_relabel(text, link, old_path, new_path))
            continue
        if link.kind == "mention":
            is_stem = not text[link.target_start : link.target_end].lower().endswith(".md")
            target = new_path if link.from_top else relative
            target = target.removesuffix(".md") if is_stem else target
        elif _folded(link.target) != _folded(old_name):
            target = _wiki_target(link.target, new_path, resolver)
        elif new_name is not None and new_name != old_name:
            target = stem_of(new_path) if re.search(r"[\[\]|#]", new_name) else new_name
        else:
            continue
        edits.add(Edit(link.target_start, link.target_end, target))
    return splice(text, edits)


def with_name(
    text: str, source_path: str, resolver: Resolver, path: str, old_name: str, new_name: str
) -> str:
    """The text after the entry at `path` has changed its name, but not its file.

    Wikilinks that gave the name still lead there. In an index, a label that gave it follows.
    """
    edits = []
    for link, target in resolver.resolve_all(text, source_path):
        if target != path:
            continue
        if link.kind == "wiki":
            if _folded(link.target) == _folded(old_name) and link.target != stem_of(path):
                name = stem_of(path) if re.search(r"[\[\]|#/]", new_name) else new_name
                edits.append(Edit(link.target_start, link.target_end, name))
        elif kind_of(source_path) == "index" and text.startswith(f"[{old_name}](", link.start):
            label = re.sub(r"[\\\[\]<|`]", r"\\\g<0>", new_name)
            edits.append(Edit(link.start + 1, link.start + 1 + len(old_name), label))
    return splice(text, edits)


def rebase(text: str, old_source: str, new_source: str, resolver: Resolver) -> str:
    """The text of a file that moves, with its links still leading where they did."""
    old_folder = _folder_of(old_source)
    if old_folder == _folder_of(new_source):
        return text
    edits = set()
    for link, path in resolver.resolve_all(text, old_source):
        if link.kind == "markdown" and not link.target.startswith(("/", "~")):
            # Pictures and files outside the folder are not entries, but would break as well.
            target = path or _joined(old_folder, link.target)
            edits.add(_redirect(text, link, relative_path(target, new_source)))
        elif path and resolver.resolve(link, new_source) != path:
            edits.add(Edit(link.target_start, link.target_end, relative_path(path, new_source)))
    return splice(text, edits)


def relative_path(path: str, source_path: str) -> str:
    """`path` as seen from the folder of `source_path`."""
    here = [part for part in _folder_of(source_path).split("/") if part]
    there = path.split("/")
    while here and len(there) > 1 and here[0] == there[0]:
        del here[0], there[0]
    return "/".join([".."] * len(here) + there)


def _redirect(text: str, link: Link, path: str) -> Edit:
    written = text[link.target_start : link.target_end]
    if written.startswith("./") and not path.startswith("../"):
        path = "./" + path
    if text[link.target_start - 1] == "<":
        path = percent_encoded(path, "")
    elif "%" in written or text.startswith("#", link.target_end):
        path = percent_encoded(path)
    else:
        path = destination(path)
    return Edit(link.target_start, link.target_end, path)


def _relabel(text: str, link: Link, old_path: str, new_path: str) -> Iterator[Edit]:
    """A label that only repeats the file name follows it."""
    label = link.label.strip("`")
    inline = text.startswith("](", link.start + 1 + len(link.label))
    if inline and label in (old_path, posixpath.basename(old_path)):
        start = text.index(label, link.start)
        renamed = new_path if "/" in label else posixpath.basename(new_path)
        yield Edit(start, start + len(label), renamed)


def _wiki_target(written: str, new_path: str, resolver: Resolver) -> str:
    stem = stem_of(new_path)
    taken = resolver.resolve(Link("wiki", stem, 0, 0, 0, 0), new_path)
    target = new_path if "/" in written or (taken and "/" in new_path) else stem + ".md"
    return target if written.lower().endswith(".md") else posixpath.splitext(target)[0]


def _folder_of(source_path: str) -> str:
    # An archived entry's links were written where it used to be.
    return live_path(source_path).rpartition("/")[0]


def _joined(folder: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(folder, target))


def _only(paths: list[str], folder: str) -> str | None:
    if len(paths) > 1:
        paths = [path for path in paths if path.rpartition("/")[0] == folder]
    return paths[0] if len(paths) == 1 else None


def _folded(text: str) -> str:
    return any_case(text).replace("_", "-").replace(" ", "-")


def _folded_stem(path: str) -> str:
    return _folded(stem_of(path))


def _untyped(name: str) -> str:
    prefix, _, rest = _folded(name).partition("-")
    return rest if prefix in TYPES and rest else _folded(name)


def _untyped_stem(path: str) -> str:
    return _untyped(stem_of(path))


# The ways to look up a wikilink, surest first: whether by the entry's name or by its path, and
# the key to compare. Names come first because the agent is taught to link by name.
_WIKI_LOOKUPS: tuple[tuple[bool, _Key], ...] = (
    (True, str),
    (False, stem_of),
    (True, _folded),
    (False, _folded_stem),
    (False, _untyped_stem),
    (True, _untyped),
)
