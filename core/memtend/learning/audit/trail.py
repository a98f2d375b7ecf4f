"""The trail as the rest of memtend uses it. Hooks import the lighter modules behind it."""

from memtend.learning.audit.automatic import record_session
from memtend.learning.audit.reading import Trail, read_record, read_trail
from memtend.learning.audit.writing import add_record

__all__ = ["Trail", "add_record", "read_record", "read_trail", "record_session"]
