"""A record: one file's account of one paper, cleaned the same way whatever the format."""

import re
import unicodedata
from dataclasses import dataclass, field
from urllib.parse import unquote

from pydantic import BaseModel

from rag.errors import SourceError
from rag.requests import ARXIV_LINK
from rag.text.latex import latex_to_text

MAX_TITLE = 2_000
MAX_ABSTRACT = 50_000
MAX_AUTHORS = 20_000
EXPORT_MARK = "ask-papers:"

_ARXIV_ID = r"(\d\d(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v(\d{1,4}))?"
_BARE_ARXIV = re.compile(_ARXIV_ID)
_MARKED_ARXIV = re.compile(rf"arxiv(?:\.org/(?:abs|pdf|html)/|\.org:|[:.] ?){_ARXIV_ID}", re.IGNORECASE)
_DOI = re.compile(r"10\.\d{4,9}/\S+")
_NO_ABSTRACT = re.compile(
    r"\W*(?:no abstract(?: is)?(?: available)?|abstract not available|n/?a|none|null)?\W*", re.I
)
_UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ufeff\xad\ud800-\udfff]")
_JATS_TAG = re.compile("</?jats:[^<>]*>")


@dataclass
class Entry:
    """What a reader found at one place, not yet cleaned."""

    where: str
    title: str = ""
    abstract: str = ""
    authors: list[str] = field(default_factory=list)
    date: str = ""
    year: str = ""
    url: str = ""
    doi: str = ""
    arxiv: str = ""
    venue: str = ""
    given_id: str = ""
    export_id: str = ""
    is_plain: bool = False
    problem: str = ""


class Record(BaseModel, frozen=True):
    title: str | None = None
    abstract: str | None = None
    authors: tuple[str, ...] = ()
    date: str | None = None
    url: str | None = None
    doi: str | None = None
    arxiv_id: str | None = None
    version: int = 0
    venue: str | None = None
    given_id: str | None = None


def arxiv_reference(text: str, *, bare: bool = False) -> tuple[str, int] | None:
    """(id, version) from a link, a DOI or "arXiv:ID"; with `bare`, also from the id alone."""
    match = _MARKED_ARXIV.search(text) or (bare and _BARE_ARXIV.fullmatch(text.strip()))
    return (match[1], int(match[2] or 0)) if match else None


def arxiv_link(text: str) -> str | None:
    """The id, if the whole text is "arxiv:ID" or a link to arXiv, and so no path."""
    if re.match(ARXIV_LINK, text):
        reference = arxiv_reference(text)
        return reference[0] if reference else None
    return None


def to_record(entry: Entry, date: str | None) -> Record:
    _check(entry)
    # Our own exports are plain text already: a backslash in them is a backslash.
    exported = entry.export_id.startswith(EXPORT_MARK)

    def clean(text: str) -> str | None:
        return _tidy(text if exported or entry.is_plain else latex_to_text(" ".join(text.split())))

    title, abstract = clean(entry.title), clean(entry.abstract)
    if abstract and not exported and _NO_ABSTRACT.fullmatch(abstract):
        abstract = None
    if not title and not abstract:
        raise SourceError("it has neither a title nor an abstract")
    references = [arxiv_reference(text, bare=True) for text in (entry.arxiv, entry.given_id)]
    references += [arxiv_reference(text) for text in (entry.url, entry.doi, entry.venue)]
    known = [reference for reference in references if reference]
    arxiv_id, version = max(r for r in known if r[0] == known[0][0]) if known else (None, 0)
    doi = _DOI.search(unquote(entry.doi or (entry.url if "doi.org/" in entry.url else "")))
    return Record(
        title=title,
        abstract=abstract,
        authors=tuple(filter(None, map(clean, entry.authors))),
        date=date,
        url=_tidy(entry.url),
        doi=_tidy(doi[0].lower().rstrip(".,;")) if doi else None,
        arxiv_id=arxiv_id,
        version=version,
        venue=clean(entry.venue),
        given_id=_tidy(entry.export_id.removeprefix(EXPORT_MARK) if exported else entry.given_id),
    )


def _tidy(text: str) -> str | None:
    storable = _JATS_TAG.sub("", _UNSTORABLE.sub("", text))
    return unicodedata.normalize("NFC", " ".join(storable.split())) or None


def _check(entry: Entry) -> None:
    if entry.problem:
        raise SourceError(entry.problem)
    if len(entry.authors) > MAX_AUTHORS:
        raise SourceError(f"it has {len(entry.authors):,} authors; the limit is {MAX_AUTHORS:,}")
    fields = {name: getattr(entry, name) for name in ("title", "abstract", "url", "doi", "venue", "given_id")}
    for name, text in (fields | {"author": max(entry.authors, key=len, default="")}).items():
        limit = MAX_ABSTRACT if name == "abstract" else MAX_TITLE
        if len(text) > limit:
            raise SourceError(f"its {name} has {len(text):,} characters; the limit is {limit:,}")
