"""Takes the dates and the authors that a question names out of its words."""

import datetime
import re

from rag.answer import Filters
from rag.library.catalog import Catalog
from rag.periods import first_day, iso_date, last_day
from rag.retrieval.terms import Lexicon
from rag.sources.dates import month_number
from rag.text.people import name_parts
from rag.text.words import STOPWORDS, stem_phrase

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?\b", r"(?:19|20)\d\d\b"
_DATE = (
    rf"(?:{_YEAR}(?:-\d\d\b){{0,2}}|(?:{_DAY} (?:of )?{_MONTH}|{_MONTH}(?: {_DAY})?)(?:,? (?:of )?{_YEAR})?"
    r"|(?:this|last) (?:year|month))"
)
_PUBLISHED = r"(?:(?:that |which )?(?:were |was )?(?:published|posted|released|submitted|dated|written) )?"
_RANGE = re.compile(
    rf"\b{_PUBLISHED}(?:between |from |in )?({_DATE}|{_DAY})(?: and | to | through | until | ?[-–] ?)"
    rf"({_DATE}|{_DAY},? {_YEAR})",
    re.IGNORECASE,
)
_BOUND = re.compile(
    rf"\b{_PUBLISHED}(?:(since|after|before|until|up to|prior to|in|on|from|during"
    rf"|of) ({_DATE})(?: (onwards?))?"
    rf"|({_MONTH} {_YEAR})|(?:^|(?<=the )|(?<=which )|(?<=any ))({_DATE})(?= (?:\S+ ){{0,2}}(?:papers?|work"
    r"|stud)))",
    re.IGNORECASE,
)
_RECENT = re.compile(r"\b(?:(?:in|from|over) )?the (?:last|past) (\d{1,3} )?(day|week|month|year)s?\b", re.I)
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}

_WORD = re.compile(r"[^\W\d_]+(?:[-’'](?!s\b)[^\W\d_]+)*\.?")
_AUTHOR_CUE = re.compile(r"(?:\b(?:(?:written|authored|co-?authored) )?by|\bfrom|\bauthor|\bwith) $", re.I)
_AFTER_AUTHOR = re.compile(r" et al\b\.?|['’]s(?= (?:\S+ ){0,2}(?:papers?|work|study|studies))", re.I)
_UNKNOWN_AUTHOR = re.compile(
    r"\b(?:(?:papers?|anything|work|articles?|studies) (?:\w+ )?by|how many papers (?:does|did|has)) "
    r"((?:[^\W\d_][\w.'’-]* ?){1,4}?)(?=\s*(?:[?,]|$|\b(?:on|about|that|in|from|have|write|written"
    r"|publish\w*)\b))",
    re.IGNORECASE,
)


def take_dates(question: str, catalog: Catalog) -> tuple[str, Filters]:
    """A month without a year is the latest such month that the library reaches."""
    newest = catalog.value("SELECT max(first_day) FROM papers") or datetime.date.today().isoformat()
    since = until = None
    try:
        if (match := _RANGE.search(question)) and re.search(f"{_MONTH}|{_YEAR}", match[2], re.IGNORECASE):
            until = _read(match[2], newest, match[1])
            since = _read(match[1], last_day(until), match[2])
        elif match := _RECENT.search(question):
            since = _shift(datetime.date.today().isoformat(), -int(match[1] or 1) * _DAYS[match[2].lower()])
        elif match := _BOUND.search(question):
            date, word = _read(match[2] or match[4] or match[5], newest), (match[1] or "in").lower()
            if word == "after":
                since = _shift(last_day(date), 1)
            elif word in ("before", "prior to"):
                until = _shift(first_day(date), -1)
            else:
                since = None if word in ("until", "up to") else date
                until = None if word == "since" or match[3] else date
    except ValueError:  # No such day, so these words mean something else.
        match = None
    if not match:
        return question, Filters()
    return _without(question, *match.span()), Filters(since=since, until=until)


def _read(text: str, newest: str, other_end: str = "") -> str:
    today = datetime.date.today().isoformat()
    if relative := re.fullmatch(r"(this|last) (year|month)", text.lower()):
        period = today[: 4 if relative[2] == "year" else 7]
        return period if relative[1] == "this" else _shift(first_day(period), -1)[: len(period)]
    if re.fullmatch(rf"{_YEAR}[-\d]*", text):
        return iso_date(*map(int, text.split("-")))
    month = next(filter(None, map(month_number, re.findall(r"[a-z]+", f"{text} {other_end}".lower()))), None)
    if not month:
        raise ValueError(text)
    year, day = re.search(_YEAR, text), re.search(r"\b\d\d?(?!\d)", text)
    known_year = int(year[0]) if year else int(newest[:4]) - (month > int(newest[5:7]))
    return iso_date(known_year, month, int(day[0]) if day else None)


def _shift(day: str, days: int) -> str:
    return (datetime.date.fromisoformat(day) + datetime.timedelta(days)).isoformat()


def take_authors(question: str, catalog: Catalog, lexicon: Lexicon) -> tuple[str, list[str]]:
    """Names as the catalog spells them. One that it lacks is kept as typed, and so matches no paper."""
    authors = []
    while found := _known_author(question, catalog, lexicon):
        start, end, name = found
        cue, tail = _AUTHOR_CUE.search(question[:start]), _AFTER_AUTHOR.match(question, end)
        question = _without(question, cue.start() if cue else start, tail.end() if tail else end)
        authors.append(name)
    if not authors and (unknown := _UNKNOWN_AUTHOR.search(question)):
        return _without(question, *unknown.span(1)), [unknown[1].strip()]
    return question, authors


def _known_author(question: str, catalog: Catalog, lexicon: Lexicon) -> tuple[int, int, str] | None:
    words = list(_WORD.finditer(question))
    for length in (3, 2, 1):
        for first, last in zip(words, words[length - 1 :], strict=False):
            start, end = first.start(), last.end()
            typed = question[start:end]
            if first[0].lower() in STOPWORDS and not (length > 1 and typed.istitle()):
                continue
            wanted = set(name_parts(typed))
            names = sorted({name for _, name in catalog.people_called(typed)})
            if length > 1 and not any(len(part) == 1 for part in wanted):
                names = [name for name in names if _spells(wanted, name)]
            is_cued = _AUTHOR_CUE.search(question[:start]) or _AFTER_AUTHOR.match(question, end)
            is_coauthor = re.match(r" (?:and|&) [A-Z][a-z]+\b", question[end:])
            is_person = (
                length > 1 or is_cued or (typed.istitle() and (is_coauthor or not lexicon.is_common(typed)))
            )
            # Words that the abstracts use are a subject, even if somebody is called so.
            is_byline = is_cued and re.search(r"(?:papers?|work|anything) (?:\w+ )?by $", question[:start])
            if names and is_person and (is_byline or not catalog.frequency(stem_phrase(typed))):
                return start, end, names[0] if len(names) == 1 else typed
    return None


def _spells(wanted: set[str], name: str) -> bool:
    """Every typed part is in the name, unless the catalog has only initials."""
    known = name_parts(name)
    return wanted <= set(known) or (len(wanted) == 2 and len(known[0]) == 1)


def _without(text: str, start: int, end: int) -> str:
    return " ".join(f"{text[:start]} {text[end:]}".split())
