"""The steps of a sync, an adoption or an import that come after its one operation."""

from collections.abc import Iterator
from contextlib import contextmanager

from memtend.base.errors import MemtendError


@contextmanager
def after_the_merge() -> Iterator[None]:
    """A failure here must not read as if nothing had arrived."""
    try:
        yield
    except (MemtendError, OSError) as error:
        raise MemtendError(
            f"The entries were merged, and running this again will finish the rest. {error}"
        ) from error
