"""Hybrid search: keywords and vectors, fused by score, and the best of them reranked."""

from dataclasses import dataclass

from rag.library.catalog import Catalog
from rag.library.chroma import VectorsLostError
from rag.library.vectors import Vectors
from rag.models.registry import Models
from rag.paper import Paper, full_text
from rag.retrieval.terms import Lexicon, any_of

_DEPTH = 100
_RERANKED = 10
_RERANKER_WEIGHT = 0.15  # Per logit, beside two scores that each run from 0 to 1.


@dataclass
class Found:
    row: int
    paper: Paper
    score: float = 0.0
    cosine: float | None = None
    relevance: float | None = None


class Searcher:
    def __init__(self, catalog: Catalog, vectors: Vectors, models: Models) -> None:
        self.catalog, self.models, self._vectors = catalog, models, vectors
        self.lexicon = Lexicon(catalog, models)

    def search(self, query: str, limit: int, allowed: set[int] | None = None) -> list[Found]:
        found = self.candidates(query, max(limit, _RERANKED), allowed)
        return (self.rerank(query, found[:_RERANKED]) + found[_RERANKED:])[:limit]

    def candidates(self, query: str, limit: int, allowed: set[int] | None = None) -> list[Found]:
        depth, expression = max(_DEPTH, limit), any_of(self.lexicon.terms(query))
        keywords = self.catalog.keyword_scores(expression, depth, allowed) if expression else {}
        cosines = self._cosines(query, depth, allowed, list(keywords)[:limit])
        by_keyword, by_vector = _scaled(keywords, len(keywords) < depth), _scaled(cosines, False)
        # A paper that awaits its vectors is ranked by its keywords alone, and not held back.
        awaiting = self.catalog.without_vectors(set(keywords) - set(cosines))
        scores = {
            row: by_keyword.get(row, 0) * (2 if row in awaiting else 1) + by_vector.get(row, 0)
            for row in keywords | cosines
        }
        best = sorted(scores, key=lambda row: (-scores[row], row))[:limit]
        return [Found(row, p, scores[row], cosines.get(row)) for row, p in self.catalog.papers(best).items()]

    def rerank(self, query: str, found: list[Found]) -> list[Found]:
        logits = self.models.reranker.score(query, [full_text(item.paper) for item in found])
        for item, logit in zip(found, logits, strict=True):
            item.relevance = logit
            item.score += _RERANKER_WEIGHT * (logit - min(logits))
        return sorted(found, key=lambda item: -item.score)

    def _cosines(self, query: str, depth: int, allowed: set[int] | None, also: list[int]) -> dict[int, float]:
        if allowed == set() or not self.catalog.count():
            return {}
        vector = self.models.embedder.embed([query])[0]
        try:
            cosines = self._vectors.nearest(vector, depth, allowed)
            return cosines | self._vectors.similarity(vector, [row for row in also if row not in cosines])
        except VectorsLostError:  # The user has been told, and keywords still work.
            return {}


def _scaled(scores: dict[int, float], is_exhaustive: bool) -> dict[int, float]:
    """From 0 to 1. Where every match is listed, the weakest one still beats no match."""
    low, high = 0 if is_exhaustive else min(scores.values(), default=0), max(scores.values(), default=0)
    return {row: (score - low) / (high - low) if high > low else 1.0 for row, score in scores.items()}
