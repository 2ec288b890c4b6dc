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


def matches(question: str, candidates: list[Found], searcher: Searcher) -> list[Match]:
    """Best first. A score above zero means that the question is about this paper."""
    description = split_description(question)[0]
    terms = searcher.lexicon.terms(description or question)
    names, everything = [term for term in terms if term.is_name], searcher.lexicon.terms(question)
    candidates, reranker = candidates[:_CANDIDATES], searcher.models.reranker
    texts = [full_text(found.paper) for found in candidates]
    wholes = reranker.score(question, texts)
    described = reranker.score(description, texts) if description else wholes
    best = max((found.score for found in candidates), default=0)
    runner_up = sorted(wholes)[-2:][0] if wholes else 0
    weighed = [
        Match(
            found,
            {
                "search": found.score - best,
                "cosine": 0.4 if found.cosine is None else found.cosine,
                "relevance": max(whole, part) / 10,
                "lead": max(
                    -0.8, min(0.8, (whole - (runner_up if whole == max(wholes) else max(wholes))) / 10)
                ),
                "sentence": max(
                    reranker.score(question, [s.text for s in sentences_of(found.paper)]), default=-10
                )
                / 10,
                "coverage": max(coverage(terms, text), coverage(everything, text)),
                "lacks_name": float(coverage(names, text) < 1),
                "unknown_name": float(any(not name.papers for name in names)),
                "is_described": float(bool(description)),
            },
        )
        for found, text, whole, part in zip(candidates, texts, wholes, described, strict=True)
    ]
    return sorted(weighed, key=lambda match: -match.score)
