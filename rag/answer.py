"""An answer and the evidence that it carries."""

from typing import Literal

from pydantic import BaseModel

from rag.paper import Paper

Field = Literal["abstract", "title"]


class Citation(BaseModel):
    """`quote` is exactly `source[field][start:end]`. Citations of a record claim have no quote."""

    source: int
    quote: str | None = None
    field: Field | None = None
    start: int | None = None
    end: int | None = None


class Claim(BaseModel):
    text: str
    kind: Literal["written", "quoted", "record"] = "written"
    citations: list[Citation] = []


class Source(Paper):
    n: int


class Table(BaseModel):
    columns: list[str]
    rows: list[list[Claim | None]]


class Filters(BaseModel):
    since: str | None = None
    until: str | None = None
    authors: list[str] = []


class Coverage(BaseModel):
    papers: int = 0
    complete: bool = True
    awaiting_vectors: int = 0


class Usage(BaseModel):
    prompt_tokens: int = 0
    output_tokens: int = 0


class Timings(BaseModel):
    evidence: float = 0.0
    total: float = 0.0


class Answer(BaseModel):
    question: str = ""
    status: Literal["answered", "not_found", "error"]
    text: str
    claims: list[Claim] = []
    sources: list[Source] = []
    related: list[Paper] = []
    reason: Literal["no_paper", "not_stated"] | None = None
    table: Table | None = None
    filters: Filters = Filters()
    coverage: Coverage = Coverage()
    notes: list[str] = []
    model: str | None = None
    usage: Usage = Usage()
    timings: Timings = Timings()


def quotes_of(claims: list[Claim], source: int) -> list[Citation]:
    """The distinct quotes taken from one source, in order of use."""
    found: list[Citation] = []
    for claim in claims:
        for citation in claim.citations:
            if citation.source == source and citation.quote and citation not in found:
                found.append(citation)
    return found
