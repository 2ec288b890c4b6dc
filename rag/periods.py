"""Partial ISO dates (2025, 2025-03, 2025-03-27) as spans of days."""

import calendar
import datetime
import re

from rag.errors import UsageError


def iso_date(year: int, month: int | None = None, day: int | None = None) -> str:
    """Raises ValueError for a date that does not exist."""
    whole = datetime.date(year, 1 if month is None else month, 1 if day is None else day).isoformat()
    return whole[: 4 if month is None else 7 if day is None else 10]


def parse_bound(value: str, option: str) -> str:
    match = re.fullmatch(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", value.strip())
    try:
        if match:
            return iso_date(*(int(part) for part in match.groups() if part))
    except ValueError:
        pass
    raise UsageError(f"{option} {value!r} is not a date. Write it as 2025, 2025-03 or 2025-03-27.")


def first_day(date: str) -> str:
    return (date + "-01-01")[:10]


def last_day(date: str) -> str:
    if len(date) == 7:
        return f"{date}-{calendar.monthrange(int(date[:4]), int(date[5:]))[1]}"
    return (date + "-12-31")[:10]
