"""A paper as users see it."""

from pydantic import BaseModel

_OPENING_WORDS = 8


class Paper(BaseModel):
    id: str
    title: str | None = None
    authors: list[str] = []
    date: str | None = None
    abstract: str | None = None
    url: str | None = None
    doi: str | None = None
    arxiv_id: str | None = None
    venue: str | None = None


def display_title(paper: Paper) -> str:
    return paper.title or f"(untitled) {' '.join((paper.abstract or '').split()[:_OPENING_WORDS])}…"


def byline(paper: Paper) -> str:
    authors = ", ".join(paper.authors[:3]) + (" et al." if len(paper.authors) > 3 else "")
    return " · ".join(part for part in (authors, paper.date) if part)


def full_text(paper: Paper) -> str:
    title = paper.title or ""
    if title and paper.abstract and title[-1] not in ".?!":
        title += "."
    return f"{title} {paper.abstract or ''}".strip()


def web_link(paper: Paper) -> str | None:
    """Only http(s): a stored URL is the user's text and may hold any scheme."""
    if paper.arxiv_id:
        return f"https://arxiv.org/abs/{paper.arxiv_id}"
    if paper.doi:
        return f"https://doi.org/{paper.doi}"
    return paper.url if paper.url and paper.url.lower().startswith(("http://", "https://")) else None
