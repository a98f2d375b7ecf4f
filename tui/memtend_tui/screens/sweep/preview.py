"""What a plan would do to the folder, as a diff with secrets masked."""

from memtend.base.characters import decode
from memtend.folder.layout import is_archived
from memtend.store.draft import Draft
from memtend.store.operations import Plan
from memtend.store.store import Store
from memtend.text.secrets import find_secrets
from memtend_tui.untrusted import plain
from memtend_tui.widgets.diff import Line, compare


def preview(store: Store, plan: Plan, context: int = 0) -> list[Line]:
    """Each file's changes under a line that names it. Nothing is written."""
    draft = Draft(store.root, store.history, store.catalog)
    plan(draft)
    steps = sorted(
        draft.plan(), key=lambda s: (s.incidental, s.incidental and is_archived(s.write.path))
    )
    writes = [step.write for step in steps]
    removed = {write.path: write.before for write in writes if write.after is None}
    moved = {write.source for write in writes if write.before is None} & removed.keys()
    lines = []
    for write in writes:
        if write.path in moved:
            continue
        title, before = write.path, write.before
        if write.source in moved:
            title, before = f"{write.source} → {write.path}", removed[write.source]
        elif write.after is None and draft.second_store_plans:
            # The text goes on as it is, and would look deleted.
            lines.append(Line("", plain(f"{title} → the other store")))
            continue
        elif write.before is None or write.after is None:
            title += " (new)" if write.before is None else " (removed)"
        lines.append(Line("", plain(title)))
        lines += compare(_veiled(before), _veiled(write.after), context)
    return lines


def _veiled(data: bytes | None) -> str:
    """Not `mask`: the fix that masks a secret would then seem to change nothing."""
    text = decode(data or b"")
    for secret in reversed(find_secrets(text)):
        text = text[: secret.start] + "••••••••" + text[secret.end :]
    return text
