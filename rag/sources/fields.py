"""The names that tools give to columns and JSON keys, the preferred first."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from rag.sources.dates import join_date
from rag.sources.record import Entry
from rag.text.people import clean_people, split_people
from rag.text.words import squash

_NAMES = {
    "title": "title articletitle documenttitle papertitle itemtitle primarytitle ti titel titre titulo",
    "abstract": "abstract abstractnote abstracttext abstracts ab summary text description contents",
    "authors": "authorfullnames af authors author authornames creators creator au autor autoren auteurs",
    "date": "date publicationdate dateofpublication datepublished pubdate published issued coverdate pd "
    "submitted datum",
    "year": "year publicationyear pubyear yearpublished publishedyear py jahr annee",
    "month": "month publishedmonth",
    "url": "url link articleurl documenturl fulltextlink pdflink",
    "doi": "doi di itemdoi doilink digitalobjectidentifierdoi",
    "arxiv": "arxivid arxiv eprint",
    "venue": "venue journal sourcetitle publicationtitle journaltitle journalbook containertitle journalref "
    "booktitle secondarytitle publication so",
    "given_id": "id paperid docid",
    "export_id": "exportid",
}
_SPELLINGS = {field: names.split() for field, names in _NAMES.items()}
_key = lru_cache(maxsize=4096)(squash)


def has_column(header: list[str], field: str) -> bool:
    return any(_key(name) in _SPELLINGS[field] for name in header)


def entry_from_fields(where: str, row: Mapping[str, Any]) -> Entry:
    filled = {_key(name): value for name, value in row.items() if _is_filled(name, value)}
    found = {
        field: next((filled[name] for name in names if name in filled), "")
        for field, names in _SPELLINGS.items()
    }
    authors = found.pop("authors")
    for field in ("title", "abstract"):
        if isinstance(found[field], list) and all(isinstance(part, str) for part in found[field]):
            found[field] = " ".join(found[field])
        if not isinstance(found[field], str):
            return Entry(where, problem=f"its {field} is not text")
    text: dict[str, Any] = {
        field: str(value).strip() if isinstance(value, str | int | float) else ""
        for field, value in found.items()
    }
    month = text.pop("month")
    text["date"] = text["date"] or (join_date(text["year"], month) if month else "")
    return Entry(where, authors=_people(authors), **text)


def _is_filled(name: str, value: Any) -> bool:
    return bool(str(value).strip()) if value else value == 0 and _key(name) in _SPELLINGS["given_id"]


def _people(authors: Any) -> list[str]:
    if not isinstance(authors, list):
        return split_people(authors) if isinstance(authors, str) else []
    return [name for author in authors for name in _person(author) if name]


def _person(author: Any) -> list[str]:
    if not isinstance(author, dict):
        return clean_people([author]) if isinstance(author, str) else []
    if whole := author.get("literal") or author.get("name"):
        return [str(whole)]
    parts = ("given", "dropping-particle", "non-dropping-particle", "family", "suffix")
    return [" ".join(str(author[part]) for part in parts if author.get(part))]
