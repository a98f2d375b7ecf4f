"""Links between files. They are stored as written and resolved when asked for, so a file that
comes or goes never makes a stored link wrong.
"""

import json

from memtend.base.database import Database
from memtend.folder.link_syntax import Link, find_links
from memtend.folder.links import Resolver
from memtend.search.names import key_of, live_names, tail_key_of
from memtend.search.schema import path_of, stored_path


def key_of_link(link: Link) -> str:
    return tail_key_of(link.target) if link.kind == "mention" else key_of(link.target)


def link_rows(body: str) -> list[tuple[int, str, str]]:
    """The place, the key and the stored form of each distinct link."""
    distinct = {(link.kind, link.target, link.lead): link for link in find_links(body)}
    return [(at, key_of_link(link), json.dumps(link)) for at, link in enumerate(distinct.values())]


def links_from(database: Database, path: str) -> list[str]:
    written = database.rows(
        "SELECT key, link FROM files JOIN links ON source = id WHERE path = ? ORDER BY position",
        stored_path(path),
    )
    # CROSS makes SQLite start from the pieces, rather than go through every mention.
    mentioned = database.rows(
        "SELECT path FROM pieces CROSS JOIN mentions ON piece = pieces.id "
        "JOIN files ON files.id = file WHERE index_path = ? ORDER BY lines_before, line, path",
        stored_path(path),
    )
    resolver = Resolver(live_names(database, {key for key, _ in written}))
    targets = [resolver.resolve(Link(*json.loads(link)), path) for _, link in written]
    targets += [path_of(target) for (target,) in mentioned]
    return [target for target in dict.fromkeys(targets) if target and target != path]


def links_to(database: Database, path: str) -> list[str]:
    keys = database.rows(
        "SELECT stem_key, name_key, tail_key FROM files WHERE path = ?", stored_path(path)
    )
    sources = set()
    for key in {key for row in keys for key in row}:
        resolver = Resolver(live_names(database, [key]))
        for source, link in database.rows(
            "SELECT path, link FROM links JOIN files ON id = source WHERE key = ? AND NOT archived",
            key,
        ):
            if resolver.resolve(Link(*json.loads(link)), path_of(source)) == path:
                sources.add(path_of(source))
    return sorted(sources - {path})
