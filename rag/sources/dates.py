"""Dates as files spell them. Day and month are never guessed."""

import calendar
import datetime
import re
from functools import lru_cache

from rag.errors import SourceError
from rag.periods import iso_date
from rag.requests import DateOrder

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/. ]+(\d\d?)(?:[-/. ]+(\d\d?))?)?(?:[-/.]*$|[T /,])")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b")
_YEAR = re.compile(r"\b(1[5-9]\d\d|2\d\d\d)\b")
_TIME = re.compile(r"\d\d?:\d\d.*?(?=\b\d{4}$(?<![+-]\d{4})|$)")
_MONTHS = {
    spelling: number
    for number, name in enumerate(
        "january february march april may june july august september october november december".split(), 1
    )
    for spelling in (name, name[:3], name[:4])
}
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)


class AmbiguousDateError(SourceError):
    pass


def month_number(word: str) -> int | None:
    return _MONTHS.get(word.lower().rstrip("."))


def revealed_order(text: str) -> DateOrder | None:
    """The order of day and month that this date proves, as 25/03/2024 does."""
    if match := _YEAR_LAST.match(text.strip()):
        return "dmy" if int(match[1]) > 12 else "mdy" if int(match[3]) > 12 else None
    return None


@lru_cache(maxsize=4096)
def read_date(text: str, year: str = "", order: DateOrder | None = None) -> str | None:
    """As much of the date as is known. `year` is the file's separate year field, if it has one."""
    text, known_year = text.strip().lstrip("'")[:100], _YEAR.search(year)
    if not text:
        return read_date(year, "", order) if year.strip() else None
    try:
        date = _numeric(text, order) or _worded(text, int(known_year[1]) if known_year else None)
    except ValueError as error:
        raise SourceError(f"its date {text!r} does not exist") from error
    return date or (known_year[1] if known_year else None)


def _numeric(text: str, order: DateOrder | None) -> str | None:
    if match := _YEAR_LAST.match(text):
        first, second = int(match[1]), int(match[3])
        order = revealed_order(text) or order or ("dmy" if first == second or match[2] == "." else None)
        if order is None:
            raise AmbiguousDateError(
                f"its date {text!r} may be day first or month first; add the file with --date-order dmy or "
                "mdy"
            )
        return iso_date(_full_year(match[4]), *((second, first) if order == "dmy" else (first, second)))
    if match := re.fullmatch(r"(\d\d?)[-/.](\d{4})", text):
        return iso_date(int(match[2]), int(match[1]))
    if match := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(?:T.*)?", text):
        return iso_date(*map(int, match.groups()))
    if re.fullmatch(r"[2-6]\d{4}(?:[.,]\d+)?", text):
        return (_SPREADSHEET_EPOCH + datetime.timedelta(int(text[:5]))).isoformat()
    if (match := _YEAR_FIRST.match(text)) and (match[2] or not re.search(r"[^\W\d]", text)):
        month, day = int(match[2] or 0) or None, int(match[3] or 0) or None
        return iso_date(int(match[1]), month, day if month else None)
    return None


def _worded(text: str, known_year: int | None) -> str | None:
    text = _TIME.sub("", text)
    names = re.findall(r"[^\W\d_]+", text)
    month = next(filter(None, map(month_number, names)), None)
    written = _YEAR.search(text)
    numbers = re.findall(r"(?<!\d)\d\d?(?!\d)", text)
    if not month:
        return (_foreign(text) if names else None) or written[1] if written else None
    year = int(written[1]) if written else known_year
    if not written and numbers and (len(numbers) == 2 or not year or re.fullmatch(r"\D+-\d\d", text)):
        short_year = _full_year(numbers[-1])
        if year in (None, short_year):
            year, numbers = short_year, numbers[:-1]
    return iso_date(year, month, int(numbers[0]) if numbers else None) if year else None


def _foreign(text: str) -> str | None:
    from dateparser.date import DateDataParser

    languages = ["de", "fr", "es", "it", "pt", "nl", "sv", "pl", "ru", "zh", "ja"]
    parsed = DateDataParser(languages, settings={"PARSERS": ["absolute-time"]}).get_date_data(text)
    if parsed.date_obj is None:
        return None
    return str(parsed.date_obj.date().isoformat())[: {"year": 4, "month": 7}.get(parsed.period, 10)]


def _full_year(digits: str) -> int:
    if len(digits) == 4:
        return int(digits)
    return 2000 + int(digits) - (100 if 2000 + int(digits) > datetime.date.today().year + 1 else 0)


def join_date(year: str, month: str, day: str = "") -> str:
    """For formats with a field for each part."""
    number = int(month) if month.isdecimal() and len(month) <= 2 else 0
    month = calendar.month_abbr[number] if 1 <= number <= 12 else month
    return f"{day} {month} {year}".strip() if month else year
