"""Atom and RSS, as arXiv writes them."""

import io
import re
from collections.abc import Iterator
from typing import Any

import feedparser

from rag.errors import SourceError
from rag.sources.record import Entry
from rag.text.people import split_people

_ANNOUNCEMENT = re.compile(r"\s*(arXiv:\S+)\s+Announce Type:\s*\S+\s+Abstract:")


def matches(head: str) -> bool:
    return bool(re.match(r"\s*<", head) and re.search(r"<(?:feed|rss|rdf:RDF)\b", head[:4000]))


def parse(text: str) -> Any:
    if "<!ENTITY" in text:
        raise SourceError("it declares XML entities, which no feed of papers needs")
    # A stream, since feedparser would take a string for a path or a URL; the text is decoded already.
    body = re.sub(r"^\s*(?:<\?xml.*?\?>)?", "", text).encode(errors="replace")
    return feedparser.parse(io.BytesIO(body), sanitize_html=False, resolve_relative_uris=False)


def read(text: str) -> Iterator[Entry]:
    feed = parse(text)
    yield from entries(feed)
    if feed.bozo and not re.search(r"</(?:feed|rss|rdf:RDF)>\s*$", text):
        yield Entry("end of file", problem="the feed is cut short")


def error_in(item: Any) -> str | None:
    return f"arXiv reports: {item.get('summary')}" if "/api/errors" in item.get("id", "") else None


def entries(feed: Any) -> Iterator[Entry]:
    for number, item in enumerate(feed.entries, 1):
        summary = item.get("summary", "")
        announced = _ANNOUNCEMENT.match(summary)
        names = [author.get("name", "") for author in item.get("authors", [])]
        if not feed.get("version", "").startswith("atom") or announced:
            names = [name for joined in names for name in split_people(re.sub(r"\s*\([^)]*\)", "", joined))]
        yield Entry(
            f"entry {number}",
            title=item.get("title", ""),
            abstract=summary[announced.end() :] if announced else summary,
            authors=names,
            date=item.get("published") or dict(item).get("updated", ""),
            url=item.get("link", ""),
            doi=item.get("arxiv_doi") or item.get("prism_doi", ""),
            arxiv=announced[1] if announced else item.get("id", ""),
            venue=item.get("arxiv_journal_ref", ""),
            problem=error_in(item) or "",
        )
