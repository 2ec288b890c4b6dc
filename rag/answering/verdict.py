"""Checks a claim against papers with the judge, a larger model than the one that filters answers."""

from typing import Literal, NamedTuple

from rag.answer import Citation, Source
from rag.answering.check import invented_numbers
from rag.models.registry import Models
from rag.paper import Paper, full_text
from rag.results import Verdict
from rag.retrieval.passages import Passage, joined, sentences_of, title_of
from rag.text.names import short_name
from rag.text.words import squash, wording

# Chosen on SciFact's claims; `python -m evals.judge` measures them.
SUPPORTED, CONTRADICTED = 0.05, 0.6
_SENTENCES = 3


class Judgement(NamedTuple):
    entailment: float
    contradiction: float

    def supports(self, threshold: float = SUPPORTED) -> bool:
        return self.entailment >= threshold and self.entailment > self.contradiction

    @property
    def verdict(self) -> Literal["supported", "contradicted", "not_found"]:
        if self.supports():
            return "supported"
        return "contradicted" if self.contradiction >= CONTRADICTED else "not_found"


def judge(claim: str, evidence: str, models: Models) -> Judgement:
    if squash(claim) and wording(claim) == wording(evidence):
        return Judgement(1.0, 0.0)
    return Judgement(*models.judge.infer(evidence, claim))


def nearest_passages(claim: str, paper: Paper, models: Models) -> list[Passage]:
    sentences = sentences_of(paper)
    scores = dict(zip(sentences, models.reranker.score(claim, [s.text for s in sentences]), strict=True))
    nearest = sorted(sentences, key=lambda sentence: -scores[sentence])[:_SENTENCES]
    name = squash(short_name(paper) or "")
    needs_title = name in squash(claim) and name not in squash(joined(nearest))
    return list(dict.fromkeys([*nearest, *(title_of(paper) if needs_title else [])]))


def judge_against(claim: str, paper: Paper, models: Models) -> tuple[Judgement, list[Passage]]:
    passages = nearest_passages(claim, paper, models)
    if not passages:
        return Judgement(0.0, 0.0), []
    judgement = judge(claim, joined(passages), models)
    # The model is lenient with figures. A whole number may be a rounding, but decimals must be the paper's.
    if any("." in number for number in invented_numbers(claim, full_text(paper))):
        judgement = Judgement(0.0, judgement.contradiction)
    return judgement, passages


def check_claim(claim: str, papers: list[Paper], models: Models) -> Verdict:
    """`papers` are best first. Support from any of them outweighs a contradiction."""
    result = Verdict(verdict="not_found")
    for paper in papers:
        judgement, passages = judge_against(claim, paper, models)
        if judgement.verdict == "supported" or (judgement.verdict == "contradicted" and not result.sources):
            citations = [
                Citation(source=1, quote=p.text, field=p.field, start=p.start, end=p.end) for p in passages
            ]
            result = Verdict(
                verdict=judgement.verdict, citations=citations, sources=[Source(n=1, **paper.model_dump())]
            )
        if result.verdict == "supported":
            break
    return result
