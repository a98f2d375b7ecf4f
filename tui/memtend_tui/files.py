"""All that an editor or a pane may do with the files of a store. Each call belongs in a job."""

from memtend.folder.link_syntax import Link
from memtend.history.records import Operation
from memtend.store.store import Store
from memtend.store.symlinks import refuse_link
from memtend_tui.snapshot import Page, read_page


class Files:
    """What edits is imported on use, as the first frame can do without it."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def page(self, path: str | None) -> Page:
        return read_page(self._store, path)

    def current_text(self, path: str) -> str | None:
        return self._store.history.current_text(path)

    def text_to_edit(self, path: str) -> str:
        text = self._store.read(path)
        refuse_link(self._store.history, path)
        self._store.history.instruction_files.require_writable(path)
        return text

    def target_of(self, link: Link, path: str) -> str | None:
        return self._store.catalog.resolver().resolve(link, path)

    def hook_of(self, path: str) -> str | None:
        return self._store.catalog.hook_of(path)

    def save(self, path: str, text: str, base: str, old_hook: str | None, hook: str) -> Operation:
        from memtend.store.form import HookEdit, save_edit

        return save_edit(self._store, path, text, base, HookEdit(old_hook, hook))

    def add_from_form(self, text: str, hook: str) -> Operation:
        from memtend.store.form import add_from_form

        return add_from_form(self._store, text, hook)

    def set_aside(self, path: str, text: str) -> str:
        from memtend.store.editor import set_aside

        return set_aside(self._store, path, text)

    def edit_outside(self, path: str) -> Operation:
        from memtend.store.editor import edit_outside

        return edit_outside(self._store, path)
