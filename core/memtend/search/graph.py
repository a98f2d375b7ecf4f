"""Links between files. They are stored as written and resolved when asked for, so a file that
comes or goes never makes a stored link wrong.
"""

import json
from urllib.parse import unquote

from memtend.base.database import Database
from memtend.folder.layout import live_path
from memtend.folder.links import Link, Resolver, find_links
from memtend.search.names import key_of, live_names
from memtend.search.schema import path_of, stored_path


def key_of_link(link: Link) -> str:
    return key_of(link.target)


def store_links(database: Database, source: int, body: str) -> None:
    distinct = {(link.kind, link.target): link for link in find_links(body)}
    database.run_many(
        "INSERT INTO links VALUES (?, ?, ?, ?)",
        (
            (source, position, key_of_link(link), json.dumps(link))
            for position, link in enumerate(distinct.values())
        ),
    )


def links_from(database: Database, path: str) -> list[str]:
    source = "(SELECT id FROM files WHERE path = ?)"
    written = database.rows(
        f"SELECT key, link FROM links WHERE source = {source} ORDER BY position", stored_path(path)
    )
    mentioned = database.rows(
        f"SELECT path FROM mentions JOIN files ON id = file WHERE source = {source} ORDER BY line",
        stored_path(path),
    )
    targets = [
        Resolver(live_names(database, key)).resolve(Link(*json.loads(link)), live_path(path))
        for key, link in written
    ]
    targets += [path_of(target) for (target,) in mentioned]
    return [target for target in dict.fromkeys(targets) if target and target != path]


def links_to(database: Database, path: str) -> list[str]:
    keys = database.rows("SELECT stem_key, name_key FROM files WHERE path = ?", stored_path(path))
    sources = set()
    for key in {key for row in keys for key in row}:
        resolver = Resolver(live_names(database, key))
        for source, link in database.rows(
            "SELECT path, link FROM links JOIN files ON id = source WHERE key = ? AND NOT archived",
            key,
        ):
            if resolver.resolve(Link(*json.loads(link)), path_of(source)) == path:
                sources.add(path_of(source))
    return sorted(sources - {path})
