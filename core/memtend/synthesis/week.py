"""An ISO week in local time: from Monday's midnight to the next."""

import re
from datetime import date, datetime, timedelta
from typing import NamedTuple, Self

from memtend.base.errors import MemtendError

_LABEL = re.compile(r"(\d{4})-?W(\d\d?)", re.IGNORECASE)
# Outside these years, some systems cannot turn a date into a moment.
_YEARS = range(1971, 3000)


class Week(NamedTuple):
    """Weeks compare in the order of time. `start` is in the week, and `end` is not."""

    year: int
    number: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a label such as `2026-W05`, a day in the week, `this` or `last`."""
        wanted = text.strip().lower()
        if wanted in ("this", "last"):
            return cls._of_day(date.today() - timedelta(weeks=wanted == "last"))
        try:
            if label := _LABEL.fullmatch(wanted):
                day = date.fromisocalendar(int(label[1]), int(label[2]), 1)
            else:
                day = date.fromisoformat(wanted)
        except ValueError:
            day = date.min
        if day.year not in _YEARS:
            raise MemtendError(
                f"'{text}' is not a week. Write 2026-W05, a day such as 2026-01-31, this or last."
            )
        return cls._of_day(day)

    @classmethod
    def of(cls, moment: float) -> Self:
        return cls._of_day(date.fromtimestamp(moment))

    @property
    def label(self) -> str:
        return f"{self.year}-W{self.number:02}"

    @property
    def start(self) -> float:
        return self._monday.timestamp()

    @property
    def end(self) -> float:
        return self.shifted(1).start

    @property
    def previous(self) -> Self:
        return self.shifted(-1)

    def shifted(self, weeks: int) -> Self:
        return self._of_day(self._monday + timedelta(weeks=weeks))

    def holds(self, moment: float) -> bool:
        return self.start <= moment < self.end

    @property
    def _monday(self) -> datetime:
        return datetime.fromisocalendar(self.year, self.number, 1)

    @classmethod
    def _of_day(cls, day: date) -> Self:
        year, number, _ = day.isocalendar()
        return cls(year, number)
