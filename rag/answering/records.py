"""Sentences made from the catalog's fields: authors, dates, counts."""

import re

from rag.answer import Filters
from rag.paper import Paper, byline, display_title, web_link


def describe_filters(filters: Filters) -> str:
    """As it follows "papers", with a leading space; empty without filters."""
    text = f" by {' and '.join(filters.authors)}" if filters.authors else ""
    if filters.since and filters.until:
        same = filters.since == filters.until
        return text + (f" from {filters.since}" if same else f" from {filters.since} to {filters.until}")
    return text + (
        f" since {filters.since}" if filters.since else f" up to {filters.until}" if filters.until else ""
    )


def counted(number: int, noun: str = "paper") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def entry_line(paper: Paper) -> str:
    return f"{display_title(paper)} ({byline(paper)})" if byline(paper) else display_title(paper)


def field_sentence(question: str, paper: Paper) -> tuple[str, str | None]:
    """(the field asked for, the sentence that gives it, or None if the record lacks it)."""
    title, authors = f"“{display_title(paper)}”", paper.authors

    def asks(pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", question, re.IGNORECASE))

    if asks("(?:first|lead) author"):
        return "authors", f"The first author of {title} is {authors[0]}." if authors else None
    if asks("(?:last|senior) author"):
        return "authors", f"The last author of {title} is {authors[-1]}." if authors else None
    if asks("how many"):
        return (
            "authors",
            f"{title} has {counted(len(authors), 'author')}: {', '.join(authors)}." if authors else None,
        )
    if asks("who|authors?"):
        return "authors", f"{title} is by {', '.join(authors)}." if authors else None
    if asks("when|year|date"):
        return "date", f"{title} is dated {paper.date}." if paper.date else None
    if asks("doi"):
        return "DOI", f"The DOI of {title} is {paper.doi}." if paper.doi else None
    if asks("arxiv|link|url"):
        return "link", f"{title} is at {web_link(paper)}" if web_link(paper) else None
    if asks("title"):
        return "title", f"Its title is {title}." if paper.title else None
    return "venue", f"{title} appeared in {paper.venue}." if paper.venue else None
