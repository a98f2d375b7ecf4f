"""What the remote should hold: the folder, but for what must not leave this machine."""

from collections.abc import Collection, Mapping

from memtend.folder.layout import kind_of
from memtend.history.history import History
from memtend.sync.index_merge import IndexLines
from memtend.sync.snapshots import CompatiblePaths, Files, earliest, texts_of, with_earliest_ages
from memtend.text.secrets import find_secrets


def outgoing(
    history: History, local: Files, remote: Files, skipped: Collection[str]
) -> tuple[Files, dict[str, str]]:
    """The files for the remote, and why some were held back. Those stay there as they are."""
    files = dict(local)
    earlier = texts_of(remote)
    changed = sorted(path for path, file in files.items() if file.text != earlier.get(path))
    indexes = [path for path in changed if kind_of(path) == "index"]
    names = CompatiblePaths(path for path in remote if path in files or path in skipped)
    held = {}
    for path in changed:
        secret = "" if path in indexes else _secret_in(path, files[path].text)
        if reason := secret or ("" if path in remote else names.admit(path)):
            held[path] = reason
    staying = {*skipped, *held, *_former_names(history, held, files)}
    # An entry's line repeats its description, perhaps cut so that no secret is recognised in it.
    lines = IndexLines(earlier | texts_of(files), staying)
    for index in indexes:
        text = lines.as_before(index, files[index].text, earlier.get(index, ""), staying)
        files[index] = files[index]._replace(text=text)
        if text != earlier.get(index) and (reason := _secret_in(index, text)):
            held[index] = reason
            staying.add(index)
    sent = {path: remote[path] for path in staying & remote.keys()}
    for path in files.keys() - staying:
        file, there = files[path], remote.get(path, files[path])
        if file.text == there.text:
            sent[path] = with_earliest_ages(file, there)
        else:
            sent[path] = file._replace(created=earliest(file.created, there.created))
    return sent, held


def _secret_in(path: str, text: str) -> str:
    # In UTF-16, as PowerShell saves it, a key has a zero byte beside each letter.
    found = find_secrets(path) + find_secrets(text.replace("\0", ""))
    kinds = dict.fromkeys(secret.kind for secret in found)
    return f"It holds a secret ({', '.join(kinds)}). Take that out." if kinds else ""


def _former_names(history: History, held: Mapping[str, str], files: Files) -> set[str]:
    """The old paths of held files: a move that cannot be sent must not arrive as a deletion."""
    moves = (change.moved_from for path in held for change in history.of_entry(path))
    return {path for path in moves if path and path not in files}
