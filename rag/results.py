"""What the operations other than `ask` return."""

from typing import Literal

from pydantic import BaseModel

from rag.answer import Citation, Source
from rag.paper import Paper


class Skipped(BaseModel):
    where: str
    reason: str


class AddReport(BaseModel):
    """The three counts and `skipped` total the records read; `failed` lists whole files and feeds."""

    added: int = 0
    merged: int = 0
    unchanged: int = 0
    skipped: list[Skipped] = []
    failed: list[Skipped] = []

    def summary(self) -> str:
        counts = f"Added {self.added:,}, merged {self.merged:,}, unchanged {self.unchanged:,}"
        return f"{counts}, skipped {len(self.skipped):,}."


class Hit(Paper):
    score: float


class SearchResult(BaseModel):
    papers: list[Hit]


class Listing(BaseModel):
    papers: list[Paper]
    total: int


class Verdict(BaseModel):
    verdict: Literal["supported", "contradicted", "not_found"]
    citations: list[Citation] = []
    sources: list[Source] = []


class Removed(BaseModel):
    removed: int


class Outline(BaseModel):
    """What the chat shows of a library before any question."""

    papers: int
    by_month: dict[str, int]
    examples: list[str]


class Status(BaseModel):
    home: str
    format: int
    papers: int
    untitled: int
    awaiting_vectors: int
    sources: dict[str, int]
    saved_queries: list[str]
    embedder: str
    model: str
    ollama: str | None
    service: int | None = None
