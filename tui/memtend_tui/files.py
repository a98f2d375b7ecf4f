"""All that an editor or a pane may do with the files of a store. Each call belongs in a job."""

from memtend.folder.link_syntax import Link
from memtend.history.records import Operation
from memtend.store.store import Store
from memtend.store.symlinks import refuse_link
from memtend_tui.snapshot import Page, read_page


class Files:
    """`memtend.store.editor` is imported on use, as the first frame can do without it."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def page(self, path: str | None) -> Page:
        return read_page(self._store, path)

    def current_text(self, path: str) -> str | None:
        return self._store.history.current_text(path)

    def text_to_edit(self, path: str) -> str:
        text = self._store.read(path)
        refuse_link(self._store.history, path)
        return text

    def target_of(self, link: Link, path: str) -> str | None:
        return self._store.catalog.resolver().resolve(link, path)

    def save(self, path: str, text: str, base: str) -> Operation:
        return self._store.save(path, text, base=base)

    def set_index_hook(self, path: str, hook: str) -> Operation:
        return self._store.set_index_hook(path, hook)

    def add_from_form(self, form: str) -> Operation:
        from memtend.store.editor import add_from_form

        return add_from_form(self._store, form)

    def set_aside(self, path: str, text: str) -> str:
        from memtend.store.editor import set_aside

        return set_aside(self._store, path, text)

    def edit_outside(self, path: str) -> Operation:
        from memtend.store.editor import edit_outside

        return edit_outside(self._store, path)
