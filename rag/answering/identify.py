"""Finds the paper that a question describes without naming it, or decides that there is none."""

from dataclasses import dataclass

from rag.answering.asked import split_description
from rag.answering.weights import Features, weigh
from rag.paper import full_text
from rag.retrieval.passages import sentences_of
from rag.retrieval.search import Found, Searcher
from rag.retrieval.terms import coverage

_CANDIDATES = 8


@dataclass
class Match:
    found: Found
    features: Features

    @property
    def score(self) -> float:
        return weigh("described", self.features)


def candidates_for(question: str, allowed: set[int] | None, searcher: Searcher) -> list[Found]:
    """The best for the whole question, and for its description of the paper by itself."""
    found, description = searcher.candidates(question, 40, allowed), split_description(question)[0]
    described = {item.row for item in searcher.candidates(description, 3, allowed)} if description else set()
    return found[:_CANDIDATES] + [item for item in found[_CANDIDATES:] if item.row in described]


def matches(question: str, candidates: list[Found], searcher: Searcher) -> list[Match]:
    """Best first. A score above zero means that the question is about this paper."""
    description = split_description(question)[0]
    terms = searcher.lexicon.terms(description or question)
    names, everything = [term for term in terms if term.is_name], searcher.lexicon.terms(question)
    reranker = searcher.models.reranker
    texts = [full_text(found.paper) for found in candidates]
    wholes = reranker.score(question, texts)
    described = reranker.score(description, texts) if description else wholes
    best = max((found.score for found in candidates), default=0)
    # The question's other words pull towards any paper that happens to use them.
    blended = [(whole + 2 * part) / 3 for whole, part in zip(wholes, described, strict=True)]
    weighed = [
        Match(
            found,
            {
                "search": found.score - best,
                "cosine": 0.4 if found.cosine is None else found.cosine,
                "relevance": max(whole, part) / 10,
                "lead": _lead(blend, blended),
                "sentence": max(
                    reranker.score(question, [s.text for s in sentences_of(found.paper)]), default=-10
                )
                / 10,
                "coverage": max(coverage(terms, text), coverage(everything, text)),
                "unknown_name": float(any(not name.papers for name in names)),
                "is_described": float(bool(description)),
            },
        )
        for found, text, whole, part, blend in zip(candidates, texts, wholes, described, blended, strict=True)
    ]
    return sorted(weighed, key=lambda match: -match.score)


def _lead(score: float, scores: list[float]) -> float:
    """Over the best of the others."""
    rival = sorted(scores)[-2:][0] if score == max(scores) else max(scores)
    return max(-0.8, min(0.8, (score - rival) / 10))
